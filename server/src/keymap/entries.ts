import { commandIs, ttlEffect } from '../knowledge/commands';
import type { Call, KeyUse, RedisType } from '../model/call';
import { groupBy, perObject } from '../model/collections';
import type { KeyEntry, KeyMap, Use } from '../model/key-map';
import type { KeyPattern } from '../model/key-pattern';

/** Sorts the uses of one pattern by what they do to it. `evidence` may hold more: the uses of a wider or narrower pattern of its family. */
export function entryFor(
  pattern: KeyPattern,
  prefix: KeyPattern | undefined,
  uses: Use[],
  evidence: Use[],
): KeyEntry {
  const real = evidence.filter(({ call }) => call.fileRole !== 'test');
  const where = (holds: (use: Use) => boolean): Use[] => real.filter(holds);
  // Where a script's text is seen, its own commands say what it does to the key.
  const isScriptSeen = real.some(({ call }) => call.form === 'lua');
  const writers = where(
    ({ call, key }) =>
      key.access === 'write' && !(isScriptSeen && commandIs(call.command, 'script')),
  );
  const adds = writers.flatMap(({ call }) => call.members?.kind ?? []);
  const isLengthCheck = ({ call }: Use): boolean =>
    call.reply === 'compared' &&
    commandIs(call.command, 'length', 'push') &&
    writers.length > 0 &&
    writers.every((writer) => inSameFunction(writer.call, call));
  return {
    pattern,
    prefix,
    types: [
      ...new Set(
        (real.length > 0 ? real : evidence).flatMap(({ key }): RedisType | [] => key.type ?? []),
      ),
    ],
    uses,
    readers: where(({ key }) => key.access === 'read'),
    writers,
    removals: where(
      ({ call, key }) => key.access === 'remove' || trimsByAge(call) || dropsHead(call),
    ),
    caps: where(
      (use) =>
        (use.key.access === 'trim' && !trimsByAge(use.call) && !dropsHead(use.call)) ||
        use.call.words.includes('MAXLEN') ||
        isLengthCheck(use),
    ),
    expiries: where(({ call, key }) => expires(call, key)),
    deletes: where(({ key }) => key.access === 'delete'),
    members: (['runtime', 'unknown', 'fixed'] as const).find((kind) => adds.includes(kind)),
  };
}

export function expires(call: Call, { access }: KeyUse): boolean {
  return access === 'expire' || ttlEffect(call) === 'sets';
}

function trimsByAge({ words }: Call): boolean {
  return words.includes('MINID');
}

/** `LTRIM key n -1` takes consumed items off a queue, and leaves the rest however long. */
function dropsHead({ command, extent }: Call): boolean {
  return command === 'LTRIM' && extent !== undefined && extent !== 'bounded';
}

export function inSameFunction(a: Call, b: Call): boolean {
  return a.at.file === b.at.file && a.within?.start === b.within?.start;
}

const byFunction = perObject((uses: readonly Use[]) =>
  groupBy(uses, ({ call }) => functionOf(call)),
);

/** Those of an entry's uses that are in the same function as a call. */
export function besideCall(uses: readonly Use[], call: Call): Use[] {
  return byFunction(uses).get(functionOf(call)) ?? [];
}

const callsByFunction = perObject((calls: readonly Call[]) => groupBy(calls, functionOf));

/** Every call of the function that holds a call, that one too. */
export function callsBeside(keyMap: KeyMap, call: Call): Call[] {
  return callsByFunction(keyMap.callsIn(call.at.file)).get(functionOf(call)) ?? [];
}

export function functionOf({ at, within }: Call): string {
  return `${at.file}:${within?.start}`;
}
