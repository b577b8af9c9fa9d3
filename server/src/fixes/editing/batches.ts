// Commands that are queued in a pipeline or a transaction.
import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import { roleOfMethod } from '../../knowledge/clients';
import type { Call } from '../../model/call';
import { groupBy, perObject } from '../../model/collections';
import type { KeyMap } from '../../model/key-map';
import { locationId } from '../../model/location';
import { refuse } from '../fix';
import { isHelperCall } from '../helpers/new-modules';
import { declarationOf, usesOf } from './bindings';
import type { Draft } from './draft';
import { discarding, functionOf, hasEffect, isReturned, variablesIn } from './scope';
import { callNodeOf, refuseQueued, type Site, theCall } from './site';
import { find, indentationOf, nodeAt, statementOf } from './source';

const byBatch = perObject((keyMap: KeyMap) =>
  groupBy(keyMap.calls, ({ batch }) => batch && locationId(batch.at)),
);

/** The commands of a call's batch, itself among them. */
export function batchOf(keyMap: KeyMap, call: Call): Call[] {
  return call.batch ? byBatch(keyMap).get(locationId(call.batch.at))! : [call];
}

/** The `client.pipeline()` that a call is queued on, if it is in the same file. */
function openerOf(draft: Draft, { at, batch }: Call): ts.CallExpression | undefined {
  if (batch?.at.file !== at.file) return undefined;
  const start = nodeAt(draft.source(at.file), batch.at.start);
  const opener = ts.findAncestor(
    start,
    (node) => node.end === batch.at.end && ts.isCallExpression(node),
  );
  return opener as ts.CallExpression | undefined;
}

/** `a.b().c()` for `a.b()`. */
function chainFrom(start: ts.Node): ts.CallExpression[] {
  const { parent } = start;
  const isCalled =
    ts.isPropertyAccessExpression(parent) &&
    ts.isCallExpression(parent.parent) &&
    parent.parent.expression === parent;
  return isCalled ? [parent.parent, ...chainFrom(parent.parent)] : [];
}

/** The calls of `exec` that send a call's batch. None if the batch is passed on. */
export function runsOf(draft: Draft, call: Call): ts.CallExpression[] {
  const opener = openerOf(draft, call);
  if (!opener) return [];
  const chain = chainFrom(opener);
  const { parent } = chain.at(-1) ?? opener;
  const isRun = ({ expression }: ts.CallExpression): boolean =>
    roleOfMethod((expression as ts.PropertyAccessExpression).name.text) === 'runs-batch';
  if (chain.some(isRun) || !ts.isVariableDeclaration(parent) || !ts.isIdentifier(parent.name))
    return chain.filter(isRun);
  const uses = usesOf(parent.name);
  return uses.every((use) => ts.isPropertyAccessExpression(use.parent))
    ? uses.flatMap(chainFrom).filter(isRun)
    : [];
}

/** Whether nothing looks at a command's reply: on the spot, in its batch, or behind a wrapper. */
export function isReplyUnused(draft: Draft, call: Call): boolean {
  const sender = senderOf(draft.analysis.keyMap, call);
  if (sender.batch) {
    const runs = runsOf(draft, sender);
    return runs.length > 0 && runs.every(discarding);
  }
  const node = callNodeOf(draft, sender);
  if (isHelperCall(draft.analysis, functionOf(node).parent ?? node)) return true;
  const isPassedUp = sender !== call && isReturned(node);
  return !!discarding(isPassedUp ? callNodeOf(draft, call) : node);
}

/** The client that a call's batch is opened on, as text that means the same at the call. */
export function clientOfBatch({ draft, call, node }: Site): string {
  const callee = openerOf(draft, call)?.expression;
  const client =
    callee &&
    ts.isPropertyAccessExpression(callee) &&
    !ts.isOptionalChain(callee) &&
    callee.expression;
  const isSame = (name: ts.Node): boolean =>
    !ts.isIdentifier(name) || declarationOf(name) === declarationOf(name, node);
  if (!client || find(client, hasEffect).length > 0 || !variablesIn(client).every(isSame))
    refuse(
      `${theCall(call)} is queued in a ${call.batch!.kind} whose client is out of reach here.`,
    );
  return client.getText();
}

/** Puts a statement in place of a command in a pipeline whose replies are unused. */
export function takeOutOfPipeline(site: Site, code: string): void {
  const { draft, call, source, style, node, receiver } = site;
  const statement = statementOf(node);
  const isPlain =
    ts.findAncestor(node, ts.isStatement) === statement &&
    functionOf(node) === functionOf(statement);
  // Upstash throws on a pipeline that is left empty.
  if (
    call.batch?.kind !== 'pipeline' ||
    call.client.dialect === 'upstash' ||
    !isPlain ||
    !isReplyUnused(draft, call)
  )
    refuseQueued(call);
  if (node.parent === statement && ts.isIdentifier(receiver))
    return draft.replace(node, code.replaceAll('\n', style.eol + indentationOf(node)));
  draft.insertAbove(statement, code + style.semicolon);
  draft.replaceRange(source, receiver.end, node.end, '');
}
