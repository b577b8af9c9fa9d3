// Whether anything ends the keys of a pattern.
import { commandIs } from '../../knowledge/commands';
import { callsBeside } from '../../keymap/entries';
import { callsAt } from '../../keymap/senders';
import { walksOver } from '../../keymap/walks';
import type { Call } from '../../model/call';
import { perObject, perPair } from '../../model/collections';
import type { KeyEntry, KeyMap, Use } from '../../model/key-map';
import { isTelling } from '../../model/key-pattern';
import { witnessOf } from './witness';

type Ending = 'yes' | 'maybe' | 'invalidated' | 'no';

/**
 * `maybe` where a call that may end them has a key, a script or options that cannot be read.
 * An `invalidated` key is deleted when its value changes, and comes back with the next read.
 */
export const keysEnd = perPair((entry: KeyEntry, keyMap: KeyMap): Ending => {
  const counts = (use: Use): boolean =>
    !use.call.invalidates && witnessOf(keyMap, use).runner !== 'nobody';
  const ends = ({ expiries, deletes, removals }: KeyEntry): boolean =>
    [expiries, deletes, removals].some((uses) => uses.some(counts));
  const mayBeSame = (other: KeyEntry): boolean =>
    other.writers.length === 0 || other.types.some((type) => entry.types.includes(type));
  if (ends(entry) || keyMap.overlapping(entry).some((other) => mayBeSame(other) && ends(other)))
    return 'yes';
  // What KEYS or SCAN finds, their callers often delete.
  if (
    walksOver(keyMap, entry).length > 0 ||
    deletesStoredNames(keyMap) ||
    entry.writers.some(({ call }) => mayExpireUnseen(call, keyMap))
  )
    return 'maybe';
  return entry.deletes.some(({ call }) => call.invalidates) ? 'invalidated' : 'no';
});

/** Keys whose names come from a database may be any. */
const deletesStoredNames = perObject(({ calls }: KeyMap): boolean =>
  calls.some(
    ({ items, keys, fileRole }) =>
      fileRole === 'application' &&
      items?.source === 'query' &&
      keys.some(({ access, pattern }) => access === 'delete' && !isTelling(pattern.glob)),
  ),
);

/** Whether a write may give its key a TTL in a way that the key map does not show. */
export function mayExpireUnseen(call: Call, keyMap: KeyMap): boolean {
  const { via } = call;
  const direct = via ? callsAt(keyMap, via) : [];
  const expiresUnknown = ({ keys, role }: Call): boolean =>
    role === 'owner' &&
    keys.some(({ access, pattern }) => access === 'expire' && !isTelling(pattern.glob));
  return (
    commandIs(call.command, 'script') ||
    [call, ...direct].some(({ hasUnseenOptions }) => hasUnseenOptions) ||
    callsBeside(keyMap, call).some(expiresUnknown)
  );
}
