import { ts } from 'ts-morph';
import { isHashFunctionName, isLabelName } from '../../knowledge/names';
import type { ShardIndex } from '../../model/call';
import { holesOf } from '../../model/key-pattern';
import { cite, contains, type Location } from '../../model/location';
import { declarationOf } from '../editing/bindings';
import type { Draft } from '../editing/draft';
import { functionOf, hasEffect, holderOf, isCallOf, referencesTo } from '../editing/scope';
import {
  citeNode,
  find,
  nodeSpanning,
  startWithComments,
  statementOf,
  unwrapped,
  wrapped,
} from '../editing/source';
import { comment } from '../editing/style';
import { dropUnused } from '../editing/unused';
import { answers, type Fix, refuse } from '../fix';
import { requireOnlyKeys } from '../keys/routers';

const TITLES: Partial<Record<ShardIndex['flaw'], string>> = {
  'rounded-random':
    'Pick the shard with Math.floor (changes the stored layout: the extra last shard is no longer written)',
  signed:
    'Take a non-negative index (changes the stored layout: stored keys with a negative index move)',
  'abs-then-int32':
    'Take the floor-mod of the hash (changes the stored layout: about half of the stored keys move)',
  'abs-of-signed':
    'Take the floor-mod of the hash, as Java and Python do (changes the stored layout: about half of the stored keys move)',
};

export const floorMod: Fix<ShardIndex> = {
  id: 'floor-mod',
  grade: 'migration',
  applies: answers('shard-math'),
  subjects: ({ keyMap }, file) => keyMap.shardIndexes.filter(({ at }) => at.file === file),
  title: ({ flaw }) =>
    TITLES[flaw] ??
    'Pick the shard with a sound hash (changes the stored layout: stored keys move)',
  rewrite(index, draft) {
    const indexes = indexesOfSameKeys(index, draft);
    if (index.flaw !== 'rounded-random')
      requireOnlyKeys(
        draft.analysis,
        indexes,
        indexes.map(({ at }) => expressionAt(at, draft)),
      );
    const replaced = indexes.flatMap((other) => rewriteIndex(other, draft) ?? []);
    dropUnused(replaced, draft);
    const note =
      index.flaw === 'rounded-random'
        ? `TODO: Math.round also wrote to one shard past the last. Keep reading that shard, or merge it into another.
This is safe in a rolling deploy, and to revert. Check other services that use these keys.`
        : `TODO: this now picks other shards than before, so a rolling deploy suits a cache only.
To keep the data: stop the writers, copy each entry to its new shard, then deploy.
The way back is the same in reverse. Other services that use these keys need the same formula.`;
    draft.insertAbove(statementOf(expressionAt(index.at, draft)), comment(note));
  },
  example: {
    helper: { name: 'shard-index', imports: ['shardIndex'], forAnyClient: true },
    code: () => `const shard = shardIndex('the name to route', 16);`,
  },
};

/** Readers and writers must change together. */
function indexesOfSameKeys(index: ShardIndex, draft: Draft): ShardIndex[] {
  const { keyMap } = draft.analysis;
  if (index.flaw === 'rounded-random') return [index];
  const indexes = new Set([index]);
  for (const { keys } of indexes) {
    for (const other of keyMap.shardIndexes)
      if (other.keys.some((key) => keys.includes(key))) indexes.add(other);
  }
  const all = [...indexes];
  const different = all.find(({ flaw }) => flaw !== index.flaw);
  if (different) refuse(`The same keys are sharded by another formula at ${cite(different.at)}.`);

  const isRewritten = (at: Location): boolean =>
    all.some(
      (other) =>
        contains(other.at, at.file, at.start) || contains(at, other.at.file, other.at.start),
    );
  for (const { call, key } of keyMap.entries
    // With one shard, the key may have no number at all.
    .filter(({ pattern }) => holesOf(pattern).length > 0)
    .filter(({ pattern }) => all.some(({ keys }) => keys.includes(pattern.glob)))
    .flatMap(({ uses }) => uses)) {
    const choices = holesOf(key.pattern).flatMap(({ shard }) => shard ?? []);
    const follows = choices.some(({ pick, at }) => pick !== 'hash' || (at && isRewritten(at)));
    if (!follows)
      refuse(
        `The ${call.command} at ${cite(call.at)} may pick its shard of \`${key.pattern.glob}\` in another way.`,
      );
  }
  return all;
}

function expressionAt(at: Location, draft: Draft): ts.Expression {
  const node = nodeSpanning(draft.source(at.file), at);
  return node && ts.isExpression(node)
    ? unwrapped(node)
    : refuse(`The expression at ${cite(at)} has changed.`);
}

/** Gives the hash function's name where a call of it was replaced. */
function rewriteIndex({ at, flaw, hashStep }: ShardIndex, draft: Draft): ts.Identifier | undefined {
  const node = expressionAt(at, draft);
  if (flaw === 'rounded-random') {
    const round =
      find(node, (part) => part.getText() === 'Math.round')[0] ??
      refuse('It does not call `Math.round` here.');
    return void draft.replace(round, 'Math.floor');
  }
  if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== ts.SyntaxKind.PercentToken)
    refuse('It is not of the form `hash % count`.');
  const hash = withoutAbs(node.left);
  const count = node.right.getText();

  const isSound = flaw === 'signed' || flaw === 'abs-of-signed' || flaw === 'abs-then-int32';
  const step = hashStep && expressionAt(hashStep, draft);
  // A hash that is computed in this very function can be mended in place; a shared one may route
  // other keys too.
  const isInline = step && functionOf(step) === functionOf(node);
  if (isSound || isInline) {
    if (find(node.right, hasEffect).length > 0)
      refuse(`\`${count}\` would be evaluated three times. Put it in a constant first.`);
    if (flaw.startsWith('abs-') && hash === unwrapped(node.left)) dropDistantAbs(node, draft);
    if (isInline) draft.wrap(assignedValue(step), '(', ') | 0');
    const dividend = ts.isLeftHandSideExpression(hash) ? hash.getText() : `(${hash.getText()})`;
    return void draft.replace(node, `((${dividend} % ${count}) + ${count}) % ${count}`);
  }

  const hashCall = ts.isIdentifier(hash) ? (takeDefinition(hash, draft) ?? hash) : hash;
  // Any value makes a sound name, except one that has overflowed.
  const input =
    inputOf(hashCall) ??
    (flaw === 'runaway-hash'
      ? refuse(`It is not clear what \`${hash.getText()}\` is a hash of.`)
      : hashCall);
  const shardIndex = draft.use(node.getSourceFile(), { name: 'shard-index' }, 'shardIndex');
  draft.replace(node, `${shardIndex}(${input.getText()}, ${unwrapped(node.right).getText()})`);
  return input !== hashCall && ts.isCallExpression(hashCall) && ts.isIdentifier(hashCall.expression)
    ? hashCall.expression
    : undefined;
}

/** The hash must get its sign back where it loses it: in a constant, or a function, of its own. */
function dropDistantAbs(index: ts.BinaryExpression, draft: Draft): void {
  if (isCallOf(wrapped(index).parent, /^Math\.abs$/)) return;
  const hash = unwrapped(index.left);
  const use = ts.isCallExpression(hash) ? hash.expression : hash;
  const declaration = ts.isIdentifier(use) ? declarationOf(use) : undefined;
  const { name } = (declaration ?? {}) as { name?: ts.Identifier };
  const isOwn = name && ts.isIdentifier(name) && referencesTo(name)?.length === 1;
  const calls = isOwn
    ? find(declaration!, ts.isCallExpression).filter(
        (call) => isCallOf(call, /^Math\.abs$/) && holderOf(call) === name,
      )
    : [];
  if (calls.length === 0)
    refuse(
      `\`${hash.getText()}\` loses its sign in code that others may use. Take \`Math.abs\` out by hand.`,
    );
  for (const call of calls) draft.replace(call, call.arguments[0].getText());
}

/** Removes a `const h = hash(name)` that stands just above its only use, and gives the call. */
function takeDefinition(use: ts.Identifier, draft: Draft): ts.Expression | undefined {
  const statement = statementOf(use);
  const { statements } = statement.parent as ts.Block;
  const above = statements[statements.indexOf(statement as ts.Statement) - 1];
  if (!above || !ts.isVariableStatement(above) || above.declarationList.declarations.length > 1)
    return undefined;
  const [{ name, initializer }] = above.declarationList.declarations;
  if (
    !ts.isIdentifier(name) ||
    name.text !== use.text ||
    referencesTo(name)?.length !== 1 ||
    !initializer
  )
    return undefined;
  const input = inputOf(unwrapped(initializer));
  if (!input || find(input, hasEffect).length > 0 || functionOf(use) !== functionOf(above))
    return undefined;
  draft.replaceRange(use.getSourceFile(), above.getStart(), startWithComments(statement), '');
  return unwrapped(initializer);
}

function withoutAbs(expression: ts.Expression): ts.Expression {
  const node = unwrapped(expression);
  if (isCallOf(node, /^Math\.abs$/)) return unwrapped(node.arguments[0]);
  const isTruncatedAbs =
    ts.isBinaryExpression(node) &&
    /\|\s*0$/.test(node.getText()) &&
    isCallOf(unwrapped(node.left), /^Math\.abs$/);
  return isTruncatedAbs ? withoutAbs(node.left) : node;
}

/** The right side of the `h = ...` that holds a step of the hash. */
function assignedValue(step: ts.Expression): ts.Expression {
  const statement = ts.findAncestor(step, ts.isStatement)!;
  const assignment = ts.isExpressionStatement(statement) ? statement.expression : undefined;
  const isPlain =
    assignment &&
    ts.isBinaryExpression(assignment) &&
    assignment.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  return isPlain
    ? assignment.right
    : refuse(`The step at ${citeNode(step)} is not a plain assignment. Add \`| 0\` to it by hand.`);
}

/**
 * The name behind `hash(name)`, `Number(name)` or `parseInt(name, 10)`. An offset, a callback or an
 * object is no such name.
 */
function inputOf(hash: ts.Expression): ts.Expression | undefined {
  if (
    !ts.isCallExpression(hash) ||
    !isHashFunctionName(hash.expression.getText().split('.').at(-1)!)
  )
    return undefined;
  const [input, ...rest] = hash.arguments;
  if (!input || (rest.length > 0 && !hash.expression.getText().endsWith('parseInt')))
    return undefined;
  const isText = ({ name, type }: ts.ParameterDeclaration): boolean =>
    name.getText() === input.getText() && type?.getText() === 'string';
  const isName =
    (ts.isIdentifier(input) || ts.isPropertyAccessExpression(input)) &&
    isLabelName(input.getText());
  return isName ||
    ts.isTemplateExpression(input) ||
    find(functionOf(hash), ts.isParameter).some(isText)
    ? input
    : undefined;
}
