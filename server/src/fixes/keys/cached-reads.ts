// What the caches share: the id of a cached read, and the writes that evict it.
import { ts } from 'ts-morph';
import { callsAt, senderOf } from '../../keymap/senders';
import { sweepsOf } from '../../keymap/walks';
import { commandIs } from '../../knowledge/commands';
import type { Call, KeyUse } from '../../model/call';
import type { KeyEntry, KeyMap } from '../../model/key-map';
import { exactName, holesOf } from '../../model/key-pattern';
import { requirePromises } from '../clients';
import { runsOf } from '../editing/batches';
import { declarationOf, isOfType } from '../editing/bindings';
import type { Draft } from '../editing/draft';
import { packageOf } from '../editing/modules';
import { filesWith } from '../editing/references';
import { inCallback, isSteady, repeatable } from '../editing/repeatable';
import {
  awaited,
  discarding,
  hasEffect,
  isFixed,
  isReturned,
  variablesIn,
  withCatch,
} from '../editing/scope';
import { directSite, passAsArgument, type Spot, spotOf, theCall } from '../editing/site';
import { constantOf, find, unwrapped } from '../editing/source';
import { quoted, styleOf } from '../editing/style';
import { attempt, refuse } from '../fix';
import type { Helper } from '../helpers/link';
import { isHelperCall } from '../helpers/new-modules';
import { changesContent, isStringWrite, typeOf } from './facts';
import { requireStaleIsSafe } from './stale-reads';
import { possibleChanges, soleEntryOf } from './uses';

const PRIMITIVE =
  ts.TypeFlags.StringLike |
  ts.TypeFlags.NumberLike |
  ts.TypeFlags.BooleanLike |
  ts.TypeFlags.Undefined |
  ts.TypeFlags.Null;

export interface CachedRead {
  spot: Spot;
  entry: KeyEntry;
  /** An array: the key's name, this read's, and the arguments that vary. */
  id: string;
  /** The client, if it may be another from call to call. */
  varyingClient?: string;
  writes: Call[];
}

/** A read that owns its key, be it a command or a call of the project's own function. */
export function cacheableRead(draft: Draft, call: Call): CachedRead {
  const { keyMap } = draft.analysis;
  const spot = call.form === 'wrapper' ? wrapperSpot(draft, call) : commandSpot(draft, call);
  requireUncached(spot);
  const entry = soleEntryOf(keyMap, call);
  requireStaleIsSafe(spot, entry);
  requireNoSweep(keyMap, entry);

  const callee = unwrapped(spot.node.expression);
  const holder = ts.isPropertyAccessExpression(callee) ? callee.expression : undefined;
  if (holder) inCallback(spot, holder, 'client');
  const parts = [nameAt(spot, entry), quoted(readNameOf(spot), spot.style)];
  const id = `[${[...parts, ...spot.args.flatMap((argument) => idPart(spot, argument))].join(', ')}]`;
  const varyingClient = holder && mayVary(holder) ? repeatable(spot, holder, 'client') : undefined;
  return { spot, entry, id, varyingClient, writes: possibleChanges(keyMap, entry) };
}

/** Keys that are deleted by a pattern have no write that could evict them. */
function requireNoSweep(keyMap: KeyMap, entry: KeyEntry): void {
  const [sweep] = sweepsOf(keyMap, entry);
  if (sweep)
    refuse(`${theCall(sweep)} finds the key for deletion, which a copy in the process would miss.`);
}

export function requireUncached({ draft, call, node }: Spot): void {
  const { parent } = node.parent;
  if (ts.isArrowFunction(node.parent) && isHelperCall(draft.analysis, parent))
    refuse(`${theCall(call)} already goes through \`${parent.expression.getText()}\`.`);
}

function commandSpot(draft: Draft, call: Call): Spot {
  const site = directSite(draft, call, { optional: true });
  const isAwaited = !!awaited(site.node);
  if (!isAwaited) requirePromises(call);
  if (!isAwaited && ts.isOptionalChain(site.node))
    refuse(`${theCall(call)} is on a client that may be missing, and is not awaited on the spot.`);
  return site;
}

/** A hit skips the whole function, so it may do nothing but read, and refill what it missed. */
function wrapperSpot(draft: Draft, call: Call): Spot {
  const spot = spotOf(draft, call);
  const name = `\`${spot.node.expression.getText().split('.').at(-1)}\``;
  const sent = callsAt(draft.analysis.keyMap, call.at);
  const isOwn = ({ pattern }: KeyUse): boolean => pattern.glob === call.keys[0]?.pattern.glob;
  // A function that refills the key may take a lock for that, under another name.
  const refills = sent.some(isStringWrite);
  const other = sent.find(
    (command) =>
      command.keys.some((key) => key.access !== 'read' && (isOwn(key) || !refills)) &&
      !isStringWrite(command) &&
      !(refills && commandIs(command.command, 'deletes')) &&
      !commandIs(command.command, 'sets-ttl'),
  );
  if (other) refuse(`${name} also sends ${other.command}, which a cache would skip.`);
  if (discarding(spot.node))
    refuse(`The result of ${name} is not used, so it is there for something else.`);
  const sender = senderOf(draft.analysis.keyMap, call);
  if (
    !givesPromise(spot.node) &&
    !ts.isArrayLiteralExpression(spot.node.parent) &&
    !ts.isCallExpression(spot.node.parent)
  )
    refuse(`It is not clear that ${name} answers with a promise.`);
  if (sender.batch && runsOf(draft, sender).length === 0)
    refuse(`${name} only queues its command.`);
  if (!awaited(spot.node)) requirePromises(call);
  return spot;
}

function givesPromise(node: ts.CallExpression): boolean {
  const isChained = ts.isPropertyAccessExpression(node.parent) && node.parent.name.text === 'then';
  return (
    !ts.isOptionalChain(node.parent) &&
    (!!awaited(node) || isReturned(node) || isChained || withCatch(node) !== node)
  );
}

/** The key's pattern, without the prefix that only the running program knows. */
function nameOf({ pattern }: KeyEntry): string {
  return pattern.glob.replace(/^[*:]+/, '');
}

/** The key's name as code: the constant that the call itself passes, if that holds just the name. */
function nameAt({ call, args, source }: Spot, entry: KeyEntry): string {
  const name = nameOf(entry);
  const holdsName = (argument: ts.Expression): boolean => {
    const declaration = ts.isIdentifier(argument) && declarationOf(argument);
    if (declaration && ts.isVariableDeclaration(declaration))
      return isFixed(argument) && constantOf(declaration.initializer) === name;
    return (
      call.form === 'method' &&
      !call.batch &&
      argument === args[0] &&
      exactName(call.keys[0].pattern) === name &&
      /^[\w$.]+$/.test(argument.getText()) &&
      variablesIn(argument).every(isFixed)
    );
  };
  return args.find(holdsName)?.getText() ?? quoted(name, styleOf(source));
}

/** The name of the function around the read, numbered if another read has taken it, on whatever client. */
function readNameOf({ draft, call }: Spot): string {
  const wanted = call.within?.name.split('.').at(-1) || call.command.toLowerCase();
  const files = draft.options.isTrial ? [] : filesWith(draft.analysis, '-cache');
  const texts = files.map((file) => draft.analysis.text(file)!);
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted} ${count}`;
    if (!texts.some((text) => [`, '${name}'`, `, "${name}"`].some((part) => text.includes(part))))
      return name;
  }
}

/** What an argument adds to the id: nothing, if it is the same in every call. */
function idPart(spot: Spot, argument: ts.Expression): string[] {
  const { call, draft } = spot;
  const [{ pattern }] = call.keys;
  const isKey =
    call.form === 'wrapper'
      ? [...pattern.literals, ...pattern.mentions].some(
          ({ file, start }) =>
            file === call.at.file && argument.pos <= start && start < argument.end,
        )
      : argument === spot.args[0];
  const isConstant =
    isKey && exactName(pattern) !== undefined
      ? true
      : variablesIn(argument).every(isFixed) &&
        (ts.isFunctionLike(argument) || find(argument, hasEffect).length === 0) &&
        !(isKey && holesOf(pattern).some(({ kind }) => kind !== 'setting'));
  const value = ts.isSpreadElement(argument) ? argument.expression : argument;
  const isPlain =
    isKey || call.form !== 'wrapper' || call.namesCommand || isOfType(value, PRIMITIVE);
  if (!isConstant && isPlain)
    return [
      (value === argument ? '' : '...') + repeatable(spot, value, isKey ? 'key' : 'argument'),
    ];
  inCallback(spot, value, 'argument');
  // What a cache-aside function returns hangs on its key alone.
  const refills = callsAt(draft.analysis.keyMap, call.at).some(isStringWrite);
  if (!isConstant && !refills)
    refuse(
      `The reply may depend on \`${argument.getText().split('\n')[0]}\`, which a cache cannot compare.`,
    );
  return [];
}

/** A parameter or a field may hold any client. What comes from the module's top level is one. */
function mayVary(client: ts.Node): boolean {
  return variablesIn(client).some((variable) => {
    const declaration = ts.isIdentifier(variable) ? declarationOf(variable) : variable;
    if (!declaration || !ts.findAncestor(declaration, ts.isFunctionLike)) return false;
    const value = ts.isVariableDeclaration(declaration) && declaration.initializer;
    return !value || value.end > client.pos || mayVary(value);
  });
}

/**
 * Has the process see its own writes at once. A write that cannot be wrapped shows when the reply
 * expires, as another process's does. `announcer` is used where the write's client is at hand.
 */
export function evictOnWrites(
  { spot, entry, writes }: CachedRead,
  helper: Helper,
  announcer?: string,
): void {
  const { draft, call } = spot;
  if (draft.options.isTrial) return;
  const home = packageOf(draft.analysis, call.at.file);
  const isNear = ({ at, fileRole }: Call): boolean =>
    packageOf(draft.analysis, at.file) === home && (!!announcer || fileRole === call.fileRole);
  const done = new Set<ts.Node>([spot.node]);
  for (const write of writes.filter(changesContent).filter(isNear)) {
    attempt(() => {
      const own = spotOf(draft, write);
      if (isOtherField(spot, own)) return;
      for (const node of promisesOf(own)) {
        if (done.size === done.add(node).size || isHelperCall(draft.analysis, node.parent))
          continue;
        if (
          node.getSourceFile() === spot.source &&
          spot.node.pos <= node.pos &&
          node.end <= spot.node.end
        )
          continue;
        const client =
          announcer &&
          write.form === 'method' &&
          !write.batch &&
          write.client.dialect === call.client.dialect &&
          directSite(draft, write).receiver;
        const announces = client && isSteady(own, client);
        const name = nameAt(own, entry);
        const callee = draft.use(own.source, helper, announces ? announcer : 'evicting');
        passAsArgument(draft, node, callee, announces ? [client.getText(), name] : [name]);
      }
    });
  }
}

/** The expressions that settle when a write is done. */
function promisesOf({ draft, call, node }: Spot): ts.CallExpression[] {
  if (call.form === 'wrapper') return givesPromise(node) ? [node] : [];
  if (call.batch)
    return runsOf(draft, call).filter((run) => givesPromise(run) && !ts.isOptionalChain(run));
  requirePromises(call);
  return [directSite(draft, call, { optional: true }).node];
}

/** Whether a read and a write of a hash name two constant fields, in different words. */
function isOtherField(read: Spot, write: Spot): boolean {
  const fields = [read, write].map(({ call, args: [, field] }) =>
    typeOf(call) === 'hash' &&
    /^H(?:GET|SET|DEL|INCRBY)$/.test(call.command) &&
    field &&
    !ts.isObjectLiteralExpression(field) &&
    !ts.isArrayLiteralExpression(field) &&
    variablesIn(field).every(isFixed)
      ? field.getText().replace(/['"`]/g, '')
      : undefined,
  );
  return write.args.length <= 3 && !fields.includes(undefined) && fields[0] !== fields[1];
}
