import { commandOfMethod } from '../../knowledge/clients';
import {
  isFrameworkParameterName,
  isIdName,
  isSetUpFunctionName,
  isSetUpParameterName,
} from '../../knowledge/names';
import { isMaking } from '../libraries/sites';
import { question } from '../question';
import { callersOf, invocationsOfCallback } from '../search/callers';
import type { Parameter } from '../summary/types';
import { frameAround, type Evaluator } from './evaluator';
import { itemsOfArguments } from './lists';
import { castValue, isShape, valueOfType } from './types';
import {
  constant,
  CYCLE,
  deferred,
  isBlank,
  isString,
  union,
  unknown,
  UNKNOWN_VALUE,
  type Argument,
  type Frame,
  type Value,
} from './values';

/**
 * Enough callers to learn what a parameter is. One with more than these takes all sorts of values.
 */
const MAX_CALLERS = 24;

export function parameterValue(
  ev: Evaluator,
  parameter: Parameter,
  frame: Frame | undefined,
): Value {
  const scope = frameAround(parameter.fn, frame);
  const own = scope?.fn === parameter.fn ? scope : undefined;
  if (own?.args) {
    const value = argumentFor(ev, own.args, parameter);
    return parameter.type ? castValue(ev, value, parameter.type, scope) : value;
  }
  if (parameter.supplied) return ev.evaluate(parameter.supplied, scope);
  if (own?.isOpen) return openValue(ev, parameter);
  return inAnyRun(ev, parameter);
}

const inAnyRun = question({ kind: 'hop', fallback: CYCLE, answer: fromCallers });

function argumentFor(ev: Evaluator, args: Argument[], { index, rest }: Parameter): Value {
  const hasSpread = args.some(
    (argument, at) => at <= index && 'expr' in argument && argument.expr.kind === 'spread',
  );
  if (!rest && !hasSpread) return ev.argument(args[index]);
  const items = itemsOfArguments(ev, args);
  const firstMany = items.findIndex((item) => item.many);
  const from = firstMany < 0 ? index : Math.min(index, firstMany);
  // Other empty lists may be filled unseen, so only this one has a length.
  const length = items.length <= from ? constant(0) : undefined;
  if (rest) return [{ kind: 'list', items: items.slice(from), length }];
  if (from < index || firstMany === index)
    return union(items.slice(from).map((item) => item.value));
  return items[index]?.value ?? constant(undefined);
}

function openValue(ev: Evaluator, { name, type, rest, fn, index }: Parameter): Value {
  const typed = type ? valueOfType(ev, type, undefined) : UNKNOWN_VALUE;
  if (typed.some((atom) => atom.kind === 'client' || atom.kind === 'instance')) return typed;
  ev.scratch.readOpen = true;
  const isList = rest || typed.every((atom) => atom.kind === 'list');
  const identity = `${fn.module.file}:${fn.start}.${index}`;
  return unknown(name, {
    isOpen: true,
    identity,
    source: isList ? 'parameter' : undefined,
    declared: isBlank(typed) ? undefined : typed,
  });
}

/**
 * Most parameters carry data, and searching for the callers of each would parse the whole
 * workspace.
 */
function isWorthAsking({ fn, name }: Parameter): boolean {
  if (isIdName(name) || isFrameworkParameterName(name)) return false;
  return (
    fn.memberOf?.init === fn ||
    isSetUpFunctionName(fn.name ?? 'default') ||
    isSetUpParameterName(name)
  );
}

/** What any caller passes. A type that says enough spares the search. */
function fromCallers(ev: Evaluator, parameter: Parameter): Value {
  const { type, decorators = [] } = parameter;
  const injected = ev.evaluateAll(decorators.filter(isMaking), undefined);
  if (injected.length > 0) return injected;
  const typed = type ? valueOfType(ev, type, undefined) : UNKNOWN_VALUE;
  const isSettled =
    !isBlank(typed) && !typed.some((atom) => isShape(atom) || atom.kind === 'closure');
  if (isSettled) return typed;
  const isLikeClient = typed.some(
    (atom) =>
      isShape(atom) &&
      [...atom.node.properties].some(
        ([name, value]) => value.kind === 'function' && commandOfMethod(name),
      ),
  );
  return isLikeClient || isWorthAsking(parameter)
    ? passedFor(ev, parameter)
    : deferred(typed, () => whenNeeded(ev, parameter));
}

const whenNeeded = question({ kind: 'hop', fallback: CYCLE, answer: passedFor });

function passedFor(ev: Evaluator, parameter: Parameter): Value {
  const { fn, name, type } = parameter;
  const callers =
    fn.name === undefined
      ? invocationsOfCallback(ev, fn)
      : callersOf(ev, fn)
          .filter((caller) => !caller.isTest)
          .map(({ args }) => args);
  const passed = callers.slice(0, MAX_CALLERS).map((args) => argumentFor(ev, args, parameter));
  let value = union(
    callers.length === 0 || callers.length > MAX_CALLERS ? [...passed, UNKNOWN_VALUE] : passed,
  );
  // Callers that name their own instance each: the key as written here is worth listing too.
  if (value.filter(isString).length > 1 && !value.some((atom) => atom.kind === 'unknown'))
    value = [...value, ...unknown(name, { origin: 'general' })];
  return type ? castValue(ev, value, type, undefined) : value;
}
