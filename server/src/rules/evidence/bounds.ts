// What takes members out of a collection, and how far that can be trusted to keep it small.
import { besideCall } from '../../keymap/entries';
import { sweepsOf } from '../../keymap/walks';
import { commandIs } from '../../knowledge/commands';
import { isBacklogName, isClearAllName, isCrowdName, isPresenceName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { perObject, perPair } from '../../model/collections';
import type { KeyEntry, KeyMap, Use } from '../../model/key-map';
import { holesOf, isTelling, scopeOf } from '../../model/key-pattern';
import { isAtLeast, isBackground } from '../../model/witness';
import { runsScript } from './keys';
import { witnessOf } from './witness';

/**
 * - `bounded`: something in the normal course of things trims, pops, expires or ends it.
 * - `renewed`: only an expiry does, and each add renews that.
 * - `by-staff`: only staff, a script or start-up take members out.
 * - `cleared`: only a call that clears everything, or rebuilds the key, does.
 * - `unsure`: a call whose key is not known may do so.
 */
export type Shrinking = 'bounded' | 'renewed' | 'by-staff' | 'cleared' | 'unsure' | 'never';

export const shrinkingOf = perPair((entry: KeyEntry, keyMap: KeyMap): Shrinking => {
  const isAlike = (other: KeyEntry): boolean =>
    other.types.every((type) => entry.types.includes(type)) &&
    (other.writers.length === 0 ||
      isNumbered(entry, other) ||
      other.uses.some(({ key }) => key.pattern.family === entry.pattern.glob));
  const kin = keyMap.overlapping(entry).filter(isAlike);
  const removers = [entry, ...kin].flatMap((one) => [
    ...one.caps,
    ...one.removals,
    ...one.deletes.filter((use) => endsKey(one, use)),
  ]);
  const expiries = [entry, ...kin].flatMap((one) => one.expiries);
  // A script whose text is elsewhere may do anything to its keys.
  const isInOpaqueScript =
    entry.uses.some(({ call }) => runsScript(call)) &&
    !entry.uses.some(({ call }) => call.form === 'lua');
  const isRun = (use: Use): boolean => !/^(?:staff|probe)$/.test(witnessOf(keyMap, use).runner);
  const sweeps = sweepsOf(keyMap, entry);
  const isSwept = sweeps.some((call) => isBackground(witnessOf(keyMap, { call }).runner));
  if (isInOpaqueScript || isSwept || removers.some(isRun)) return 'bounded';
  if (expiries.length > 0)
    return expiries.every((use) => isRenewed(entry, use)) ? 'renewed' : 'bounded';
  if (removers.length > 0) return 'by-staff';
  if (mayBeRemovedUnseen(entry, keyMap)) return 'unsure';
  return entry.deletes.length + sweeps.length > 0 ? 'cleared' : 'never';
});

/** A key for each day ends when the day does, however often its expiry is set. */
function isRenewed(entry: KeyEntry, { call }: Use): boolean {
  const isFirstOnly = call.words.includes('NX') || call.command.endsWith('AT');
  return (
    !isFirstOnly &&
    !holesOf(entry.pattern).some(({ kind }) => kind === 'time') &&
    besideCall(entry.writers, call).some(
      ({ call: add }) =>
        !!add.members && !add.members.bulk && add.witness?.path === call.witness?.path,
    )
  );
}

/** A delete bounds a key where it ends an entity's life or a round of work. One that clears everything or rebuilds it does not. */
function endsKey(entry: KeyEntry, { call }: Use): boolean {
  if (call.command.startsWith('RENAME')) return true;
  if (isClearAllName(call.within?.name ?? '')) return false;
  if (scopeOf(entry.pattern) === 'per-entity' || besideCall(entry.readers, call).length > 0)
    return true;
  const isRebuilt = besideCall(entry.writers, call).length;
  return isRebuilt === 0 || isRebuilt === entry.writers.length;
}

const blindRemovers = perObject((keyMap: KeyMap): Use[] =>
  keyMap.calls.flatMap((call: Call) =>
    call.role === 'owner' &&
    call.fileRole !== 'test' &&
    isAtLeast(witnessOf(keyMap, { call }).runner, 'schedule')
      ? call.keys
          .filter(
            ({ pattern, access }) =>
              !isTelling(pattern.glob) && /^(?:remove|trim|expire|delete)$/.test(access),
          )
          .map((key) => ({ call, key }))
      : [],
  ),
);

const blindPlaces = perObject(
  (keyMap: KeyMap) =>
    new Set(blindRemovers(keyMap).map(({ call, key }) => key.type ?? call.at.file)),
);

/** A remover of its type anywhere counts. Every project has a DEL of any key, so that counts only in its own files. */
function mayBeRemovedUnseen({ types, uses }: KeyEntry, keyMap: KeyMap): boolean {
  const places = blindPlaces(keyMap);
  return (
    types.some((type) => places.has(type)) || uses.some(({ call }) => places.has(call.at.file))
  );
}

const blindFiles = perObject(
  (keyMap: KeyMap) => new Set(blindRemovers(keyMap).map(({ call }) => call.at.file)),
);

/** Whether a file that uses the key also removes from one that is not known. */
export function mayBeRemovedNearby({ uses }: KeyEntry, keyMap: KeyMap): boolean {
  return uses.some(({ call }) => blindFiles(keyMap).has(call.at.file));
}

/** Whether a consumer takes out what it reads, so that the key holds only a backlog. */
export const isDrained = perObject((entry: KeyEntry): boolean => {
  const { pattern, removals, readers, writers, deletes } = entry;
  const isRead = ({ call }: Use): boolean =>
    besideCall(readers, call).some((use) => !!use.call.extent && use.call.at.start < call.at.start);
  // A script that reads and removes is a sweep, which keeps most of what it reads.
  const consumes = (use: Use): boolean =>
    commandIs(use.call.command, 'pop') ||
    (use.key.access === 'trim' && use.key.type === 'list') ||
    (commandIs(use.call.command, 'removes-named') && use.call.form !== 'lua' && isRead(use));
  // What is added in bulk can pile up between two rounds, however regular they are.
  const isEmptied =
    !writers.some(({ call }) => call.members?.bulk && call.items) &&
    deletes.some(
      (use) => isRead(use) || ['timer', 'schedule'].includes(use.call.witness?.runner ?? ''),
    );
  return (
    isEmptied ||
    removals.some(consumes) ||
    (removals.length > 0 && (isConsumed(entry) || isBacklogName(pattern.glob)))
  );
});

/** A stream that is followed as it grows. */
export const isConsumed = perObject(({ readers }: KeyEntry): boolean =>
  readers.some(({ call }) => commandIs(call.command, 'stream-read')),
);

/**
 * Whether old members are dropped, so that it holds only what is current. That members can also leave
 * as they came counts for less: not for people, and not for a hash, whose values make it heavy.
 */
export const isWindow = perPair((entry: KeyEntry, keyMap: KeyMap): boolean => {
  const { pattern, removals, writers, expiries } = entry;
  const isForPeriod = holesOf(pattern).some(({ kind }) => kind === 'time');
  if (isForPeriod && expiries.length > 0) return true;
  if (removals.length > 0 && isPresenceName(pattern.glob)) return true;
  const holdsPeople = writers.some(({ call }) => isCrowdName(call.members?.name ?? ''));
  return removals.some((use) => {
    const { type } = use.key;
    if (!commandIs(use.call.command, 'pop', 'removes-named') || type === 'list') return true;
    const { runner } = witnessOf(keyMap, use);
    if (runner === 'route') return type !== 'hash' && !holdsPeople;
    return isBackground(runner);
  });
});

/** `folder:0:children` beside `folder:*:children` is one entity among many, though its name is constant. */
export const isNumberedEntity = perPair(
  (entry: KeyEntry, keyMap: KeyMap) =>
    /\d/.test(entry.pattern.glob) &&
    keyMap.overlapping(entry).some((other) => isNumbered(entry, other)),
);

function isNumbered({ pattern }: KeyEntry, wider: KeyEntry): boolean {
  return (
    scopeOf(wider.pattern) === 'per-entity' &&
    pattern.glob.replace(/\b\d+\b/g, '*') === wider.pattern.glob
  );
}
