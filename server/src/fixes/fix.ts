import type { Analysis } from '../model/analysis';
import type { Call } from '../model/call';
import type { Grade } from '../model/edit';
import { type Finding, rank } from '../model/finding';
import type { KeyMap } from '../model/key-map';
import type { Location } from '../model/location';
import { isAtLeast } from '../model/witness';
import type { Draft } from './editing/draft';
import type { Example } from './recipes/recipe';

/** What a fix rewrites: a call, a shard index, or the place of a finding. */
export interface Subject {
  at: Location;
}

/** A finding, and the subject that starts where it does. */
export interface FixFacts<S extends Subject> {
  finding: Finding;
  subject: S;
  keyMap: KeyMap;
}

export interface Fix<S extends Subject = Subject> {
  /** With its option, if it has one: `local-cache:pubsub`. */
  id: string;
  grade: Grade;
  /** What it could rewrite in a file. With no finding there, it is a refactoring. */
  subjects(analysis: Analysis, file: string): readonly S[];
  /** Whether an expert would answer the finding with it. It reads no syntax. */
  applies(facts: FixFacts<S>): boolean;
  /** Whether one edit should also mend another finding of the file, as a reviewer would expect. */
  takesAlong?(subject: S, other: S): boolean;
  /** It also takes along calls that it would not answer alone, as they are the same fault. */
  takesUnflagged?: boolean;
  /** Names the trade-off. */
  title(subject: S): string;
  /** Notes its changes in the draft, or calls `refuse`. Only a fix that gets through is offered. */
  rewrite(subject: S, draft: Draft): void;
  /** Offered in its place when it refuses. */
  example?: Example;
}

/** The subjects of a fix that suits some calls. A library's commands cannot be rewritten. */
export function callsWhere(suits: (call: Call) => boolean): Fix<Call>['subjects'] {
  return ({ keyMap }, file) =>
    keyMap.callsIn(file).filter((call) => !call.client.library && suits(call));
}

/** The `applies` of a fix that suits every finding of some rules. */
export function answers(...rules: string[]): Fix['applies'] {
  return ({ finding }) => rules.includes(finding.rule);
}

/**
 * Whether a finding is worth a helper. Below a warning nothing shows the key to be big or hot, and
 * an expert would measure first. A pasted snippet has no code around it that could show that.
 */
export function isPressing({ finding, subject }: FixFacts<Call>): boolean {
  return rank(finding.severity) >= rank('warning') || subject.fileRole === 'loose';
}

/** Whether a finding is pressing, or at least in code that the running application gets to. */
export function isLive(facts: FixFacts<Call>): boolean {
  const { fileRole, witness } = facts.subject;
  const isIdle = !!witness?.uncalled || !isAtLeast(witness?.runner ?? 'unknown', 'start-up');
  return isPressing(facts) || (fileRole === 'application' && !isIdle);
}

/** Whether a live call also runs more than once in a process's life. */
export function isRecurring(facts: FixFacts<Call>): boolean {
  return isPressing(facts) || (isLive(facts) && facts.subject.witness?.runner !== 'start-up');
}

/** On one server, copies and shards relieve nothing. */
export function isWorthSpreading(facts: FixFacts<Call>): boolean {
  return facts.subject.client.cluster !== 'no' && isPressing(facts);
}

export class Refusal extends Error {}

/** The remedy itself would do harm here, so no recipe for it is offered either. */
export class Harm extends Refusal {}

/** Ends a fix. The reason is one true sentence, shown to the user. */
export function refuse(reason: string): never {
  throw new Refusal(reason);
}

/** The value, or the reason why the fix refuses. */
export function attempt<T>(action: () => T): T | { refusal: string; isHarmful: boolean } {
  try {
    return action();
  } catch (error) {
    if (error instanceof Refusal)
      return { refusal: error.message, isHarmful: error instanceof Harm };
    throw error;
  }
}
