// What the project has written itself is used before a helper is.
import { ts } from 'ts-morph';
import { functionOf as functionIdOf } from '../../keymap/entries';
import type { Call } from '../../model/call';
import { groupBy, perObject } from '../../model/collections';
import type { KeyMap } from '../../model/key-map';
import { locationId } from '../../model/location';
import { attempt } from '../fix';
import { canShare } from '../helpers/placement';
import { declarationOf, specifierOf } from './bindings';
import type { Draft } from './draft';
import { importsOf } from './modules';
import {
  functionOf,
  hasEffect,
  holds,
  isCallOf,
  isExported,
  isReassigned,
  nameOfFunction,
  variablesIn,
} from './scope';
import { optionOf } from './scan-options';
import { type Site, siteOf } from './site';
import { find } from './source';
import { dropUnused } from './unused';

/** How a place can name something that a top-level statement declares or imports, if it can. */
export function nameFrom(draft: Draft, place: ts.Node, name: ts.Identifier): string | undefined {
  const { analysis } = draft;
  const [source, home] = [place.getSourceFile(), name.getSourceFile()];
  const declaration = declarationOf(name);
  if (!declaration || functionOf(declaration) !== home) return undefined;
  if (source === home) return declarationOf(name, place) === declaration ? name.text : undefined;
  const file = ts.isImportSpecifier(declaration)
    ? !declaration.propertyName && analysis.resolve(home.fileName, specifierOf(declaration)!)
    : isExported(declaration) && !/^export default/.test(declaration.getText()) && home.fileName;
  if (!file || !canShare(analysis, file, source.fileName)) return undefined;
  // Two modules that import each other may not load.
  if (file === source.fileName || importsOf(analysis, file).includes(source.fileName))
    return undefined;
  return draft.use(source, { file }, name.text);
}

const CHOICES = [
  ts.SyntaxKind.IfStatement,
  ts.SyntaxKind.ConditionalExpression,
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BreakStatement,
  ts.SyntaxKind.CatchClause,
];

/** The SCANs that are the only command of their function. */
const loneScans = perObject(({ calls }: KeyMap) =>
  [...groupBy(calls, functionIdOf).values()]
    .filter(
      ([{ command, form, fileRole }, ...rest]) =>
        command === 'SCAN' && form === 'method' && fileRole === 'application' && rest.length === 0,
    )
    .flat(),
);

/** Turns a KEYS into a call of the project's own function for that. Gives false if it has none. */
export function useOwnScanner(site: Site): boolean {
  const { draft, call, node, receiver, args } = site;
  if (ts.isOptionalChain(node) || args.length !== 1) return false;
  for (const scan of loneScans(draft.analysis.keyMap)) {
    const scanner = scan.client.dialect === call.client.dialect && scannerAt(draft, scan);
    if (!scanner || holds(scanner.fn, node)) continue;
    const [own, other] = [call, scan].map(
      ({ client }) => client.builtAt && locationId(client.builtAt),
    );
    if (!scanner.takesClient && (!own || own !== other || find(receiver, hasEffect).length > 0))
      continue;
    const name = nameOfFunction(scanner.fn) as ts.Identifier;
    const callee = isSibling(scanner.fn, node)
      ? `this.${name.text}`
      : isMember(name)
        ? undefined
        : nameFrom(draft, node, name);
    if (!callee) continue;
    const client = scanner.takesClient ? `${receiver.getText()}, ` : '';
    draft.replaceRange(site.source, node.getStart(), args[0].getStart(), `${callee}(${client}`);
    if (!scanner.takesClient) dropUnused(variablesIn(receiver).filter(ts.isIdentifier), draft);
    if (!scanner.isDistinct) draft.caveat = `\`${name.text}\` may give a key twice`;
    return true;
  }
  return false;
}

interface Scanner {
  fn: ts.Node;
  takesClient: boolean;
  /** It gives each key once. */
  isDistinct: boolean;
}

/** A function of a pattern, or of a client and a pattern, that does nothing but collect its keys. */
function scannerAt(draft: Draft, scan: Call): Scanner | undefined {
  const site = attempt(() => siteOf(draft, scan));
  if ('refusal' in site || !(scan.inLoop || scan.runsToEnd)) return undefined;
  const fn = functionOf(site.node);
  if (!ts.isFunctionLike(fn) || !nameOfFunction(fn)) return undefined;
  const given = fn.parameters.filter(
    ({ initializer, questionToken }) => !initializer && !questionToken,
  );
  const takesClient = given.length === 2 && isNameOf(given[0], site.receiver);
  const pattern = optionOf(site.node, 'MATCH');
  const [result, other] = find(fn, ts.isReturnStatement);
  if (given.length !== 1 + Number(takesClient) || !isNameOf(given.at(-1)!, pattern) || other)
    return undefined;
  const list = result?.expression && listOf(result.expression);
  const isPlain =
    list && holds(fn, list.collection) && onlyCollects(fn, site.node, list.collection);
  return isPlain ? { fn, takesClient, isDistinct: list.isDistinct } : undefined;
}

/** The variable behind `keys`, `[...keys]` or `Array.from(new Set(keys))`, if that is an array. */
function listOf(result: ts.Expression): { collection: ts.Node; isDistinct: boolean } | undefined {
  const isSet = (node?: ts.Node): node is ts.NewExpression =>
    !!node && ts.isNewExpression(node) && node.expression.getText() === 'Set';
  const [copied, ...rest] = ts.isArrayLiteralExpression(result)
    ? result.elements.map((item) => (ts.isSpreadElement(item) ? item.expression : result))
    : isCallOf(result, /^Array\.from$/)
      ? result.arguments
      : [];
  const name = isSet(copied) ? copied.arguments?.[0] : (copied ?? result);
  const collection = name && rest.length === 0 && ts.isIdentifier(name) && declarationOf(name);
  if (!collection || !ts.isVariableDeclaration(collection)) return undefined;
  const holdsSet = isSet(collection.initializer);
  return holdsSet && !copied ? undefined : { collection, isDistinct: holdsSet || isSet(copied) };
}

function isNameOf(declaration: ts.Node, node: ts.Node | undefined): boolean {
  return (
    !!node && ts.isIdentifier(node) && declarationOf(node) === declaration && !isReassigned(node)
  );
}

/** Whether a function adds every key of each page to a variable, as it is, and returns just that. */
function onlyCollects(fn: ts.Node, scan: ts.Node, collection: ts.Node): boolean {
  const isAdding = ({ expression }: ts.CallExpression): boolean =>
    ts.isPropertyAccessExpression(expression) &&
    ['push', 'add', 'concat'].includes(expression.name.text) &&
    ts.isIdentifier(expression.expression) &&
    declarationOf(expression.expression) === collection;
  const isComputed = (node: ts.Node): boolean =>
    ts.isTemplateExpression(node) || ts.isBinaryExpression(node);
  const calls = find(fn, ts.isCallExpression).filter((call) => !holds(scan, call));
  const methodOf = ({ expression }: ts.CallExpression): string | undefined =>
    ts.isPropertyAccessExpression(expression) ? expression.name.text : undefined;
  const isHarmless = (call: ts.CallExpression): boolean =>
    isAdding(call)
      ? find(call, isComputed).length === 0
      : isCallOf(call, /^(?:Array\.from|String|Number|parseInt)$/) ||
        ['forEach', 'toString'].includes(methodOf(call) ?? '');
  const isChoice = ({ kind }: ts.Node): boolean => CHOICES.includes(kind);
  return calls.some(isAdding) && calls.every(isHarmless) && find(fn, isChoice).length === 0;
}

function isMember({ parent }: ts.Node): boolean {
  return !ts.isFunctionDeclaration(parent) && !ts.isVariableDeclaration(parent);
}

/** Whether `this`, at a node, has a function as its method. */
function isSibling(fn: ts.Node, node: ts.Node): boolean {
  const ownerOf = (method: ts.Node | undefined): unknown => {
    const { parent } = method ?? {};
    if (parent && ts.isBinaryExpression(parent) && ts.isPropertyAccessExpression(parent.left))
      return parent.getSourceFile().fileName + parent.left.expression.getText();
    const isStatic =
      method && ts.getCombinedModifierFlags(method as ts.Declaration) & ts.ModifierFlags.Static;
    return method && ts.isMethodDeclaration(method) && !isStatic ? parent : undefined;
  };
  const method = ts.findAncestor(
    node,
    (outer) => ts.isFunctionLike(outer) && !ts.isArrowFunction(outer),
  );
  return !!ownerOf(fn) && ownerOf(fn) === ownerOf(method);
}
