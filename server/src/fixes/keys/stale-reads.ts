// When a read must see the latest write: wherever in the workspace its reply decides a write.
import { ts } from 'ts-morph';
import { callsAt, senderOf } from '../../keymap/senders';
import { ttlEffect } from '../../knowledge/commands';
import type { Analysis } from '../../model/analysis';
import type { Call } from '../../model/call';
import { groupBy, perObject, perPair, uniqueBy } from '../../model/collections';
import type { KeyEntry } from '../../model/key-map';
import { cite } from '../../model/location';
import { definitionOf } from '../editing/client-type';
import { importsOf } from '../editing/modules';
import { callersOf, filesWith } from '../editing/references';
import { functionOf, holds, nameOfFunction } from '../editing/scope';
import type { Spot } from '../editing/site';
import { citeNode, nodeAt, sourceOf } from '../editing/source';
import { Harm } from '../fix';
import { changesContent, isCacheable, isStringWrite, needForFreshness } from './facts';
import { flowOf } from './reply-flow';
import { possibleChanges } from './uses';

/** How many functions may lie between a command and the place where the read meets the write. */
const MAX_DEPTH = 2;
/** In characters. */
const SOON = 600;

/** A call in the code that leads to a write. */
interface Write {
  node: ts.CallExpression;
  command: Call;
}

type WritesIn = (source: ts.SourceFile) => Write[];
type Callers = (fn: ts.Node) => ts.CallExpression[];

/** Refuses where a stale reply would do harm. */
export function requireStaleIsSafe({ draft, call, node }: Spot, entry: KeyEntry): void {
  const { analysis } = draft;
  const { keyMap } = analysis;
  const name = `\`${entry.pattern.glob}\``;
  const need = needForFreshness(entry);
  if (need) throw new Harm(`${name} ${need}.`);
  const watch = watchesIn(keyMap.callsIn(call.at.file)).get(call.within?.start)?.[0];
  if (watch)
    throw new Harm(`The WATCH at ${cite(watch.at)} protects only reads that reach the server.`);

  const write = updateInside(analysis, call, node) ?? updateOutside(analysis, call, node, entry);
  if (write)
    throw new Harm(
      `The reply goes on to decide a write of ${name} at ${citeNode(write)}, and a stale one could undo another process's update.`,
    );
}

/**
 * The whole search parses every file that calls a reader or a writer. Most updates show sooner, in
 * a small file that calls the reader, and writes the key or calls a writer soon after.
 */
function updateOutside(
  analysis: Analysis,
  call: Call,
  node: ts.CallExpression,
  entry: KeyEntry,
): ts.Node | undefined {
  const changes = possibleChanges(analysis.keyMap, entry).filter(changesContent);
  if (changes.length === 0) return undefined;
  const nameOf = ({ within }: Call): string => within?.name.split('.').at(-1) ?? '';
  const writes = changes.filter((change) => change.at.file === call.at.file && nameOf(change));
  const writers = [...new Set(writes.map((write) => `${nameOf(write)}(`))];
  const reader = `${nameOf(call)}(`;
  const textOf = (file: string): string => analysis.text(file)!;
  const writesSoonAfter = (file: string): boolean =>
    textOf(file)
      .split(reader)
      .slice(1)
      .some((rest) => writers.some((writer) => rest.slice(0, SOON).includes(writer)));
  const changesIn = groupBy(changes, ({ at }) => at.file);
  const likely = (nameOf(call) ? filesWith(analysis, reader) : [])
    .filter((file) => changesIn.has(file) || writesSoonAfter(file))
    .filter((file) => importsOf(analysis, file).includes(call.at.file))
    .sort((a, b) => textOf(a).length - textOf(b).length);
  for (const file of likely) {
    const callers: Callers = (fn) => callersOf(analysis, fn, file);
    const writesIn = writesBehind(analysis, [...writes, ...(changesIn.get(file) ?? [])], callers);
    const write = decidedWrite(node, { callers, writesIn });
    if (write) return write;
  }
  return decidedWrite(node, {
    callers: (fn) => callersOf(analysis, fn),
    writesIn: writesOf(analysis, entry),
  });
}

/** A wrapper may read and write in order to refill. One that writes what it has read updates. */
function updateInside(
  analysis: Analysis,
  call: Call,
  node: ts.CallExpression,
): ts.Node | undefined {
  const { keyMap } = analysis;
  const sent = callsAt(keyMap, call.at);
  const command = sent.find(isRefill) ?? sent.find(isStringWrite);
  if (!command) return undefined;
  const wrapper = definitionOf(analysis, node.expression);
  const inWrapper = (wrapper ? keyMap.callsIn(wrapper.getSourceFile().fileName) : []).filter(
    ({ at }) => wrapper!.pos <= at.start && at.end <= wrapper!.end,
  );
  const inner = [...inWrapper, ...sent.map((other) => senderOf(keyMap, other))];
  const nodesOf = (calls: Call[]): ts.CallExpression[] =>
    calls.flatMap((one) => nodeOf(analysis, one) ?? []);
  const writes = nodesOf(inner.filter(isStringWrite)).map((write) => ({ node: write, command }));
  return nodesOf(inner.filter(isCacheable))
    .map((read) => decidedWrite(read, { callers: () => [], writesIn: () => writes }))
    .find(Boolean);
}

const watchesIn = perObject((calls: readonly Call[]) =>
  groupBy(
    calls.filter(({ command }) => command === 'WATCH'),
    ({ within }) => within?.start,
  ),
);

/** For a command in a script, the call that runs the script. */
function nodeOf(analysis: Analysis, { at, form, via }: Call): ts.CallExpression | undefined {
  const { file, start } = form === 'lua' && via ? via : at;
  return ts.findAncestor(nodeAt(sourceOf(analysis, file), start), ts.isCallExpression);
}

function writeAt(analysis: Analysis, command: Call): Write[] {
  const node = nodeOf(analysis, command);
  return node ? [{ node, command }] : [];
}

const writesOf = perPair((analysis: Analysis, entry: KeyEntry): WritesIn => {
  const changes = possibleChanges(analysis.keyMap, entry).filter(changesContent);
  return writesBehind(analysis, changes, (fn) => callersOf(analysis, fn));
});

/**
 * The writes in a file, and the calls there that lead to one through up to two functions. Those of
 * the outer function are looked for only in the files that are asked about.
 */
function writesBehind(analysis: Analysis, changes: Call[], callers: Callers): WritesIn {
  const direct = changes.flatMap((command) => writeAt(analysis, command));
  const directIn = groupBy(direct, ({ node }) => node.getSourceFile());
  const inner = holdersOf(direct);
  const outer = inner.flatMap(({ fn, command }) =>
    namedAround(callers(fn)).map((other) => ({ fn: other, command })),
  );
  return perObject((source: ts.SourceFile) => [
    ...(directIn.get(source) ?? []),
    ...inner.flatMap(({ fn, command }) =>
      (bySource(callers(fn)).get(source) ?? []).map((node) => ({ node, command })),
    ),
    ...outer.flatMap(({ fn, command }) =>
      callersOf(analysis, fn, source.fileName).map((node) => ({ node, command })),
    ),
  ]);
}

/** A function with a refill and another write is followed once for each. */
function holdersOf(writes: Write[]): { fn: ts.Node; command: Call }[] {
  return uniqueBy(
    writes.flatMap(({ node, command }) => namedAround([node]).map((fn) => ({ fn, command }))),
    ({ fn, command }) => `${fn.getSourceFile().fileName} ${fn.pos} ${isRefill(command)}`,
  );
}

const bySource = perObject((nodes: ts.CallExpression[]) =>
  groupBy(nodes, (node) => node.getSourceFile()),
);

const namedAround = perObject((nodes: ts.CallExpression[]): ts.Node[] => [
  ...new Set(
    nodes.flatMap(
      (node) =>
        ts.findAncestor(node, (outer) => ts.isFunctionLike(outer) && !!nameOfFunction(outer)) ?? [],
    ),
  ),
]);

function isRefill(command: Call): boolean {
  return !!command.refill || (isStringWrite(command) && ttlEffect(command) === 'sets');
}

/** The first write that the reply decides, in its function or in those that it is returned to. */
function decidedWrite(
  first: ts.CallExpression,
  { callers, writesIn }: { callers: Callers; writesIn: WritesIn },
): ts.Node | undefined {
  const depths = new Map([[first, 0]]);
  for (const [read, depth] of depths) {
    const scope = functionOf(read);
    const writes = writesIn(read.getSourceFile()).filter(
      ({ node }) =>
        node.end > read.end &&
        holds(scope, node) &&
        (!ts.isSourceFile(scope) || functionOf(node) === scope),
    );
    if (writes.length === 0 && (ts.isSourceFile(scope) || depth === MAX_DEPTH)) continue;
    const reply = flowOf(read);
    const write = writes.find(
      ({ node, command }) =>
        reply.isPassedTo(node) ||
        (reply.isTestedBefore(node) && !(isRefill(command) && reply.isReturned)),
    );
    if (write) return write.node;
    if (depth === MAX_DEPTH || !reply.isReturned) continue;
    for (const caller of callers(scope)) if (!depths.has(caller)) depths.set(caller, depth + 1);
  }
  return undefined;
}
