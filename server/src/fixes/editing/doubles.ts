// A test's stand-in for the client gets the new method, which answers through the old one. What
// the test sets up and expects of the old one then still holds.
import { ts } from 'ts-morph';
import { attempt } from '../fix';
import { declarationOf } from './bindings';
import type { Site } from './site';
import { find, indentationOf, isTypeScript, lineEnd, nodeAt, startsLine, wrapped } from './source';
import { restyle, styleOf } from './style';

/** By client and method, its parameters and its one page. `OLD(name)` is the old method's reply. */
const PAGES: Record<string, [parameters: string, page: string]> = {
  'ioredis scan': ['_cursor: string, _match: string, pattern: string', "['0', OLD(pattern)]"],
  'ioredis sscan': ['key: string', "['0', OLD(key)]"],
  'ioredis hscan': ['key: string', "['0', Object.entries(Object(OLD(key))).flat()]"],
  'ioredis scanStream': ['{ match }: { match: string }', 'OLD(match)'],
  'node-redis scanIterator': ['{ MATCH }: { MATCH: string }', 'OLD(MATCH)'],
  'upstash scan': ['_cursor: string, { match }: { match: string }', "['0', OLD(match)]"],
  'upstash sscan': ['key: string', "['0', OLD(key)]"],
  'node-redis scan': [
    '_cursor: string, { MATCH }: { MATCH: string }',
    "{ cursor: '0', keys: OLD(MATCH) }",
  ],
  'node-redis sendCommand': ['[, , , pattern = "*"]: string[]', "['0', OLD(pattern)]"],
  'node-redis sScan': ['key: string', "{ cursor: '0', members: OLD(key) }"],
};

const SPY = /\b(?:(?:jest|vi|mock)\.fn|(?:sinon|sandbox)\.stub)(?=[(<])/;

/** `Record<string, jest.Mock>`, or the same with an index signature. */
const ONLY_SPIES = /(?:Record<string,|string\]:)\s*((?:jest\.)?Mock)\b/;

/** Gives false if the double at that place cannot be given the method. */
export function extendDouble(
  site: Site,
  { file, offset }: { file: string; offset: number },
  method: string,
): boolean {
  const { draft } = site;
  const source = attempt(() => draft.source(file));
  if ('refusal' in source) return false;
  const member = nodeAt(source, offset).parent;
  // Its type is extended along with the object.
  if (ts.isPropertySignature(member)) return true;
  if (!ts.isObjectLiteralElement(member) || !ts.isObjectLiteralExpression(member.parent))
    return false;
  if (!isFunction(member)) return false;
  const code = memberFor(site, member, method);
  const type = declaredTypeOf(member.parent);
  const isOpen = !type || type.kind === ts.SyntaxKind.AnyKeyword;
  const last = type && ts.isTypeLiteralNode(type) ? type.members.at(-1) : undefined;
  if (!code || !(isOpen || last)) return false;

  if (draft.isFirst(`${method} ${file} ${offset}`)) {
    const added = gapBefore(member) + laidOut(code, member);
    // A comment at the end of the line stays with the old member.
    const rest = source.text.slice(member.end, lineEnd(source.text, member.end));
    if (startsLine(member) && /^,\s*\/\//.test(rest))
      draft.insert(source, member.end + rest.length, `${added},`);
    else draft.insert(source, member.end, `,${added}`);
  }
  if (last && draft.isFirst(`${method} ${file} ${last.pos}`)) {
    const { end } = (last as ts.PropertySignature).type ?? last;
    draft.insert(source, end, `;${gapBefore(last)}${method}?: unknown`);
  }
  return true;
}

/** A member of that name may as well be data, such as the `keys` that a test expects. */
function isFunction(member: ts.ObjectLiteralElement): boolean {
  const value = ts.isPropertyAssignment(member) ? member.initializer : member;
  const name = ts.isShorthandPropertyAssignment(value) ? value.name : value;
  const origin = ts.isIdentifier(name) ? declarationOf(name) : value;
  const { initializer = origin } = (origin ?? {}) as { initializer?: ts.Node };
  return !!initializer && (ts.isFunctionLike(initializer) || SPY.test(initializer.getText()));
}

function memberFor({ call }: Site, member: ts.Node, method: string): string | undefined {
  if (call.command === 'DEL') {
    const value = ts.isPropertyAssignment(member) ? member.initializer : member;
    const isNamed = ts.isIdentifier(value) || ts.isShorthandPropertyAssignment(value);
    return isNamed
      ? `${method}: ${value.getText()}`
      : `get ${method}() {\n  return this.${call.method};\n}`;
  }
  if (call.keys.some(({ access }) => access === 'write')) {
    // It follows the write, and nothing depends on its reply.
    const [spy] = SPY.exec(member.getText()) ?? [];
    return `${method}: ${spy ? `${spy}()` : 'async () => 1'}`;
  }
  const [parameters, page] = PAGES[`${call.client.dialect} ${method}`] ?? [];
  if (!page || call.command === 'HKEYS' || call.command === 'HVALS') return undefined;
  const isTyped = isTypeScript(member.getSourceFile());
  const takesNothing = isTyped && find(member, ts.isFunctionLike)[0]?.parameters.length === 0;
  const list = isTyped ? parameters : parameters.replace(/: (?:string(?:\[\])?|\{.*\})/g, '');
  const reply = page.replace(
    /OLD\((\w+)\)/,
    `await this.${call.method}(${takesNothing ? '' : '$1'})`,
  );
  const [star, verb] = /Stream|Iterator/.test(method) ? ['*', 'yield'] : ['', 'return'];
  const [given, body] = [takesNothing ? '' : list, `{\n  ${verb} ${reply};\n}`];
  // A plain method is better, as it outlasts a reset of all spies. But it may not fit the type.
  const [, spyType] = ONLY_SPIES.exec(member.getSourceFile().text) ?? [];
  const [spy] = SPY.exec(member.getText()) ?? [];
  return spyType && spy && !takesNothing
    ? `${method}: ${spy}(async function${star} (this: Record<string, ${spyType}>, ${given}) ${body})`
    : `async ${star}${method}(${given}) ${body}`;
}

/** The type of the variable that an object is given to, or that it is asserted to have. */
function declaredTypeOf(object: ts.Expression): ts.TypeNode | undefined {
  const { parent } = object;
  if (ts.isAsExpression(parent) || ts.isSatisfiesExpression(parent))
    return parent.type.kind === ts.SyntaxKind.UnknownKeyword ? undefined : parent.type;
  const holder = wrapped(object).parent;
  const declaration =
    ts.isBinaryExpression(holder) && ts.isIdentifier(holder.left)
      ? declarationOf(holder.left)
      : holder;
  return declaration && ts.isVariableDeclaration(declaration) ? declaration.type : undefined;
}

function gapBefore(node: ts.Node): string {
  return startsLine(node) ? styleOf(node.getSourceFile()).eol + indentationOf(node) : ' ';
}

function laidOut(code: string, beside: ts.Node): string {
  const styled = restyle(`({${code}})`, styleOf(beside.getSourceFile())).slice(2, -2);
  const gap = gapBefore(beside);
  return styled.replace(gap === ' ' ? /\r?\n\s*/g : /\r?\n/g, gap);
}
