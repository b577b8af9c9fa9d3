// Which KEYS and SCAN calls may find a key.
import { commandIs } from '../knowledge/commands';
import type { Call } from '../model/call';
import { perObject } from '../model/collections';
import type { KeyEntry, KeyMap } from '../model/key-map';
import { isTelling } from '../model/key-pattern';
import { callsBeside } from './entries';
import { GlobIndex } from './globs';
import { senderOf } from './senders';

const walksOf = perObject(
  ({ calls }: KeyMap) =>
    new GlobIndex(
      calls
        .filter(({ role, fileRole }) => role === 'owner' && fileRole !== 'test')
        .flatMap((call) =>
          call.keys
            .filter(({ access, pattern }) => access === 'walk' && isTelling(pattern.glob))
            .map(({ pattern }) => ({ call, glob: pattern.glob.replace(/\?|\[.*?\]/g, '*') })),
        ),
    ),
);

/** With or without its client's prefix. A walk over all keys is not after this one. */
export function walksOver(keyMap: KeyMap, { prefix, pattern }: KeyEntry, ending = ''): Call[] {
  const name = pattern.glob + ending;
  return [name, (prefix?.glob ?? '') + name]
    .flatMap((glob) => walksOf(keyMap).overlapping(glob))
    .map(({ call }) => call);
}

const hasDelete = perObject((calls: Call[]) =>
  calls.some(({ command }) => commandIs(command, 'deletes')),
);

/** Whether the function that holds a call, or the one that sends its command, also deletes keys. */
export function deletesBeside(keyMap: KeyMap, call: Call): boolean {
  return [call, senderOf(keyMap, call)].some((one) => hasDelete(callsBeside(keyMap, one)));
}

/** The walks that find a key in order to delete it. */
export function sweepsOf(keyMap: KeyMap, entry: KeyEntry): Call[] {
  return walksOver(keyMap, entry).filter((walk) => deletesBeside(keyMap, walk));
}
