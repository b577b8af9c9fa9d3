import { isBlank, CYCLE, union, type Atom, type Frame, type Item, type Value } from './values';
import { frameAround, type Evaluator } from './evaluator';
import { itemsOfExpressions } from './lists';
import { named } from './naming';
import { settleNumber } from './numbers';
import { withSource } from './text';
import { castValue } from './types';
import type { Reference, Variable, Version } from '../summary/types';

export function variableValue(ev: Evaluator, { variable, version }: Pick<Reference, 'variable' | 'version'>, frame: Frame | undefined): Value {
  if (!variable.owner && !version) return ev.ask(variable, '', 'look-up', CYCLE, () => compute(ev, variable, version, undefined));
  const scope = frameAround(variable.owner, frame);
  return ev.once(scope, version ?? variable, () => compute(ev, variable, version, scope));
}

function compute(ev: Evaluator, variable: Variable, version: Version | undefined, frame: Frame | undefined): Value {
  const assigned = version ? (variable.assignedInside ? [...version.values, ...variable.assignedInside] : version.values) : variable.values;
  let value = ev.evaluateAll(assigned, frame);
  // A name may stand for both a type and a value.
  if (value.length > 1 && value.some((atom) => atom.kind !== 'type')) value = value.filter((atom) => atom.kind !== 'type');
  value = settleNumber(value, assigned.length > 1);
  if (variable.pushes) value = withPushes(ev, value, variable, frame);
  if (variable.type) value = castValue(ev, value, variable.type, frame);
  if (value.length === 0 || (isBlank(value) && !variable.owner)) value = union([value, [{ kind: 'unknown', name: '' }]]);
  return withSource(named(value, variable.name, `${variable.module.file}:${variable.start}`, !!frame?.args), variable);
}

function withPushes(ev: Evaluator, value: Value, variable: Variable, frame: Frame | undefined): Value {
  if (!value.some((atom) => atom.kind === 'list')) return value;
  const pushed = variable.pushes!.flatMap(({ items, guard, repeated }): Item[] => {
    if (ev.isRuledOut(guard, frame)) return [];
    return itemsOfExpressions(ev, items, frame).map((item) => (repeated ? { value: item.value, many: { source: 'unknown', name: variable.name } } : item));
  });
  return value.map((atom): Atom => {
    if (atom.kind !== 'list' || atom.hasPushes === variable) return atom;
    return { kind: 'list', items: [...atom.items, ...pushed], hasPushes: variable };
  });
}
