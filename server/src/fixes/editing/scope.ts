// Questions about names and evaluation order, answered within one file and erring on the side of "no".
import { ts } from 'ts-morph';
import { holesOf } from '../../model/key-pattern';
import { refuse } from '../fix';
import { type Site, theCall } from './site';
import { find, isTypeScript, statementOf, unwrapped, wrapped } from './source';

/** The function that holds a node, or else its file. */
export function functionOf(node: ts.Node): ts.Node {
  return ts.findAncestor(node.parent, ts.isFunctionLike) ?? node.getSourceFile();
}

function named(root: ts.Node, name: string): ts.Identifier[] {
  return find(root, (node): node is ts.Identifier => ts.isIdentifier(node) && node.text === name);
}

function isDeclared({ parent }: ts.Identifier, name: ts.Identifier): boolean {
  const declares =
    ts.isVariableDeclaration(parent) || ts.isParameter(parent) || ts.isBindingElement(parent) || ts.isFunctionDeclaration(parent);
  return declares && parent.name === name;
}

function isPropertyName(node: ts.Identifier): boolean {
  const { name, propertyName } = node.parent as { name?: ts.Node; propertyName?: ts.Node };
  const isVariable = ts.isShorthandPropertyAssignment(node.parent) || ts.isExportSpecifier(node.parent) || isDeclared(node, node);
  return !isVariable && (name === node || propertyName === node);
}

/** The uses of a local variable. Undefined if it is exported, or if an inner scope declares the name again. */
export function referencesTo(name: ts.Identifier): ts.Identifier[] | undefined {
  const declaration = name.parent as ts.Declaration;
  if (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) return undefined;
  const scope =
    ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.BlockScoped ? statementOf(declaration).parent : functionOf(declaration);
  const others = named(scope, name.text).filter((other) => other !== name && !isPropertyName(other));
  return others.some((other) => isDeclared(other, other)) ? undefined : others;
}

export function isAssigned(target: ts.Expression): boolean {
  const node = wrapped(target);
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && isAssignment(parent);
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) return isStep(parent);
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  const pattern = ts.isArrayLiteralExpression(parent) ? parent : ts.isObjectLiteralElement(parent) ? parent.parent : undefined;
  return pattern ? isAssigned(pattern as ts.Expression) : ts.isDeleteExpression(parent);
}

function isAssignment({ operatorToken: { kind } }: ts.BinaryExpression): boolean {
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

function isStep({ operator }: ts.PrefixUnaryExpression | ts.PostfixUnaryExpression): boolean {
  return operator === ts.SyntaxKind.PlusPlusToken || operator === ts.SyntaxKind.MinusMinusToken;
}

export function hasEffect(node: ts.Node): boolean {
  if (ts.isBinaryExpression(node)) return isAssignment(node);
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) return isStep(node);
  return ts.isCallLikeExpression(node) || ts.isAwaitExpression(node) || ts.isYieldExpression(node);
}

/** Whether a name already has, at `place`, the value that it has at `use`: it is declared once, before, and never assigned. */
export function isSettledAt(use: ts.Identifier, place: ts.Node): boolean {
  const scope = ts.findAncestor(use, (node) => {
    return (ts.isFunctionLike(node) || ts.isSourceFile(node)) && named(node, use.text).some((other) => isDeclared(other, other));
  });
  const all = named(scope ?? use.getSourceFile(), use.text).filter((other) => !isPropertyName(other));
  const declarations = all.filter((other) => isDeclared(other, other));
  return declarations.length <= 1 && declarations.every(({ end }) => end <= place.pos) && !all.some(isAssigned);
}

/**
 * Text that gives the value of a part of the call once more, later or in a callback.
 * Where repeating the expression would not do, it is first moved to a constant.
 */
export function repeatable(site: Site, expression: ts.Expression, name: string): string {
  if (isSteady(site, expression)) return expression.getText();
  const { draft, source, style } = site;
  const statement = statementOf(site.node);
  if (!runsFirst(site.node, statement)) {
    refuse(`${theCall(site.call)} would have to evaluate \`${expression.getText()}\` twice. Put that in a constant first.`);
  }
  const local = draft.freeName(source, name);
  draft.insertAbove(statement, `const ${local} = ${expression.getText()}${style.semicolon}`);
  draft.replace(expression, local);
  return local;
}

function isSteady(site: Site, expression: ts.Expression): boolean {
  const holes = site.call.keys.flatMap(({ pattern }) => holesOf(pattern));
  const known = site.call.keys.length > 0 && site.call.keys.every(({ pattern }) => pattern.glob !== '*');
  const isPlainKey = expression === site.args[0] && known && holes.every(({ kind }) => kind === 'entity' || kind === 'setting');
  const scope = functionOf(site.node);
  return find(expression, () => true).every((node) => {
    if (hasEffect(node))
      return isPlainKey && ts.isCallExpression(node) && !/date|now|random|uuid|nanoid/i.test(node.expression.getText());
    const isPath =
      ts.isPropertyAccessExpression(node) ||
      ts.isElementAccessExpression(node) ||
      (ts.isIdentifier(node) && !isPropertyName(node));
    if (!isPath) return true;
    const others = find(
      scope,
      (other) => other !== node && other.kind === node.kind && other.getText() === node.getText(),
    ) as ts.Expression[];
    if (others.some(isAssigned)) return false;
    // A callback does not see what a condition has shown about a property or a variable that can change.
    const mayLoseType = isTypeScript(site.source) && !(ts.isIdentifier(node) && !named(site.source, node.text).some(isAssigned));
    return !mayLoseType || !others.some((other) => other.end <= site.node.getStart() && isTested(other));
  });
}

function isTested(path: ts.Expression): boolean {
  const { parent } = wrapped(path);
  if (ts.isPropertyAccessExpression(parent))
    return !!parent.questionDotToken || (!ts.isCallExpression(parent.parent) && isTested(parent));
  if (ts.isCallExpression(parent)) return /assert|invariant|\bis[A-Z]/.test(parent.expression.getText());
  return !ts.isTemplateSpan(parent) && !ts.isObjectLiteralElement(parent);
}

/** Whether the statement always evaluates the call, once, before anything else that has an effect. */
function runsFirst(call: ts.CallExpression, statement: ts.Node): boolean {
  for (let node: ts.Node = call; node !== statement; node = node.parent) {
    const { parent } = node;
    const isFirstPart = ts.forEachChild(parent, (child) => child) === node;
    const isConditional = ts.isConditionalExpression(parent) || ts.isIfStatement(parent) || ts.isBinaryExpression(parent);
    if (isConditional && !isFirstPart) return false;
    if (ts.isFunctionLike(parent) || ts.isClassElement(parent) || ts.isIterationStatement(parent, false)) return false;
    if (ts.isVariableDeclarationList(parent) && !isFirstPart) return false;
  }
  return find(statement, hasEffect).every((effect) => effect.end > call.getStart());
}

/** `await call`, with its parentheses. Undefined if the call is not awaited on the spot. */
export function awaited(call: ts.CallExpression): ts.Expression | undefined {
  const { parent } = wrapped(call);
  return ts.isAwaitExpression(parent) ? wrapped(parent) : undefined;
}

export function isCallOf(node: ts.Node, callee: RegExp): node is ts.CallExpression {
  return ts.isCallExpression(node) && callee.test(unwrapped(node.expression).getText());
}
