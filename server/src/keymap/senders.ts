// From a call of the project's own function to the command that it sends.
import type { Call } from '../model/call';
import { groupBy, perObject } from '../model/collections';
import type { KeyMap } from '../model/key-map';
import type { Location } from '../model/location';

const startingAt = perObject((calls: readonly Call[]) => groupBy(calls, ({ at }) => at.start));

/** The commands that one call in the code ends in. */
export function callsAt(keyMap: KeyMap, { file, start }: Pick<Location, 'file' | 'start'>): Call[] {
  return startingAt(keyMap.callsIn(file)).get(start) ?? [];
}

/** The call that reaches the client: the call itself, or the one that its wrapper ends in. */
export function senderOf(keyMap: KeyMap, call: Call): Call {
  const calls = call.form === 'wrapper' && call.via ? callsAt(keyMap, call.via) : [];
  const next = calls.find(({ command }) => command === call.command) ?? calls[0];
  return next && next !== call ? senderOf(keyMap, next) : call;
}
