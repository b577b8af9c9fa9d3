import { setImmediate } from 'node:timers/promises';
import type { Call } from '../model/call';
import { groupBy } from '../model/collections';
import type { Facts, SuppressionComment } from '../model/facts';
import type { Problem } from '../model/finding';
import { isTelling, scopeOf } from '../model/key-pattern';
import { compareLocations } from '../model/location';
import type { Workspace } from '../workspace/workspace';
import { candidateFiles, candidateSites } from './calls/candidates';
import { reachOf, REACH_DEPTH } from './calls/reach';
import { clientCallAt } from './calls/sent';
import { distinctKeys, Trace, type Traced } from './calls/trace';
import { Evaluator } from './evaluate/evaluator';
import { Program } from './program';
import { flawsNamedIn, shardIndexes } from './shard-indexes';
import type { SummaryStore } from './summary-store';
import { locate } from '../model/location';
import type { CallSite } from './summary/types';

export { SummaryStore } from './summary-store';

/** Long work gives way this often, so that the editor's requests are answered meanwhile. */
const SLICE_MS = 15;
const NOTHING: Traced = { calls: [], flaws: [] };

/** Turns a workspace's text into facts, and does so again after an edit by redoing only what the edit touched. */
export class Analyser {
  private readonly program: Program;
  private readonly ev: Evaluator;
  private sliceStart = 0;

  constructor(
    readonly workspace: Workspace,
    store: SummaryStore,
    private readonly listsCallers: boolean,
  ) {
    this.program = new Program(workspace, store);
    this.ev = new Evaluator(this.program);
    store.keepOnly(workspace.files);
  }

  /** `changed` is every file whose text may differ from the last time; at first, all of them. */
  async facts(changed: Iterable<string>): Promise<Facts> {
    const { program, ev } = this;
    this.sliceStart = performance.now();
    for (const file of changed) {
      program.update(file);
      if (this.isDue()) await this.giveWay();
    }
    const problems: Problem[] = [];
    const sites = new Set<CallSite>();
    const traces: Traced[] = [];
    const attempt = (file: string, work: () => void): void => {
      try {
        work();
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        problems.push({ file, message: 'Some code here is nested too deeply to follow, so it was left out.' });
      }
    };
    for (const file of ev.ask(program, 'candidates', 'look-up', [], () => candidateFiles(ev))) {
      const module = program.summary(file);
      for (const site of ev.ask(module, 'candidates', 'look-up', [], () => (program.touch(file), candidateSites(ev, module)))) sites.add(site);
      if (this.isDue()) await this.giveWay();
    }
    for (const site of sites) {
      attempt(site.module.file, () => traces.push(this.trace(site)));
      if (this.isDue()) await this.giveWay();
    }
    const calls: Call[] = [];
    for (const { call, site } of traces.flatMap((trace) => trace.calls)) {
      attempt(site.module.file, () => calls.push(this.withReach(call, site)));
      if (this.isDue()) await this.giveWay();
    }
    const flaws = traces.flatMap((trace) => trace.flaws);
    for (const file of program.filesWith('shards')) attempt(file, () => flaws.push(...flawsNamedIn(ev, program.summary(file))));
    const suppressions = program.filesWith('suppresses').flatMap((file) => this.suppressionsIn(file));
    return { calls: merged(calls), shardIndexes: shardIndexes(ev, flaws), suppressions, problems: [...program.problems(), ...problems] };
  }

  private trace(site: CallSite): Traced {
    return this.ev.ask(site, 'trace', 'look-up', NOTHING, () => {
      const direct = clientCallAt(this.ev, site);
      return direct ? new Trace(this.ev, direct, this.listsCallers).run() : NOTHING;
    });
  }

  /** Looking for handlers reads many files, so it is done only for calls that a rule could flag for it. */
  private withReach(call: Call, site: CallSite): Call {
    if (call.role !== 'owner' || call.fileRole === 'test' || call.fileRole === 'script') return call;
    const isShared = call.keys.some(({ pattern, access }) => (access === 'read' || access === 'write') && isTelling(pattern.glob) && scopeOf(pattern) === 'shared');
    const mayBeHot = isShared && !call.guards.includes('local-cache') && !/^(?:P?SETEX|SETNX|SET|EVAL\w*)$/.test(call.command);
    const depth = mayBeHot || call.command === 'SCAN' ? REACH_DEPTH.request : call.extent && call.extent !== 'bounded' ? REACH_DEPTH.polling : 0;
    return depth > 0 ? { ...call, reach: reachOf(this.ev, site, depth) } : call;
  }

  private suppressionsIn(file: string): SuppressionComment[] {
    const module = this.program.summary(file);
    return module.suppressions.map(({ rules, comment, covers }) => ({ rules, at: locate({ module, ...comment }), covers }));
  }

  private isDue(): boolean {
    return performance.now() - this.sliceStart > SLICE_MS;
  }

  private async giveWay(): Promise<void> {
    await setImmediate();
    this.sliceStart = performance.now();
  }
}

const ROLES: Call['role'][] = ['owner', 'relay', 'caller'];

/** One call for each place and command, though several paths through wrappers may lead there. */
function merged(calls: Call[]): Call[] {
  const sorted = calls.sort((a, b) => compareLocations(a.at, b.at) || ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || a.command.localeCompare(b.command, 'en'));
  return [...groupBy(sorted, ({ at, command }) => `${at.file}:${at.start} ${command}`).values()].map((group) => {
    const same = group.filter(({ role }) => role === group[0].role);
    if (same.length === 1) return same[0];
    const widest = same.find(({ extent }) => extent === 'whole') ?? same.find(({ members }) => members?.kind === 'runtime') ?? same[0];
    return { ...widest, words: [...new Set(same.flatMap(({ words }) => words))], keys: distinctKeys(same.flatMap(({ keys }) => keys)) };
  });
}
