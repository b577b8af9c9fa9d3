import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import { inSameFunction } from '../../keymap/entries';
import { commandIs } from '../../knowledge/commands';
import { hashTag } from '../../knowledge/slots';
import type { Call, ItemSource } from '../../model/call';
import { libraryOf } from '../clients';
import { isOfArrayType, declarationOf } from '../editing/bindings';
import { loopableStatement, sendInLoop } from '../editing/loops';
import { repeatable } from '../editing/repeatable';
import { awaited, discarding } from '../editing/scope';
import { directSite, helperFor, passAsCallback, type Site, theCall } from '../editing/site';
import { indentationOf, statementOf, unwrapped } from '../editing/source';
import { requireUnpatched } from '../editing/stubs';
import { callsWhere, type Fix, isPressing, refuse } from '../fix';
import { takesSeveralKeys } from '../keys/facts';

/** How the replies of the batches make up the reply of the whole. */
const OVER_KEYS: Record<string, string> = {
  MGET: 'read',
  DEL: 'sum',
  UNLINK: 'sum',
  EXISTS: 'sum',
  TOUCH: 'sum',
};
const OVER_MEMBERS: Record<string, string> = {
  ...{ HMGET: 'read', SMISMEMBER: 'read', ZMSCORE: 'read', LPUSH: 'push', RPUSH: 'push' },
  ...{ SADD: 'sum', SREM: 'sum', HDEL: 'sum', ZREM: 'sum', XDEL: 'sum', ZADD: 'sum', HSET: 'sum' },
};

export const chunkArguments: Fix<Call> = {
  id: 'chunk-arguments',
  grade: 'trade-off',
  applies: (facts) =>
    ['cross-slot', 'unbounded-arguments'].includes(facts.finding.rule) && isPressing(facts),
  subjects: callsWhere(
    (call) =>
      !!call.items ||
      ((call.command in OVER_KEYS || commandIs(call.command, 'indivisible')) &&
        takesSeveralKeys(call)),
  ),
  title: (call) =>
    call.items || call.keys.some(({ many }) => many)
      ? `Send it ${bySlot(call) ? 'as short commands, each within one slot' : 'in batches'} (no longer atomic)`
      : 'Send one command for each key (no longer atomic)',
  rewrite(owner, draft) {
    // A short list is still one command, so a wrapper that others share can change as well.
    const call = senderOf(draft.analysis.keyMap, owner);
    if (commandIs(call.command, 'indivisible'))
      refuse(`${call.command} cannot be split: its answer depends on all its keys at once.`);
    const combine =
      OVER_KEYS[call.command] ??
      OVER_MEMBERS[call.command] ??
      refuse(`This fix does not split ${call.command}.`);
    const site = directSite(draft, call);
    requireUnpatched(site);
    const library = libraryOf(call);
    if (library === 'upstash' && ['HMGET', 'HSET', 'ZADD'].includes(call.command))
      refuse(`Upstash's ${call.command} is not given or answered as a list.`);
    const items = site.args.slice(call.command in OVER_KEYS ? 0 : 1);
    const keys =
      items.length === 1 && ts.isArrayLiteralExpression(items[0]) ? items[0].elements : items;
    if (!call.items && keys.length > 1 && !keys.some(ts.isSpreadElement))
      return sendOneByOne(site, keys);
    const list = listOf(site, items);
    const spreads = library !== 'node-redis' && (items.length > 1 || ts.isSpreadElement(items[0]));
    if (sendByLoop(site, items, list, spreads) || readOneByOne(site, owner, list)) return;

    const client = repeatable(site, site.receiver, 'client');
    if (!(call.command in OVER_KEYS)) repeatable(site, site.args[0], 'key');
    const batch = draft.innerName(site.node, 'batch', 'chunk');
    const [callee, ...leading] = bySlot(call)
      ? [draft.use(site.source, helperFor(call, 'slot-batches'), `${combine}BySlot`), client]
      : [draft.use(site.source, { name: 'batches' }, `${combine}InBatches`)];
    passAsCallback(site, site.node, { callee, leading: [...leading, list], parameter: batch });
    draft.replaceRange(
      site.source,
      items[0].getStart(),
      items.at(-1)!.end,
      spreads ? `...${batch}` : batch,
    );
  },
  example: {
    helper: { name: 'batches', imports: ['sumInBatches'], forAnyClient: true },
    code: (client, _key, library) => {
      const batch = library === 'node-redis' ? 'batch' : '...batch';
      return `const deleted = await sumInBatches(['a', 'b'], (batch) => ${client}.unlink(${batch}));`;
    },
  },
};

/** Where the reply is not used, a loop takes the place of a helper. */
function sendByLoop(site: Site, items: ts.Expression[], list: string, spreads: boolean): boolean {
  const { draft, call, style, node, receiver } = site;
  const leading = site.args.slice(0, -items.length);
  const statement = loopableStatement(site, [receiver, ...leading]);
  // A lone argument may be one string, and Upstash's SADD is typed to take at least one member.
  const isList = spreads || isArray(items[0], call.items?.source);
  const needsTuple = call.client.dialect === 'upstash' && call.command === 'SADD';
  if (!statement || !isList || needsTuple || bySlot(call) || / as /.test(list)) return false;
  const isNamed = /^[\w$]+$/.test(list);
  if (!isNamed && statement !== statementOf(node)) return false;
  const array = isNamed
    ? list
    : draft.freeName(node, leading.length > 0 ? 'members' : 'keys', 'items');
  if (!isNamed)
    draft.insertAbove(statement, `const ${array} = ${dedented(list, items[0])}${style.semicolon}`);
  const texts = leading.map((argument) => argument.getText());
  sendInLoop(site, statement, {
    array,
    command: (slice) =>
      `${node.expression.getText()}(${[...texts, (spreads ? '...' : '') + slice].join(', ')})`,
  });
  return true;
}

/** Keys with no hash tag share no slot, so a helper that groups them would gain nothing. */
function readOneByOne(site: Site, owner: Call, list: string): boolean {
  const { draft, call, node, args } = site;
  const { analysis } = draft;
  const crosses = analysis
    .findings(owner.at.file)
    .some(({ rule, at }) => rule === 'cross-slot' && at.start === owner.at.start);
  if (!crosses) return false;
  const walk = analysis.keyMap
    .callsIn(call.at.file)
    .find((other) => other.command === 'KEYS' && inSameFunction(other, call));
  if (walk)
    refuse(`${theCall(walk)} asks only one node of a cluster. Have it scan them all first.`);
  const isPlain =
    call.method.toLowerCase() === 'mget' &&
    !node.typeArguments &&
    !owner.keys.some(({ pattern }) => pattern.glob === '*' || hashTag(pattern.glob)) &&
    /^[\w$]+$/.test(list) &&
    (ts.isSpreadElement(args[0]) || isArray(args[0], call.items?.source));
  if (!isPlain) return false;
  const client = repeatable(site, site.receiver, 'client');
  const key = draft.innerName(node, 'key', 'one');
  draft.replace(node, `Promise.all(${list}.map((${key}) => ${client}.get(${key})))`);
  return true;
}

function dedented(text: string, from: ts.Node): string {
  return text.replaceAll(`\n${indentationOf(from)}`, '\n');
}

/** A few keys that are written out need no helper. */
function sendOneByOne(site: Site, keys: readonly ts.Expression[]): void {
  const { draft, call, node } = site;
  if (call.client.cluster === 'no') refuse('On one server, a command with a few keys is fine.');
  const isRead = call.command === 'MGET';
  if (!isRead && !discarding(node))
    refuse('Its count is used. Add up the counts of single commands.');
  if (isRead && (!awaited(node) || node.typeArguments || call.method.endsWith('Buffer')))
    refuse('Its reply is not simply awaited.');
  const method = `${repeatable(site, site.receiver, 'client')}.${isRead ? 'get' : call.method}`;
  const lineBreak = site.style.eol + indentationOf(node);
  const commands = keys.map(
    (key) => `${lineBreak}${site.style.indent}${method}(${key.getText()}),`,
  );
  draft.replace(node, `Promise.all([${commands.join('')}${lineBreak}])`);
}

function bySlot({ command, client }: Call): boolean {
  return command in OVER_KEYS && client.cluster !== 'no';
}

/** The items as one array. */
function listOf({ call, source }: Site, items: ts.Expression[]): string {
  const [first] = items;
  if (!first) refuse('It has no list of arguments.');
  if (['ZADD', 'HSET'].includes(call.command)) {
    // Options such as NX would reach the first batch only, and an object cannot be sliced.
    const isList =
      ts.isSpreadElement(first) ||
      (call.command === 'ZADD' && call.client.dialect === 'node-redis');
    if (items.length > 1 || !isList || /['"](NX|XX|GT|LT|CH|INCR)['"]/i.test(source.text))
      refuse(`This ${call.command} may not be a plain list of pairs.`);
  }
  if (call.client.dialect === 'node-redis' && (items.length > 1 || ts.isSpreadElement(first))) {
    refuse('node-redis uses only the first of several arguments here. Pass it one array.');
  }
  if (items.length > 1) {
    const mayBeArray = items.find(
      (item) => !ts.isSpreadElement(item) && item.getText() === call.items?.name,
    );
    if (mayBeArray || items.some((item) => ts.isArrayLiteralExpression(item)))
      refuse('It mixes arrays with other arguments.');
    return `[${source.text.slice(first.getStart(), items.at(-1)!.end)}]`;
  }
  if (!ts.isSpreadElement(first)) return first.getText();
  const spread = ts.isParenthesizedExpression(first.expression)
    ? first.expression.expression
    : first.expression;
  return isArray(spread, call.items?.source) ? spread.getText() : `[${first.getText()}]`;
}

/** Anything iterable can be spread. */
function isArray(expression: ts.Expression, origin?: ItemSource): boolean {
  const node = unwrapped(expression);
  if (ts.isAsExpression(expression) && expression.type.getText().endsWith(']')) return true;
  if (
    ts.isCallExpression(node) &&
    /\.(map|filter|flatMap|flat|slice|concat)$|^(Object\.\w+|Array\.from)$/.test(
      node.expression.getText(),
    )
  )
    return true;
  const declaration = ts.isIdentifier(node) && declarationOf(node);
  const value = declaration && ts.isVariableDeclaration(declaration) && declaration.initializer;
  if (!value) return isOfArrayType(node);
  const isReply = ts.isAwaitExpression(value) && (origin === 'whole-read' || origin === 'keys');
  const isBuilt =
    ts.isArrayLiteralExpression(value) || (ts.isCallExpression(value) && isArray(value));
  return isReply || isBuilt || isOfArrayType(node);
}
