// A project that wraps SET mostly has a way to pass a TTL: one more argument, or a twin such as `setEx`.
import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import type { Call } from '../../model/call';
import { attempt } from '../fix';
import { isStringWrite } from '../keys/facts';
import { declarationOf, usesOf } from './bindings';
import { definitionOf } from './client-type';
import type { Draft } from './draft';
import { functionOf, nameOfFunction } from './scope';
import { spotOf, type Spot } from './site';
import { constantOf, find } from './source';
import { stubOfWrapper } from './stubs';
import { extendAssertions } from './test-suite';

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
    if (!parameter || !ts.isParameter(parameter) || !takesAnyNumber(parameter)) continue;
    if (writeOf(plain) !== writeOf(spotOf(draft, call))) continue;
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
    if (stubOfWrapper(analysis, owner, callee.name.text)) continue;
    return (text) => (
      pass(text),
      draft.replace(callee.name, nameOfFunction(parameter.parent)!.getText())
    );
  }
  return undefined;
}

function takesAnyNumber({ type }: ts.ParameterDeclaration): boolean {
  return !type || /(?:^|\|)\s*(?:number|any)\s*(?:\||$)/.test(type.getText());
}

/** What a write stores, where, and under which conditions, such as NX. Its TTL is left out. */
function writeOf({ call, node, args }: Spot): string {
  const receiver = ts.forEachChild(node.expression, (child) => child);
  const value = args[call.command === 'SETEX' ? 2 : 1];
  const options = args.slice(call.command === 'SETEX' ? 3 : 2).map((option) => option.getText());
  const conditions = options
    .join()
    .toUpperCase()
    .match(/\b(?:NX|XX|GET|IF\w+)\b|\.\.\./g);
  return [...[receiver, args[0], value].map((part) => part?.getText()), conditions].join();
}

/** Whether two functions of one object are the same, but for their write and a parameter with the TTL. */
function isTwin(plain: Spot, expiring: Spot, seconds: ts.ParameterDeclaration): boolean {
  const [own, other] = [plain, expiring].map(({ node }) => {
    const fn = functionOf(node) as ts.FunctionLikeDeclaration;
    const head = [...(fn.typeParameters ?? []), ...fn.parameters.filter((one) => one !== seconds)];
    const rest = fn.body!.getText().replace(node.getText(), '');
    return {
      holder: holderOfMember(fn),
      shape: [...head.map((one) => one.getText()), rest].join(),
    };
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
