// A Redis call in the syntax tree, and the ways in which fixes rewrite one.
import { ts } from 'ts-morph';
import { roleOfMethod } from '../../knowledge/clients';
import { isCallbackName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { cite } from '../../model/location';
import { type Library, libraryOf, spelledFor } from '../clients';
import { refuse } from '../fix';
import type { Helper } from '../helpers/link';
import { takesSeveralKeys } from '../keys/facts';
import { declarationOf } from './bindings';
import { requireMethods } from './client-type';
import type { Draft } from './draft';
import { functionOf, hasEffect } from './scope';
import {
  find,
  indentationOf,
  isTypeScript,
  lineEnd,
  lineStart,
  nodeAt,
  startsLine,
  statementOf,
  unwrapped,
} from './source';
import { type Style, styleOf } from './style';

/** A call in the syntax tree: of a client's method, or of the project's own function. */
export interface Spot {
  call: Call;
  draft: Draft;
  source: ts.SourceFile;
  style: Style;
  node: ts.CallExpression;
  args: readonly ts.Expression[];
}

/** `receiver.method(...args)`. */
export interface Site extends Spot {
  receiver: ts.Expression;
  method: ts.MemberName;
}

export interface ClientSite extends Site {
  library: Library;
}

const MAX_WIDTH = 100;

const NOT_A_METHOD = {
  raw: 'is sent as a raw command',
  custom: 'is a custom Lua command',
  indirect: 'goes through a bound or computed method',
  lua: 'is in a Lua script',
  rest: 'is a request to the REST API',
  wrapper: "goes through the project's own function, which other keys may share",
};

/** `The HGETALL at views.ts:14`, to start a reason. */
export function theCall(call: Call): string {
  return `The ${call.command} at ${cite(call.at)}`;
}

export function refuseQueued(call: Call): never {
  refuse(
    `${theCall(call)} is queued in a ${call.batch?.kind ?? 'batch'}, which must keep one reply for each command.`,
  );
}

export function callNodeOf(draft: Draft, call: Call): ts.CallExpression {
  const node = ts.findAncestor(
    nodeAt(draft.source(call.at.file), call.at.start),
    ({ end }) => end >= call.at.end,
  );
  return node && ts.isCallExpression(node) ? node : refuse(`${theCall(call)} is not a plain call.`);
}

export function spotOf(draft: Draft, call: Call): Spot {
  const node = callNodeOf(draft, call);
  const source = node.getSourceFile();
  return { call, draft, source, style: styleOf(source), node, args: node.arguments };
}

export function siteOf(draft: Draft, call: Call): Site {
  const spot = spotOf(draft, call);
  const callee = spot.node.expression;
  if (!ts.isPropertyAccessExpression(callee))
    refuse(`${theCall(call)} is not a plain method call.`);
  return { ...spot, receiver: callee.expression, method: callee.name };
}

export function methodSite(draft: Draft, call: Call): Site {
  if (call.form !== 'method') refuse(`${theCall(call)} ${NOT_A_METHOD[call.form]}.`);
  const site = siteOf(draft, call);
  if (site.receiver.kind === ts.SyntaxKind.SuperKeyword)
    refuse(`${theCall(call)} is part of a subclass of the client.`);
  if (/^commandOptions\(/.test(site.args[0]?.getText() ?? ''))
    refuse(`${theCall(call)} has command options.`);
  return site;
}

export interface SiteOptions {
  /** The fix copes with a client that may be missing: `redis?.get(key)`. */
  optional?: boolean;
  /** The methods that the fix calls on the client, as ioredis spells them. */
  needs?: string[];
}

/** A call that is sent at once and answers with a promise. */
export function directSite(
  draft: Draft,
  call: Call,
  { optional, needs = [] }: SiteOptions = {},
): Site {
  const site = methodSite(draft, call);
  if (call.batch || isOnBatch(site)) refuseQueued(call);
  if (ts.isOptionalChain(site.node) && (!optional || ts.isOptionalChain(site.node.parent)))
    refuse(`${theCall(call)} is on a client that may be missing (\`?.\`).`);
  const last = site.args.at(-1);
  if (last && (ts.isFunctionLike(last) || isCallbackName(last.getText())))
    refuse(`${theCall(call)} takes a callback.`);
  requireMethods(
    site,
    needs.map((method) => spelledFor(call, method)),
  );
  return site;
}

/** The analysis loses sight of a batch in a variable that is given one anew. */
function isOnBatch({ receiver }: Site): boolean {
  const declaration = ts.isIdentifier(receiver) && declarationOf(receiver);
  const value = declaration && ts.isVariableDeclaration(declaration) && declaration.initializer;
  const callee = value && ts.isCallExpression(value) && value.expression;
  const role = callee && ts.isPropertyAccessExpression(callee) && roleOfMethod(callee.name.text);
  return role === 'opens-pipeline' || role === 'opens-transaction';
}

/** A direct call whose client can be given other commands, or handed to a helper. */
export function clientSite(draft: Draft, call: Call, options?: SiteOptions): ClientSite {
  const library = call.form === 'method' ? libraryOf(call) : undefined;
  const site = directSite(draft, call, options);
  requireText(site);
  return { ...site, library: library! };
}

/** Helpers and other commands would answer in another shape. */
export function requireText({ call, receiver }: Site): void {
  if (/Buffer$/.test(call.method)) refuse(`${theCall(call)} reads binary data.`);
  if (/\.(with\w+|duplicate)\(/.test(receiver.getText()))
    refuse(`${theCall(call)} is on a client that is derived anew for each call.`);
}

/** A helper as written for a call's client. */
export function helperFor(call: Call, name: string): Helper {
  return { name, library: libraryOf(call), major: call.client.major };
}

/** The argument that names the key. */
export function keyArgument(site: Site): ts.Expression {
  const [key] = site.args;
  const isOne = key && !ts.isSpreadElement(key) && !ts.isArrayLiteralExpression(unwrapped(key));
  if (!isOne || takesSeveralKeys(site.call))
    refuse(`${theCall(site.call)} takes several keys at once.`);
  return key;
}

/** `redis.get(key)` becomes `callee(redis, key)`. The arguments are left as they are written. */
export function callHelper(site: Site, callee: string): void {
  const { draft, source, style, node, receiver, args } = site;
  if (ts.isOptionalChain(node)) {
    if (find(receiver, hasEffect).length > 0)
      refuse(
        `${theCall(site.call)} would have to evaluate \`${receiver.getText()}\` twice. Put that in a constant first.`,
      );
    const whole = ts.isAwaitExpression(node.parent) ? node.parent : node;
    const { parent } = whole;
    const standsAlone =
      ts.isReturnStatement(parent) ||
      ts.isParenthesizedExpression(parent) ||
      ts.isVariableDeclaration(parent) ||
      ts.isArrowFunction(parent);
    const [open, close] = standsAlone ? ['', ''] : '()';
    if (open && statementOf(node).getStart() === whole.getStart() && !style.semicolon)
      draft.insert(source, whole.getStart(), ';');
    draft.wrap(whole, `${open}${receiver.getText()} ? `, ` : undefined${close}`);
  }
  const argumentsOnNewLine = startsLine(args[0]);
  draft.insert(
    source,
    receiver.getStart(),
    `${callee}(${argumentsOnNewLine ? style.eol + indentationOf(args[0]) : ''}`,
  );
  draft.replaceRange(source, receiver.end, node.arguments.pos, argumentsOnNewLine ? ',' : ', ');
}

/**
 * `call` becomes `callee(...leading, (parameter) => call, ...trailing)`, on several lines if one
 * would be long.
 */
export function passAsCallback(
  { draft, style }: Spot,
  body: ts.Node,
  {
    callee,
    leading,
    parameter = '',
    trailing = [],
  }: { callee: string; leading: string[]; parameter?: string; trailing?: string[] },
): void {
  const isAsync = find(body, ts.isAwaitExpression).some(
    (wait) => functionOf(wait) === functionOf(body),
  );
  if (find(body, ts.isYieldExpression).length > 0) refuse('A callback cannot hold its `yield`.');
  const before = `${callee}(${leading.join(', ')}, ${isAsync ? 'async ' : ''}(${parameter}) =>`;
  const after = trailing.map((text) => `, ${text}`).join('');
  if (staysOnItsLine(body, before + after)) return draft.wrap(body, `${before} `, `${after})`);
  const lineBreak = style.eol + indentationOf(body);
  draft.wrap(body, before + lineBreak + style.indent, `${after}${lineBreak})`);
}

/**
 * `call` becomes `callee(...leading, call)`, with a line for each argument if one would be long.
 */
export function passAsArgument(
  draft: Draft,
  node: ts.Node,
  callee: string,
  leading: string[],
): void {
  const before = `${callee}(${leading.join(', ')}, `;
  if (staysOnItsLine(node, before)) return draft.wrap(node, before, ')');
  const { eol, indent } = styleOf(node.getSourceFile());
  const lineBreak = eol + indentationOf(node);
  const inner = lineBreak + indent;
  draft.wrap(
    node,
    `${callee}(${leading.map((text) => `${inner}${text},`).join('')}${inner}`,
    `${lineBreak})`,
  );
}

/** A node that has several lines keeps its layout. */
export function staysOnItsLine(node: ts.Node, added: string): boolean {
  const { text } = node.getSourceFile();
  const width = lineEnd(text, node.getStart()) - lineStart(text, node.getStart());
  return width + added.length < MAX_WIDTH || node.getText().includes('\n');
}

/** Keeps the first arguments, and puts others in place of the rest. */
export function replaceArguments(
  { draft, source, style, args }: Site,
  keep: number,
  others: string[] = [],
): void {
  const text = others
    .map((other) => `,${startsLine(args[0]) ? style.eol + indentationOf(args[0]) : ' '}${other}`)
    .join('');
  if (args.length > keep || text)
    draft.replaceRange(source, args[keep - 1].end, args.at(-1)!.end, text);
}

/** Gives a rewritten call the reply type that it had. */
export function keepReplyType({ draft, source, node }: Site, type: string): void {
  if (isTypeScript(source)) draft.wrap(node, '(', ` as Promise<${type}>)`);
}

const UPSTASH_REPLIES: Record<string, string> = {
  GET: 'T | null',
  HGET: 'T | null',
  HGETALL: 'T | null',
  LRANGE: 'Array<T>',
  XRANGE: 'Record<string, T>',
};

/**
 * Upstash's methods take the type of the stored values. Call it before `callHelper`, which drops
 * that.
 */
export function keepTypeArgument(site: Site): void {
  const type = site.node.typeArguments?.[0]?.getText();
  if (type)
    keepReplyType(
      site,
      (UPSTASH_REPLIES[site.call.command] ?? 'T').replace('T', () => type),
    );
}
