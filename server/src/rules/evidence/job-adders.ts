// Who adds a queue's jobs, and whether they come to much.
import type { QueueUse } from '../../keymap/queues';
import { isAccountEventName, isOccasionalName } from '../../knowledge/names';
import type { KeyUse } from '../../model/call';
import type { KeyMap } from '../../model/key-map';
import { isAtLeast, MANY_ROUTES, NO_WITNESS, type Witness } from '../../model/witness';
import { isInLibrary, isPaired, isRoutine, isUntraced, witnessOf } from './witness';

export function keyOf({ call, queue }: QueueUse): KeyUse | undefined {
  return call.keys.find(({ pattern }) => pattern.glob.endsWith(`:${queue.name}:*`));
}

/** One call may add to many queues. A chain of calls is cited only if it is known to go with this one. */
export function witnessToCite(keyMap: KeyMap, add: QueueUse): Witness {
  const key = keyOf(add);
  return isPaired(add.call, key?.pattern.glob ?? '')
    ? witnessOf(keyMap, { call: add.call, key })
    : NO_WITNESS;
}

/** Whether the jobs of one call pile up, by their number or their weight. */
export function fills(add: QueueUse, keyMap: KeyMap): boolean {
  const { name, timing, isBulk, isLight } = add.queue;
  const witness = witnessOf(keyMap, { call: add.call, key: keyOf(add) });
  const { runner, routes, isOccasional } = witness;
  if (timing === 'repeated' || isAccountEventName(name) || !isRoutine(witness)) return false;
  if (isUntraced(keyMap, witness) && !isInLibrary(keyMap, witness)) return !!isBulk;
  if (runner === 'unknown' || isBulk || add.call.inLoop) return true;
  if (runner === 'schedule' || isOccasional || isOccasionalName(name)) return false;
  // A few ids for each thing that someone does by hand take years to matter.
  return !isLight || isAtLeast(runner, 'timer') || routes >= MANY_ROUTES;
}
