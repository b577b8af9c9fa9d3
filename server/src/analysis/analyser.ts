import type { Call } from '../model/call';
import type { Facts, SuppressionComment } from '../model/facts';
import { isTelling, scopeOf } from '../model/key-pattern';
import { compareLocations } from '../model/location';
import type { Workspace } from '../workspace/workspace';
import { candidateSites, namedFiles, unnamedUsersOf } from './calls/candidates';
import { reachOf, REACH_DEPTH } from './calls/reach';
import { clientCallAt } from './calls/sent';
import { distinctKeys, Trace, type Traced } from './calls/trace';
import { Evaluator } from './evaluate/evaluator';
import { Memo } from './memo';
import { Pace } from './pace';
import { Program } from './program';
import { flawsNamedIn, shardIndexes } from './shard-indexes';
import type { SummaryStore } from './summary-store';
import { locate } from '../model/location';
import type { CallSite, Summary } from './summary/types';

export { SummaryStore } from './summary-store';

export interface AnalyserOptions {
  listsCallers: boolean;
  /** Without it, `facts` may be called only once. */
  followsChanges: boolean;
  /** How long it may hold the thread at a time. */
  sliceMs: number;
}

interface Found {
  calls: Call[];
  flaws: Traced['flaws'];
}

const COMMON_TRAITS = ['mentions-redis', 'calls-distinctive', 'shards', 'suppresses'] as const;
const NOTHING: Traced = { calls: [], flaws: [] };

/** Turns a workspace's text into facts, and does so again after an edit by redoing only what the edit touched. */
export class Analyser {
  private readonly program: Program;
  private readonly ev: Evaluator;
  private isNew = true;

  constructor(
    workspace: Workspace,
    private readonly store: SummaryStore,
    private readonly options: AnalyserOptions,
  ) {
    this.program = new Program(workspace, store, new Memo(options.followsChanges));
    this.ev = new Evaluator(this.program);
  }

  /** `workspace` may have other files than last time, but not other settings. `edited` are the files whose text may differ. */
  async facts(workspace: Workspace, edited: Iterable<string>): Promise<Facts> {
    const { program, ev } = this;
    const pace = new Pace(this.options.sliceMs);
    program.beforeParsing = pace.beforeParsing;
    await pace.each(this.filesToUpdate(workspace, edited), (file) => {
      program.update(file);
      // Every file is asked for these, and here that work can be paced.
      for (const trait of COMMON_TRAITS) program.has(file, trait);
    });

    const files = new Set<string>();
    const found: Found[] = [];
    const suppressions: SuppressionComment[] = [];
    await pace.each([namedFiles], (find) => find(ev).forEach((file) => files.add(file)));
    await pace.each(program.filesWith('mentions-redis'), (source) =>
      unnamedUsersOf(ev, source).forEach((file) => files.add(file)),
    );
    await pace.each([...files].sort(), (file) => found.push(this.foundFrom(program.summary(file))));
    const calls = found.flatMap((each) => each.calls);
    const flaws = found.flatMap((each) => each.flaws);
    await pace.each(program.filesWith('shards'), (file) => flaws.push(...flawsNamedIn(ev, program.summary(file))));
    await pace.each(program.filesWith('suppresses'), (file) => suppressions.push(...this.suppressionsIn(file)));
    program.tidy();
    return { calls: merged(calls), shardIndexes: shardIndexes(ev, flaws), suppressions, problems: program.problems() };
  }

  private filesToUpdate(workspace: Workspace, edited: Iterable<string>): Iterable<string> {
    if (!this.isNew && workspace === this.program.workspace) return edited;
    this.isNew = false;
    this.program.replaceFiles(workspace);
    this.store.keepOnly(workspace.files);
    return workspace.files;
  }

  /** The calls on clients in one file, and the calls anywhere that wrap them. */
  private foundFrom(module: Summary): Found {
    return this.ev.ask(module, 'found', 'look-up', { calls: [], flaws: [] }, () => {
      const traces = candidateSites(this.ev, module).map((site) => this.trace(site));
      const calls = traces.flatMap((trace) => trace.calls).map(({ call, site }) => this.withReach(call, site));
      return { calls, flaws: traces.flatMap((trace) => trace.flaws) };
    });
  }

  private trace(site: CallSite): Traced {
    return this.ev.ask(site, 'trace', 'look-up', NOTHING, () => {
      const direct = clientCallAt(this.ev, site);
      return direct ? new Trace(this.ev, direct, this.options.listsCallers).run() : NOTHING;
    });
  }

  /** Looking for handlers reads many files, so it is done only for calls that a rule could flag for it. */
  private withReach(call: Call, site: CallSite): Call {
    if (call.role !== 'owner' || call.fileRole === 'test' || call.fileRole === 'script') return call;
    const isShared = call.keys.some(
      ({ pattern, access }) =>
        (access === 'read' || access === 'write') && isTelling(pattern.glob) && scopeOf(pattern) === 'shared',
    );
    const mayBeHot = isShared && !call.guards.includes('local-cache') && !/^(?:P?SETEX|SETNX|SET|EVAL\w*)$/.test(call.command);
    const depth =
      mayBeHot || call.command === 'SCAN'
        ? REACH_DEPTH.request
        : call.extent && call.extent !== 'bounded'
          ? REACH_DEPTH.polling
          : 0;
    return depth > 0 ? { ...call, reach: reachOf(this.ev, site, depth) } : call;
  }

  private suppressionsIn(file: string): SuppressionComment[] {
    const module = this.program.summary(file);
    return module.suppressions.map(({ rules, comment, covers }) => ({ rules, at: locate({ module, ...comment }), covers }));
  }
}

const ROLES: Call['role'][] = ['owner', 'relay', 'caller'];

/** One call for each place and command, though several paths through wrappers may lead there. */
function merged(calls: Call[]): Call[] {
  const sorted = calls.sort(
    (a, b) =>
      compareLocations(a.at, b.at) ||
      Number(a.command > b.command) - Number(a.command < b.command) ||
      ROLES.indexOf(a.role) - ROLES.indexOf(b.role),
  );
  const groups: Call[][] = [];
  for (const call of sorted) {
    const last = groups.at(-1);
    if (last?.[0].command === call.command && compareLocations(last[0].at, call.at) === 0) last.push(call);
    else groups.push([call]);
  }
  return groups.map((group) => {
    const same = group.filter(({ role }) => role === group[0].role);
    if (same.length === 1) return same[0];
    const widest =
      same.find(({ extent }) => extent === 'whole') ?? same.find(({ members }) => members?.kind === 'runtime') ?? same[0];
    return {
      ...widest,
      words: [...new Set(same.flatMap(({ words }) => words))],
      keys: distinctKeys(same.flatMap(({ keys }) => keys)),
    };
  });
}
