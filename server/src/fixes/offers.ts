// Which fixes are on offer at a place, and in what order.
import { senderOf } from '../keymap/senders';
import type { Analysis } from '../model/analysis';
import type { Call } from '../model/call';
import { cached, groupBy, perObject, uniqueBy } from '../model/collections';
import type { FixOffer } from '../model/edit';
import { type Finding, rank } from '../model/finding';
import { type Location, locationId } from '../model/location';
import { Draft, type DraftOptions } from './editing/draft';
import { ownerOf } from './editing/wrappers';
import { attempt, type Fix, type Subject } from './fix';
import { asRecipe } from './recipes/recipe';
import { FIXES } from './registry';
import { suppressionsFor } from './suppression';

export interface Candidate {
  fix: Fix;
  /** Where it is offered. */
  at: Location;
  caller?: Call;
  subject: Subject;
  /** The findings that it answers. */
  findings: Finding[];
  /** It answers none, but would if a measurement made one a warning. */
  isPremature: boolean;
}

const candidatesByFile = perObject<Analysis, Map<string, Map<number, Candidate[]>>>(
  () => new Map(),
);

/** The fixes, recipes and suppressions of a file, by the offset at which they are offered. */
export function candidatesIn(analysis: Analysis, file: string): Map<number, Candidate[]> {
  return cached(candidatesByFile(analysis), file, () => {
    const { keyMap } = analysis;
    const all = analysis.findings(file);
    const findingsAt = groupBy(all, ({ at }) => at.start);
    const suppressions = [...groupBy(all, ({ rule }) => rule)].flatMap(([rule, findings]) =>
      suppressionsFor(rule, findings),
    );
    const candidates = [...FIXES, ...suppressions].flatMap((fix) =>
      // One call of a wrapper can end in several commands.
      uniqueBy(fix.subjects(analysis, file), ({ at }) => at.start).flatMap((found) => {
        const flagged = findingsAt.get(found.at.start) ?? [];
        // A finding may sit on a call of the function that owns the key. The fix goes in there.
        const subject = !isCaller(found) ? found : flagged.length > 0 && ownerOf(keyMap, found);
        if (!subject) return [];
        const findings = flagged.filter((finding) => fix.applies({ finding, subject, keyMap }));
        const isPremature =
          findings.length === 0 &&
          flagged.some((finding) =>
            fix.applies({ finding: { ...finding, severity: 'warning' }, subject, keyMap }),
          );
        return {
          fix,
          isPremature,
          at: found.at,
          caller: isCaller(found) ? found : undefined,
          subject,
          findings,
        };
      }),
    );
    return groupBy(candidates, ({ at }) => at.start);
  });
}

function isCaller(subject: Subject): subject is Call {
  return (subject as Partial<Call>).role === 'caller';
}

export function withRecipe(candidate: Candidate): Candidate[] {
  const { fix } = candidate;
  return fix.example ? [candidate, { ...candidate, fix: asRecipe(fix, fix.example) }] : [candidate];
}

/** More would make a diff that nobody reads, and each is tried with all before it. */
const MAX_TAKEN_ALONG = 8;

/** The changes for a candidate, and for the findings beside it that the same edit can mend. */
export function draftFor(analysis: Analysis, first: Candidate, options: DraftOptions): Draft {
  const drafted = (candidates: Candidate[]): Draft => {
    const draft = new Draft(analysis, { ...options, isSafe: first.fix.grade === 'safe' });
    draft.places = candidates.length;
    for (const { fix, subject } of candidates) fix.rewrite(subject, draft);
    draft.check();
    return draft;
  };
  const taken = [first];
  let draft = drafted(taken);
  for (const other of neighboursOf(analysis, first).slice(0, MAX_TAKEN_ALONG)) {
    attempt(() => {
      draft = drafted([...taken, other]);
      taken.push(other);
    });
  }
  return draft;
}

/** On its own line the user picks a call by column, so no other is taken from there. */
function neighboursOf(analysis: Analysis, first: Candidate): Candidate[] {
  const { fix, at, caller, subject } = first;
  if (!fix.takesAlong || !isCalledFor(first)) return [];
  const sender = senderOf(analysis.keyMap, subject as Call);
  const files = new Set([at.file, ...(fix.takesUnflagged ? [sender.at.file] : [])]);
  const others = [...files]
    .flatMap((file) => [...candidatesIn(analysis, file).values()].flat())
    .filter((other) => other.fix === fix && other.at.line !== at.line)
    .filter((other) => isCalledFor(other) || fix.takesUnflagged)
    .filter((other) => fix.takesAlong!(caller ?? subject, other.caller ?? other.subject));
  // Calls of one wrapper are one place.
  const sentAt = ({ subject }: Candidate): string =>
    locationId(senderOf(analysis.keyMap, subject as Call).at);
  return uniqueBy([first, ...others], sentAt).slice(1);
}

function isCalledFor({ findings, isPremature }: Candidate): boolean {
  return findings.length > 0 || isPremature;
}

/** Whether a candidate will produce an edit. It leaves out the work that only a title needs. */
export function willApply(analysis: Analysis, { fix, subject }: Candidate): boolean {
  const draft = new Draft(analysis, { isTrial: true, isUntitled: true });
  return !attempt(() => (fix.rewrite(subject, draft), draft.check()));
}

/** Tries the rewrite, so an offer with no refusal will produce an edit. */
function offerOf(analysis: Analysis, candidate: Candidate): FixOffer {
  const { fix, at, subject, findings } = candidate;
  const result = attempt(() => draftFor(analysis, candidate, { isTrial: true }));
  const [draft, refused] = result instanceof Draft ? [result] : [new Draft(analysis), result];
  const isRisky = fix.grade === 'safe' && !!draft.caveat;
  if (candidate.isPremature) draft.caveat ??= 'measure the key first';
  return {
    id: fix.id,
    title: draft.titled(fix.title(subject)),
    grade: isRisky ? 'trade-off' : fix.grade,
    target: { file: at.file, offset: at.start },
    rules: [...new Set(findings.map(({ rule }) => rule))],
    ...refused,
  };
}

/** A candidate's offer, and its recipe if it refuses. */
export function offersOf(analysis: Analysis, candidate: Candidate): FixOffer[] {
  const [own, ...recipes] = withRecipe(candidate);
  const offer = offerOf(analysis, own);
  const fallbacks =
    offer.refusal && !offer.isHarmful ? recipes.map((recipe) => offerOf(analysis, recipe)) : [];
  return [offer, ...fallbacks.filter(({ refusal }) => !refusal)];
}

/**
 * Answers to findings, then refactorings, recipes and suppressions. Within each, those that apply
 * come first, and then those for the gravest finding.
 */
export function ranked(groups: [Candidate, FixOffer[]][]): FixOffer[] {
  const place = ([{ grade, rules, refusal }]: FixOffer[]): number =>
    2 * (grade === 'suppression' ? 3 : grade === 'recipe' ? 2 : Number(rules.length === 0)) +
    Number(!!refusal);
  const gravity = ({ findings }: Candidate): number =>
    Math.max(0, ...findings.map(({ severity }) => rank(severity)));
  return groups
    .toSorted(([a, x], [b, y]) => place(x) - place(y) || gravity(b) - gravity(a))
    .flatMap(([, offers]) => offers);
}
