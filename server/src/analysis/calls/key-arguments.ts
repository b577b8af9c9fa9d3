// Picks out the arguments that are keys, and those that are members.
import { argumentsBeforeStreams, endsKeys, keyLayout, OPTIONS } from '../../knowledge/arguments';
import { propertiesFor } from '../../knowledge/clients';
import type { PropertyRole } from '../../knowledge/clients/client';
import type { MemberLayout } from '../../knowledge/command-table';
import { keyIndexes } from '../../knowledge/commands';
import { isCountName, isPluralName } from '../../knowledge/names';
import { computedNames } from '../evaluate/assigned';
import type { Evaluator } from '../evaluate/evaluator';
import { flatten, itemsOf, itemsOfArguments } from '../evaluate/lists';
import { memberOf, ownValues } from '../evaluate/members';
import {
  constant,
  followed,
  isNullish,
  onlyConstant,
  onlyNumber,
  union,
  UNKNOWN_VALUE,
  type Argument,
  type Item,
  type Value,
} from '../evaluate/values';
import {
  hasProperty,
  objectsIn,
  option,
  plainItems,
  property,
  wireItems,
  wordOf,
} from './arguments';
import type { Sent } from './sent';

const ANY_KEYS: Item = { value: UNKNOWN_VALUE, many: { source: 'unknown', name: '' } };

/** The arguments that are keys. For a walk of the keyspace, the pattern. */
export function keyItems(ev: Evaluator, { command, args }: Sent): Item[] {
  const layout = keyLayout(command);
  if (layout === 'none') return [];
  const first = (): Item[] => wireItems(ev, args.slice(0, 1));
  switch (layout) {
    case 'first':
      return first()
        .slice(0, 1)
        .map((item) => (isParameter(args[0]) ? { ...item, value: followed(item.value) } : item));
    case 'pattern':
      return first();
    case 'match':
      return [
        { value: option(ev, wireItems(ev, args), ...propertiesFor('match')) ?? UNKNOWN_VALUE },
      ];
    case 'script':
      return scriptKeys(ev, args.slice(1));
    case 'pairs': {
      const count = onlyNumber(ev.argument(args[0]));
      return pairedKeys(ev, count === undefined ? args : args.slice(1, 1 + 2 * count));
    }
    case 'streams':
      return streamsRead(ev, command, args).keys;
    case 'counted':
      return countedKeys(wireItems(ev, args));
    default: {
      const items = wireItems(ev, args).filter(
        ({ value }, at) => at === 0 || objectsIn(value).length < value.length,
      );
      const keys = keyIndexes(command, items.map(wordOf)).map((index) => items[index]);
      return layout === 'list' ? asLists(keys) : keys;
    }
  }
}

/**
 * A nested function's key may be a parameter of the function around it, which no trace climbs to.
 */
function isParameter(argument: Argument): boolean {
  const expr = 'expr' in argument ? argument.expr : undefined;
  return expr?.kind === 'reference' && expr.variable.values[0]?.kind === 'parameter';
}

function countedKeys(all: Item[]): Item[] {
  const items = all.filter(
    ({ value }) =>
      !value.every((atom) =>
        atom.kind === 'unknown' ? !!atom.number : onlyNumber([atom]) !== undefined,
      ),
  );
  const end = items.findIndex((item) => endsKeys(wordOf(item)) || objectsIn(item.value).length > 0);
  return asLists(end < 0 ? items : items.slice(0, end));
}

/** Where a command takes many keys, an unknown called `keys` is many. */
function asLists(items: Item[]): Item[] {
  return items.flatMap((item) => {
    const [only] = item.value;
    return !item.many &&
      item.value.length === 1 &&
      only.kind === 'unknown' &&
      isPluralName(only.name)
      ? itemsOf(item.value)
      : item;
  });
}

function scriptKeys(ev: Evaluator, args: Argument[]): Item[] {
  const first = ev.argument(args[0]);
  if (objectsIn(first).length > 0)
    return [
      ...itemsOf(union(propertiesFor('keys').map((name) => memberOf(ev, objectsIn(first), name)))),
    ].filter(({ value }) => !value.every(isNullish));
  const count = Number(onlyConstant(first) ?? NaN);
  if (Number.isInteger(count)) {
    const items = plainKeys(ev, args.slice(1), count);
    const many = items.findIndex((item) => item.many);
    return many < 0 ? items : items.slice(0, many + 1);
  }
  // The count, the keys and the values may all be in one list.
  const [head, ...others] = args.length === 1 ? wireItems(ev, args) : [];
  const listed = head && !head.many ? onlyNumber(head.value) : undefined;
  if (listed !== undefined) return others.slice(0, listed);
  // Either a list of keys, or a computed count with the list after it.
  const isCount = first.every((atom) =>
    atom.kind === 'unknown'
      ? atom.number || isCountName(atom.name)
      : onlyNumber([atom]) !== undefined,
  );
  return asLists(wireItems(ev, args.slice(isCount ? 1 : 0, isCount ? 2 : 1))).filter(
    ({ value }) => !value.every(isNullish),
  );
}

function plainKeys(ev: Evaluator, args: Argument[], count: number): Item[] {
  return flatten(itemsOfArguments(ev, args.slice(0, count))).slice(0, count);
}

/** The names in `key, value, key, value`, `{ [key]: value }` or `[{ key, value }]`. */
function pairedKeys(ev: Evaluator, args: Argument[], role: PropertyRole = 'key'): Item[] {
  const isValue = (argument: Argument, at: number): boolean =>
    at % 2 === 1 && 'expr' in argument && argument.expr.kind !== 'spread';
  const items = flatten(
    wireItems(
      ev,
      args.map((argument, at) => (isValue(argument, at) ? { value: UNKNOWN_VALUE } : argument)),
    ),
  );
  const isList = ev.argument(args[0]).some(({ kind }) => kind === 'list');
  const described = isList ? describedAs(ev, items, role) : [];
  if (described.length > 0) return described;
  const objects = objectsIn(items[0]?.value ?? []);
  if (objects.length === 0) {
    if (items.length === 1) return items[0].many ? items : [ANY_KEYS];
    return items.filter((_, at) => at % 2 === 0);
  }
  return objects.flatMap((object): Item[] => {
    if (object.kind !== 'object') return [];
    const { properties, computed, spreads } = object.node;
    const named = [
      ...[...properties.keys()].map((name) => constant(name)),
      ...computed.map(({ key }) => ev.evaluate(key, object.frame)),
    ];
    const assigned = computedNames(ev, object).map((value) => ({ ...ANY_KEYS, value }));
    return [
      ...named.map((value) => ({ value })),
      ...assigned,
      ...(named.length + assigned.length === 0 || spreads.length > 0 ? [ANY_KEYS] : []),
    ];
  });
}

/** What those items that are objects have in a role. */
function describedAs(ev: Evaluator, items: Item[], role: PropertyRole): Item[] {
  return items
    .filter(({ value }) => hasProperty(value, role))
    .map(({ value, many }) => ({ value: property(ev, value, role), many }));
}

/** The streams that a read names, and the ids that it reads them from. */
export function streamsRead(
  ev: Evaluator,
  command: string,
  args: Argument[],
): { keys: Item[]; ids: Value } {
  const items = wireItems(ev, args);
  const valuesOf = (some: Item[]): Value => union(some.map(({ value }) => value));
  const start = items.findIndex((item) => wordOf(item) === OPTIONS.streams) + 1;
  if (start > 0) {
    const middle = start + Math.ceil((items.length - start) / 2);
    return { keys: items.slice(start, middle), ids: valuesOf(items.slice(middle)) };
  }
  const described = describedAs(ev, items, 'key');
  if (described.length > 0)
    return { keys: described, ids: valuesOf(describedAs(ev, items, 'stream-id')) };
  const [streams, ids] = args.slice(argumentsBeforeStreams(command));
  const [table] = objectsIn(ev.argument(streams));
  return table?.kind === 'object'
    ? { keys: pairedKeys(ev, [streams]), ids: ownValues(ev, table) }
    : {
        keys: wireItems(ev, streams ? [streams] : []),
        ids: valuesOf(wireItems(ev, ids ? [ids] : [])),
      };
}

/** The members or fields among the arguments after the key. */
export function memberItems(ev: Evaluator, layout: MemberLayout, args: Argument[]): Item[] {
  if (layout === 'fields') return pairedKeys(ev, args, 'field');
  if (layout === 'marked-fields') return markedFields(ev, args);
  if (layout === 'first' || layout === 'second')
    return wireItems(ev, args.slice(layout === 'first' ? 0 : 1).slice(0, 1));
  const items = wireItems(ev, args);
  if (layout !== 'scored') return layout === 'last' ? items.slice(-1) : items;
  const scored = items.filter(({ value }) => hasProperty(value, 'score'));
  if (scored.length > 0) return describedAs(ev, scored, 'member');
  const plain = items.filter(({ value }) => objectsIn(value).length < value.length);
  return plain.length > 0 ? plain.slice(-1) : pairedKeys(ev, args.slice(0, 1));
}

/** Fields that follow a word and their count, or else are an object before or after the options. */
function markedFields(ev: Evaluator, args: Argument[]): Item[] {
  const mark = args.findIndex(
    (argument) => wordOf(plainItems(ev, [argument])[0]) === OPTIONS.fields,
  );
  const at = mark >= 0 ? mark + 2 : Number(hasProperty(ev.argument(args[0]), 'expiry'));
  return pairedKeys(ev, mark >= 0 ? args.slice(at) : args.slice(at, at + 1), 'field');
}
