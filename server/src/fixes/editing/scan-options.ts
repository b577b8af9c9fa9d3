// The MATCH and COUNT of a SCAN, which clients take as words in a row or as an object.
import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import type { Call } from '../../model/call';
import { refuse } from '../fix';
import { declarationOf } from './bindings';
import type { Draft } from './draft';
import { addProperties } from './properties';
import { functionOf, holds, referencesTo } from './scope';
import { methodSite, type Site, spotOf } from './site';
import { citeNode, constantOf, find, lineEnd, unwrapped, wrapped } from './source';
import { quoted } from './style';
import { testsOf } from './test-suite';

type Option = 'MATCH' | 'COUNT';

/** The word or the property's name that makes an expression the value of an option. */
function labelOf(value: ts.Expression): string | undefined {
  const node = wrapped(value);
  const { parent } = node;
  if (ts.isShorthandPropertyAssignment(parent)) return parent.name.text;
  if (ts.isPropertyAssignment(parent))
    return parent.initializer === node ? (parent.name as ts.Identifier).text : undefined;
  const row = ts.isCallExpression(parent) ? parent.arguments : undefined;
  return constantOf(row?.[row.indexOf(node) - 1]);
}

function isValueOf(option: Option, value: ts.Expression): boolean {
  return labelOf(value)?.toUpperCase() === option;
}

export function optionOf(scan: ts.CallExpression, option: Option): ts.Expression | undefined {
  return scan.arguments
    .flatMap((argument) => find(argument, ts.isExpression))
    .find((value) => isValueOf(option, value));
}

/** Gives a SCAN another COUNT, where that is written: in the call, a constant, or a default. */
export function setCount(draft: Draft, owner: Call, count: number): void {
  const site = methodSite(draft, senderOf(draft.analysis.keyMap, owner));
  if (count > (owner.count ?? 0)) requireWalksToEnd(site);
  const value = optionOf(site.node, 'COUNT');
  if (!value) return addCount(site, count);
  const literal = initialValueOf(unwrapped(value)) ?? unwrapped(value);
  const old = ts.isLiteralExpression(literal) ? Number(literal.text) : NaN;
  const isOld = (node: ts.Node): boolean =>
    ts.isLiteralExpression(node) && Number(node.text) === old;
  const isPassed =
    owner !== site.call &&
    !holds(site.node, literal) &&
    spotOf(draft, owner).args.some((argument) => find(argument, isOld).length > 0);
  if (isPassed || !(owner.count ? old === owner.count : old < count))
    refuse('Its COUNT is a setting, an argument, or a number that other code uses too.');

  const expected = [site, spotOf(draft, owner)]
    .flatMap(testsOf)
    .flatMap((test) => find(test, ts.isLiteralExpression))
    .filter((node) => isOld(node) && isValueOf('COUNT', node));
  for (const node of [literal, ...expected])
    if (draft.isFirst(`count ${node.getSourceFile().fileName} ${node.pos}`))
      renumber(draft, node, count);
}

/** A comment that ends the line may repeat the number. */
function renumber(draft: Draft, literal: ts.Node, count: number): void {
  const source = literal.getSourceFile();
  const [old] = /[\d_e]+/.exec(literal.getText())!;
  draft.replace(literal, literal.getText().replace(old, String(count)));
  const rest = source.text.slice(literal.end, lineEnd(source.text, literal.end));
  const [before] = new RegExp(`^[^'"\`]*//.*?\\b(?=${old}\\b)`).exec(rest) ?? [];
  if (!before) return;
  const start = literal.end + before.length;
  draft.replaceRange(source, start, start + old.length, String(count));
}

/** What a constant or a parameter starts as, if it serves as nothing but a COUNT. */
function initialValueOf(name: ts.Expression): ts.Expression | undefined {
  const declaration = ts.isIdentifier(name) && declarationOf(name);
  const { name: declared, initializer } = (declaration || {}) as Partial<ts.VariableDeclaration>;
  const uses = declared && ts.isIdentifier(declared) ? referencesTo(declared) : undefined;
  return initializer && uses?.every((use) => isValueOf('COUNT', use)) ? initializer : undefined;
}

function addCount(site: Site, count: number): void {
  const { draft, source, style, node, args } = site;
  const match = optionOf(node, 'MATCH');
  const isHidden = (part: ts.Node): boolean =>
    ts.isSpreadElement(part) || ts.isSpreadAssignment(part);
  if (!match || args.some((argument) => find(argument, isHidden).length > 0))
    refuse('Its options are not written in the call.');
  const pinned = testsOf(site)
    .flatMap((test) => find(test, ts.isExpression))
    .find((value) => isValueOf('MATCH', value));
  if (pinned) refuse(`The test at ${citeNode(pinned)} may expect its options as they are.`);
  if (!draft.isFirst(`count ${source.fileName} ${node.pos}`)) return;
  const word = labelOf(match) === 'MATCH' ? 'COUNT' : 'count';
  if (match.parent === node) draft.insert(source, match.end, `, ${quoted(word, style)}, ${count}`);
  else addProperties(draft, match.parent.parent as ts.Expression, [`${word}: ${count}`]);
}

/** A loop that stops once it has enough would find more in longer pages. */
function requireWalksToEnd({ node }: Site): void {
  const fn = functionOf(node);
  const loop = ts.findAncestor(
    node,
    (outer) => outer === fn || ts.isIterationStatement(outer, false),
  )!;
  const exits = (branch: ts.Node): boolean =>
    find(branch, (inner) => ts.isBreakStatement(inner) || ts.isReturnStatement(inner)).length > 0;
  const limit = find(loop, () => true)
    .flatMap((part) =>
      ts.isDoStatement(part) || ts.isWhileStatement(part) || (ts.isIfStatement(part) && exits(part))
        ? find(part.expression, ts.isBinaryExpression)
        : [],
    )
    .find(
      ({ operatorToken, right }) =>
        /^[<>]=?$/.test(operatorToken.getText()) && constantOf(right) !== '0',
    );
  if (limit)
    refuse(`It stops at a limit (${citeNode(limit)}), which longer pages would overshoot.`);
}
