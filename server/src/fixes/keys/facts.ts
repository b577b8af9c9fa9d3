// What the key map says about a key, as far as the choice of a remedy goes. It reads no syntax.
import { commandIs, commandInfo, writesIfAbsent } from '../../knowledge/commands';
import { isAccessKeyName, isHeldKeyName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { perObject } from '../../model/collections';
import type { KeyEntry, KeyMap } from '../../model/key-map';

/** It adds a whole number to a string. */
export function isCount({ command }: Call): boolean {
  return /^(?:IN|DE)CR(?:BY)?$/.test(command);
}

/** It stores the string that it is given. */
export function isStringWrite({ command }: Call): boolean {
  return /^(?:SET|SETNX|P?SETEX)$/.test(command);
}

/** It reads one key, and its reply changes only when that is written. */
export function isCacheable(call: Call): boolean {
  const { command } = call;
  return (
    commandIs(command, 'point-read', 'whole-read', 'range-read', 'length') &&
    !commandIs(command, 'takes-ttl', 'field-ttl') &&
    !takesSeveralKeys(call)
  );
}

/** Whether it may return all of one collection. */
export function mayReadAll({ command, extent }: Call): boolean {
  return commandIs(command, 'whole-read')
    ? !commandIs(command, 'indivisible')
    : commandIs(command, 'range-read') && extent !== 'bounded';
}

export function typeOf({ command }: Call): string | undefined {
  return commandInfo(command).type;
}

export function takesSeveralKeys({ keys }: Call): boolean {
  return keys.some(({ many, position }) => many || position > 0);
}

export function entriesOf(call: Call, keyMap: KeyMap): KeyEntry[] {
  return [...new Set(call.keys.flatMap((key) => keyMap.entryOf(call, key) ?? []))];
}

export const callsOf = perObject((entry: KeyEntry): Call[] => [
  ...new Set(entry.uses.map(({ call }) => call)),
]);

/** The calls, tests aside, that change a key in any way. */
export const changesOf = perObject((entry: KeyEntry): Call[] => {
  const changes = entry.uses.filter(
    ({ call, key }) => key.access !== 'read' && key.access !== 'walk' && call.fileRole !== 'test',
  );
  return [...new Set(changes.map(({ call }) => call))];
});

/** A new expiry changes no reply, and a sliding one would empty a cache on every read. */
export function changesContent({ keys }: Call): boolean {
  return keys.some(({ access }) => access !== 'expire');
}

/** Why a key must never be read stale, as the end of a sentence about it. */
export const needForFreshness = perObject((entry: KeyEntry): string | undefined => {
  const { glob } = entry.pattern;
  const calls = callsOf(entry);
  const isClaim = (call: Call): boolean => typeOf(call) === 'string' && writesIfAbsent(call);
  if (isHeldKeyName(glob) || calls.some(isClaim))
    return 'looks like a lock, and a stale reply would let two holders in';
  if (isAccessKeyName(glob))
    return 'looks like a session or a revocation, and a stale reply would keep access open';
  if (calls.some(({ command }) => commandIs(command, 'pop', 'stream-read')))
    return 'is a work queue, and a stale reply would show work that is already taken';
  return calls.some(({ command }) => command === 'WATCH')
    ? 'is under a WATCH, which protects only reads that reach the server'
    : undefined;
});
