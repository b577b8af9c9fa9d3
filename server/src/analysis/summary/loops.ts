import { ts } from 'ts-morph';
import { isNowName } from '../../knowledge/names';
import { bindPattern } from './assignments';
import type { Builder, Slot } from './builder';
import { expression, propertyName } from './expressions';
import { involves } from './names';
import { noteUse } from './replies';
import { declareVariables, initialise, statement } from './statements';
import type { Expr } from './types';

const K = ts.SyntaxKind;

export function loop(b: Builder, node: ts.IterationStatement): void {
  const counter = ts.isForStatement(node) ? countedLoop(b, node) : undefined;
  const isCounted = !!counter;
  const over = ts.isForOfStatement(node) || ts.isForInStatement(node) ? eachLoop(b, node) : counter;

  // A variable that the loop assigns has, at its head, the value from before or from the last round.
  const carried = [...assignedIn(b, isCounted ? node.statement : node)].map((slot) => {
    const head = { values: [b.versionOf(slot)] };
    b.advance(slot, head);
    return { slot, head };
  });
  const { loop: parent, guard } = b;
  const openEnded =
    ts.isWhileStatement(node) ||
    ts.isDoStatement(node) ||
    (ts.isForStatement(node) && !node.condition);
  const start = b.start(node);
  b.loop = {
    module: b.module,
    start,
    end: node.statement.pos,
    openEnded,
    sleeps: false,
    over,
    parent,
  };
  if (ts.isWhileStatement(node)) noteCondition(b, node.expression);
  if (ts.isForStatement(node) && !isCounted && node.condition) expression(b, node.condition);
  statement(b, node.statement);
  if (ts.isDoStatement(node)) noteCondition(b, node.expression);
  if (ts.isForStatement(node) && !isCounted && node.incrementor) expression(b, node.incrementor);
  b.loop = parent;
  b.guard = guard;
  for (const { slot, head } of carried) {
    head.values.push(b.versionOf(slot));
    b.advance(slot, head);
  }
}

function noteCondition(b: Builder, condition: ts.Expression): void {
  const isClock = (part: Expr): boolean => part.kind === 'call' && isNowName(part.name);
  b.loop!.hasDeadline = involves(expression(b, condition), isClock);
}

/** `if (done >= limit) break` leaves the rest of the loop's list unused. */
export function noteBreak({ loop, guard }: Builder): void {
  if (!loop?.over || !guard?.holds || guard.isAfterExit) return;
  const isLimit = (part: Expr): boolean => part.kind === 'binary' && /^>=?$/.test(part.operator);
  if (involves(guard.test, isLimit) && !involves(guard.test, ({ kind }) => kind === 'element'))
    noteUse(loop.over, 'sliced');
}

function eachLoop(b: Builder, node: ts.ForOfStatement | ts.ForInStatement): Expr {
  const list = expression(b, node.expression);
  if (!ts.isVariableDeclarationList(node.initializer) || !node.initializer.declarations[0])
    return list;
  const { name } = node.initializer.declarations[0];
  declareVariables(b, node.initializer);
  const value: Expr = ts.isForOfStatement(node)
    ? { kind: 'element', of: list, name: propertyName(name) }
    : { kind: 'unary', operator: 'keyof', operand: list };
  bindPattern(b, name, value);
  return list;
}

/** Reads the head of a `for`. In `for (let i = 0; i < n; i++)`, `i` is a counter that takes n values. */
function countedLoop(b: Builder, node: ts.ForStatement): Expr | undefined {
  const { initializer, condition, incrementor } = node;
  if (!initializer) return undefined;
  if (!ts.isVariableDeclarationList(initializer)) return void expression(b, initializer);
  declareVariables(b, initializer);
  initialise(b, initializer);
  const [first] = initializer.declarations;
  if (
    !first?.initializer ||
    !ts.isNumericLiteral(first.initializer) ||
    !ts.isIdentifier(first.name)
  )
    return undefined;
  if (!condition || !ts.isBinaryExpression(condition) || !incrementor || !stepsByOne(incrementor))
    return undefined;
  const { kind } = condition.operatorToken;
  if (kind !== K.LessThanToken && kind !== K.LessThanEqualsToken) return undefined;
  const range = {
    first: Number(first.initializer.text),
    isInclusive: kind === K.LessThanEqualsToken,
  };
  const at = { module: b.module, start: b.start(condition), end: condition.end };
  const slot = b.lookUp(first.name.text)!;
  slot.variable.values.length = 0;
  const counter: Expr = {
    kind: 'counter',
    name: first.name.text,
    limit: expression(b, condition.right),
    ...range,
    at,
  };
  b.assign(slot, counter);
  return counter;
}

function stepsByOne(node: ts.Expression): boolean {
  if (ts.isPostfixUnaryExpression(node) || ts.isPrefixUnaryExpression(node))
    return node.operator === K.PlusPlusToken;
  return (
    ts.isBinaryExpression(node) &&
    node.operatorToken.kind === K.PlusEqualsToken &&
    (node.right as ts.NumericLiteral).text === '1'
  );
}

function assignedIn(b: Builder, root: ts.Node): Set<Slot> {
  const slots = new Set<Slot>();
  const note = (target: ts.Node): void => {
    if (ts.isArrayLiteralExpression(target)) return target.elements.forEach(note);
    const slot = ts.isIdentifier(target) ? b.lookUp(target.text) : undefined;
    if (slot?.current && slot.variable.owner === b.fn) slots.add(slot);
  };
  const visit = (node: ts.Node): void => {
    if (ts.isBinaryExpression(node)) {
      if (
        node.operatorToken.kind >= K.FirstAssignment &&
        node.operatorToken.kind <= K.LastAssignment
      )
        note(node.left);
    } else if (ts.isPostfixUnaryExpression(node) || ts.isPrefixUnaryExpression(node)) {
      if (node.operator === K.PlusPlusToken || node.operator === K.MinusMinusToken)
        note(node.operand);
    }
    ts.forEachChild(node, visit);
  };
  visit(root);
  return slots;
}
