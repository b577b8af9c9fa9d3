// A project that wraps SET mostly has a way to pass a TTL: one more argument, or a twin such as `setEx`.
import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import type { Call } from '../../model/call';
import { attempt } from '../fix';
import { isStringWrite } from '../keys/facts';
import { declarationOf, named, usesOf } from './bindings';
import { definitionOf } from './client-type';
import type { Draft } from './draft';
import { functionOf, nameOfFunction } from './scope';
import { spotOf, type Spot } from './site';
import { constantOf, find } from './source';
import { extendAssertions, testsOf } from './test-suite';

/** The TTL that a command is given, if that is in seconds. */
export function secondsIn(draft: Draft, call: Call): ts.Expression | undefined {
  const spot = attempt(() => spotOf(draft, call));
  if ('refusal' in spot) return undefined;
  if (call.command === 'EXPIRE' || call.command === 'SETEX') return spot.args[1];
  const options = call.command === 'SET' ? spot.args.slice(2) : [];
  const word = options.findIndex((option) => constantOf(option)?.toUpperCase() === 'EX');
  if (word >= 0) return options[word + 1];
  return options
    .flatMap((option) => find(option, ts.isPropertyAssignment))
    .find(({ name }) => name.getText().toUpperCase() === 'EX')?.initializer;
}

/** The edit that makes a call of the project's own setter pass a TTL, if it has a way to. */
export function ownWayToExpire(draft: Draft, owner: Call): ((seconds: string) => void) | undefined {
  const { analysis } = draft;
  if (owner.form !== 'wrapper') return undefined;
  const spot = spotOf(draft, owner);
  const plain = spotOf(draft, senderOf(analysis.keyMap, owner));
  const setter = functionOf(plain.node);
  if (definitionOf(analysis, spot.node.expression) !== setter || spot.args.some(ts.isSpreadElement))
    return undefined;
  for (const call of analysis.keyMap.callsIn(plain.call.at.file)) {
    const seconds = call.form === 'method' && isStringWrite(call) && secondsIn(draft, call);
    const parameter = seconds && ts.isIdentifier(seconds) && declarationOf(seconds);
    if (!parameter || !ts.isParameter(parameter)) continue;
    const position = parameter.parent.parameters.indexOf(parameter);
    const pass = (text: string): void =>
      draft.insert(spot.source, spot.args[position - 1].end, `, ${text}`);
    if (position === 0 || position > spot.args.length) continue;
    if (parameter.parent === setter && position === spot.args.length)
      return (text) => (pass(text), extendAssertions(spot, () => 'expect.any(Number)'));
    const callee = spot.node.expression;
    if (!ts.isPropertyAccessExpression(callee) || !isTwin(plain, spotOf(draft, call), parameter))
      continue;
    // A test's stub of the setter would lack the twin.
    if (testsOf(spot).some((test) => named(test, callee.name.text).length > 0)) continue;
    return (text) => (
      pass(text),
      draft.replace(callee.name, nameOfFunction(parameter.parent)!.getText())
    );
  }
  return undefined;
}

/** Whether two functions of one object store the same thing, but for one parameter with the TTL. */
function isTwin(plain: Spot, expiring: Spot, seconds: ts.ParameterDeclaration): boolean {
  const [own, other] = [plain, expiring].map(({ call, node, args }) => {
    const fn = functionOf(node) as ts.FunctionLikeDeclaration;
    const parameters = fn.parameters.filter((one) => one !== seconds).map(({ name }) => name);
    const value = args[call.command === 'SETEX' ? 2 : 1];
    const receiver = ts.forEachChild(node.expression, (child) => child)!;
    const rest = fn.body!.getText().replace(node.getText(), '');
    const parts = [...parameters, receiver, args[0], value].map((part) => part?.getText());
    return { holder: holderOfMember(fn), shape: [...parts, rest].join() };
  });
  return !!own.holder && own.holder === other.holder && own.shape === other.shape;
}

/** The class or the object literal through which a function is called. */
function holderOfMember(fn: ts.FunctionLikeDeclaration): ts.Node | undefined {
  const name = nameOfFunction(fn);
  const hidden = ts.ModifierFlags.NonPublicAccessibilityModifier | ts.ModifierFlags.Static;
  if (!name || !ts.isIdentifier(name) || ts.getCombinedModifierFlags(fn) & hidden) return undefined;
  const { parent } = name;
  if (ts.isClassElement(parent) || ts.isObjectLiteralElement(parent)) return parent.parent;
  if (!ts.isVariableDeclaration(parent) && !ts.isFunctionDeclaration(parent)) return undefined;
  return usesOf(name).find((use) => ts.isShorthandPropertyAssignment(use.parent))?.parent.parent;
}
