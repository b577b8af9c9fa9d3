import type { Call } from '../model/call';
import { groupBy } from '../model/collections';
import type { Facts, SuppressionComment } from '../model/facts';
import { isTelling, scopeOf } from '../model/key-pattern';
import { compareLocations } from '../model/location';
import type { Workspace } from '../workspace/workspace';
import { candidateSites, namedFiles, unnamedUsersOf } from './calls/candidates';
import { reachOf, REACH_DEPTH } from './calls/reach';
import { clientCallAt } from './calls/sent';
import { distinctKeys, Trace, type Traced } from './calls/trace';
import { Evaluator } from './evaluate/evaluator';
import { Pace } from './pace';
import { Program } from './program';
import { flawsNamedIn, shardIndexes } from './shard-indexes';
import type { SummaryStore } from './summary-store';
import { locate } from '../model/location';
import type { CallSite } from './summary/types';

export { SummaryStore } from './summary-store';

export interface AnalyserOptions {
  listsCallers: boolean;
  /** How long it may hold the thread at a time. */
  sliceMs: number;
}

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
    this.program = new Program(workspace, store);
    this.ev = new Evaluator(this.program);
  }

  /** `workspace` may have other files than last time, but not other settings. `edited` are the files whose text may differ. */
  async facts(workspace: Workspace, edited: Iterable<string>): Promise<Facts> {
    const { program, ev } = this;
    const pace = new Pace(this.options.sliceMs);
    program.beforeParsing = pace.beforeParsing;
    await pace.each(this.filesToUpdate(workspace, edited), (file) => program.update(file));

    const files = new Set<string>();
    const sites = new Set<CallSite>();
    const traces: Traced[] = [];
    const calls: Call[] = [];
    const suppressions: SuppressionComment[] = [];
    await pace.each(['mentions-redis', 'calls-distinctive'] as const, (trait) => program.filesWith(trait));
    await pace.each([undefined, ...program.filesWith('mentions-redis')], (source) => {
      for (const file of source === undefined ? namedFiles(ev) : unnamedUsersOf(ev, source)) files.add(file);
    });
    await pace.each([...files].sort(), (file) => candidateSites(ev, program.summary(file)).forEach((site) => sites.add(site)));
    await pace.each(sites, (site) => traces.push(this.trace(site)));
    await pace.each(
      traces.flatMap((trace) => trace.calls),
      ({ call, site }) => calls.push(this.withReach(call, site)),
    );
    const flaws = traces.flatMap((trace) => trace.flaws);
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
      compareLocations(a.at, b.at) || ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || a.command.localeCompare(b.command, 'en'),
  );
  return [...groupBy(sorted, ({ at, command }) => `${at.file}:${at.start} ${command}`).values()].map((group) => {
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
