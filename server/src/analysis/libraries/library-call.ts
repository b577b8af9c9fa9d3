// Turns a use of a library into the commands that the library sends for it.
import { libraryOfPackage } from '../../knowledge/libraries';
import type {
  Given,
  Labeller,
  Made,
  Operation,
  Surroundings,
  Text,
} from '../../knowledge/libraries/library';
import { newestIn } from '../../knowledge/packages';
import { append, groupBy, perObject } from '../../model/collections';
import type { LibraryUse } from '../../model/library';
import type { Location } from '../../model/location';
import { Chain } from '../calls/chain';
import { framesOf } from '../calls/run';
import type { ClientCall, Sent } from '../calls/sent';
import { UNIDENTIFIED_CLIENT } from '../evaluate/clients';
import type { Evaluator } from '../evaluate/evaluator';
import { concatenate } from '../evaluate/text';
import { constant, union, type Argument, type Frame, type Value } from '../evaluate/values';
import type { Program } from '../program';
import { question } from '../question';
import { hostOf, receiverOf } from '../summary/names';
import type { CallSite } from '../summary/types';
import { givenArguments, GivenValue } from './given';
import { importingFiles, isLibraryMethod, isMaking, makingSites } from './sites';

export interface LibraryCall {
  use: LibraryUse;
  prefix?: Value;
  builtAt?: Location;
  sent: Sent[];
}

type Named = Operation & { library: string; made: Made };

/** How far to go for the callers that supply a name or options, and how many of them to read. */
const MAX_LEVELS = 3;
const MAX_RUNS = 200;

export function libraryCallAt(ev: Evaluator, site: CallSite): ClientCall | undefined {
  if (!isMaking(site) && !isLibraryMethod(ev, site.name)) return undefined;
  const operations = inEachRun(ev, Chain.from(site), { runs: 0 });
  if (operations.length === 0) return undefined;
  const [{ library, use, prefix, made }] = operations;
  const queues = operations.flatMap((operation) => operation.use.queues ?? []);
  const sends = groupBy(
    operations.flatMap((operation) => operation.sends),
    ([command]) => command,
  );
  return {
    site,
    clients: [UNIDENTIFIED_CLIENT],
    methods: [],
    form: 'wrapper',
    args: [],
    library: {
      use: { ...use, name: library, package: made.package, queues: use.queues && queues },
      prefix: prefix?.length ? textOf(prefix) : undefined,
      builtAt: made.at,
      sent: [...sends].map(([command, runs]) => ({ command, args: joined(runs), form: 'wrapper' })),
    },
  };
}

/** A function that opens or fills a queue for its callers does so once for each, with their options. */
function inEachRun(ev: Evaluator, chain: Chain, budget: { runs: number }): Named[] {
  const [site] = chain.sites;
  budget.runs++;
  const { operations, readOpen } = ev.afresh(() => ({
    operations: framesOf(ev, chain).flatMap((frame) => operationsAt(ev, site, frame)),
    readOpen: ev.scratch.readOpen,
  }));
  if (!readOpen) return operations;
  const mayClimb = operations.length > 0 && chain.sites.length <= MAX_LEVELS;
  const callers = mayClimb ? chain.longer(ev).filter(({ isTest }) => !isTest) : [];
  if (callers.length > 0 && budget.runs + callers.length <= MAX_RUNS)
    return callers.flatMap((caller) => inEachRun(ev, caller, budget));
  // With no run in hand, the evaluator looks for what any caller passes.
  return chain.sites.length === 1 ? ev.afresh(() => operationsAt(ev, site, undefined)) : operations;
}

function operationsAt(ev: Evaluator, site: CallSite, frame: Frame | undefined): Named[] {
  const makes = isMaking(site);
  const expr = makes ? site : receiverOf(site);
  if (!expr) return [];
  const around = surroundings(ev, site);
  const args = givenArguments(
    ev,
    site.args.map((given) => ({ expr: given, frame })),
  );
  return new GivenValue(ev, { expr, frame }).made().flatMap((made) => {
    const library = libraryOfPackage(made.package)!;
    const operations = makes
      ? library.onMake(made, around)
      : library.methods?.includes(site.name)
        ? library.onCall!({ receiver: made, method: site.name, args }, around)
        : [];
    return operations.map((operation) => ({
      ...operation,
      library: library.name,
      made,
    }));
  });
}

function surroundings(ev: Evaluator, { module, fn }: CallSite): Surroundings {
  return {
    isBeside: (method) => hostsOf(module.calls.get(method) ?? []).has(hostOf(fn)),
    made: (labelsOf, label) => labelled(ev, ev.program, labelsOf).get(label) ?? [],
    mentions: (word) => isMentioned(ev, ev.program, word),
    majorOf: (name) => newestIn(ev.program.workspace.manifests.rangeOf(module.file, name)).major,
  };
}

const hostsOf = perObject((sites: CallSite[]) => new Set(sites.map(({ fn }) => hostOf(fn))));

const labelled = question({
  fallback: new Map<string, Made[]>(),
  answer(ev, program: Program, labelsOf: Labeller): Map<string, Made[]> {
    const found = new Map<string, Made[]>();
    for (const expr of importingFiles(ev).flatMap((file) => makingSites(program.summary(file))))
      ev.afresh(() => {
        for (const made of new GivenValue(ev, { expr, frame: undefined }).made())
          for (const label of new Set(labelsOf(made))) append(found, label, made);
      });
    return found;
  },
});

const isMentioned = question({
  fallback: true,
  isSame: Object.is,
  answer: (_, program: Program, word: string): boolean =>
    program
      .filesWith('names-library')
      .filter((file) => program.roleOf(file) !== 'test')
      .some(program.mentioning([word], 'anywhere')),
});

/** One list of arguments for all runs. The longest is taken, so a TTL that any run gives is kept. */
function joined(runs: Operation['sends']): Argument[] {
  const [, ...longest] = runs.reduce((a, b) => (b.length > a.length ? b : a));
  return longest.map((argument, index): Argument => {
    if (typeof argument === 'string') return { value: constant(argument) };
    if (Array.isArray(argument))
      return { value: union(runs.map((run) => textOf(run[index + 1] as Text))) };
    const given = (argument as GivenValue).argument ?? { value: constant(undefined) };
    return 'expr' in given ? { expr: given.expr, frame: undefined } : given;
  });
}

/** The library's own text is whole: no caller adds to it. */
function textOf(text: Text): Value {
  const valueOf = (piece: string | Given): Value =>
    typeof piece === 'string'
      ? constant(piece)
      : (piece as GivenValue).value.map((atom) =>
          atom.kind === 'unknown' ? { ...atom, isOpen: false, declared: undefined } : atom,
        );
  return concatenate(text.map(valueOf));
}
