// Who adds a collection's members. Each answer is worked out once for a key, however many calls ask.
import { besideCall } from '../../keymap/entries';
import { commandIs } from '../../knowledge/commands';
import {
  isConfigurationName,
  isCrowdName,
  isFewName,
  isIdName,
  isLockName,
  isTimeName,
  isUserName,
} from '../../knowledge/names';
import { perPair } from '../../model/collections';
import type { KeyEntry, KeyMap, Use } from '../../model/key-map';
import { scopeOf } from '../../model/key-pattern';
import { isAtLeast, isUsual, standingOf } from '../../model/witness';
import { witnessOf } from './witness';

export interface Fill {
  /** The calls that add run-time members: those of the crowd first, and of them the busiest. */
  adders: Use[];
  /** Users or events add members, and not only staff, scripts or start-up. */
  isByCrowd: boolean;
  /** Each function that adds to it builds it anew. */
  isReplaced: boolean;
  /** Some call adds many at a time, at once or in a loop. */
  addsMany?: boolean;
  /** It is loaded with all the rows of a query, and then gains more one by one and loses none. */
  holdsHistory?: boolean;
  /** The call that limits its size the most. */
  cap?: Use;
}

const fillsOf = perPair((entry: KeyEntry, keyMap: KeyMap): Map<string | undefined, Fill> => {
  const all = entry.writers
    .filter(({ call }) => call.members?.kind === 'runtime')
    .map((use) => ({
      use,
      isCrowd: isByCrowd(keyMap, entry, use),
      standing: standingOf(witnessOf(keyMap, use)),
    }))
    .sort((a, b) => Number(b.isCrowd) - Number(a.isCrowd) || a.standing - b.standing);
  const fills = [undefined, ...entry.types].map((type): [string | undefined, Fill] => {
    const own = all.filter(({ use }) => !type || use.key.type === type);
    const adders = own.map(({ use }) => use);
    const isReplaced = adders.length > 0 && adders.every((adder) => replaces(entry, adder));
    const addsMany = adders.some(({ call }) => call.members!.bulk || call.inLoop);
    const holdsRows = adders.some(
      ({ call: { items, witness } }) =>
        !!items && (items.source === 'query' || witness?.path === 'seldom'),
    );
    const holdsHistory =
      holdsRows && entry.removals.length === 0 && adders.some(({ call }) => !call.members!.bulk);
    const [cap] = entry.caps
      .filter(({ key }) => !type || key.type === type)
      .sort((a, b) => (a.call.size ?? 0) - (b.call.size ?? 0));
    return [
      type,
      { adders, isByCrowd: !!own[0]?.isCrowd, isReplaced, addsMany, holdsHistory, cap },
    ];
  });
  return new Map(fills);
});

/** With no type, it is for a command that takes any. */
export function fillOf(keyMap: KeyMap, entry: KeyEntry, type?: string): Fill {
  return fillsOf(entry, keyMap).get(type) ?? { adders: [], isByCrowd: false, isReplaced: false };
}

export function isByCrowd(keyMap: KeyMap, entry: KeyEntry, adder: Use): boolean {
  const { pattern } = entry;
  const { runner, path, uncalled, isMostlyStaff } = witnessOf(keyMap, adder);
  if (isLockName(pattern.glob)) return false;
  if (uncalled) return isSharedByUsers(entry, adder);
  if (!isAtLeast(runner, 'schedule')) return false;
  const { name: member = '', bulk, isPeriod } = adder.call.members ?? {};
  const isShared = scopeOf(pattern) === 'shared';
  // Putting a lost index back adds nothing new.
  if (isShared && bulk && !isUsual(path)) return false;
  if (isCrowdName(member) && path === 'always') return true;
  // What staff make and remove on their pages, an API or an update often writes again.
  if (isShared && (isMostlyStaff || isRemovedByStaff(entry, keyMap))) return false;
  const name = pattern.glob.slice(pattern.glob.replace(/\W*\*$/, '').lastIndexOf('*') + 1);
  return !isFewName(member) && !isPeriod && !isTimeName(member) && !isConfigurationName(name);
}

/** One key with a member for each user is a hazard even in code that nothing calls yet. */
export function isSharedByUsers({ pattern }: KeyEntry, { call }: Use): boolean {
  return scopeOf(pattern) === 'shared' && isUserName(call.members?.name ?? '');
}

/** Its members are named for people, events or ids, or come many at a time. */
export function addsPlainlyMany({ call: { members, items } }: Use): boolean {
  const name = members?.name ?? '';
  return isCrowdName(name) || isIdName(name) || (!!members?.bulk && !!items);
}

const isRemovedByStaff = perPair(({ removals }: KeyEntry, keyMap: KeyMap): boolean => {
  const runners = removals
    .filter(({ call }) => commandIs(call.command, 'removes-named'))
    .map((use) => witnessOf(keyMap, use).runner);
  return runners.includes('staff') && !runners.some((runner) => isAtLeast(runner, 'job'));
});

function replaces(entry: KeyEntry, { call }: Use): boolean {
  const deletes = besideCall(entry.deletes, call);
  const isCleared = deletes.some(
    (use) => use.call.at.start < call.at.start || use.call.command.startsWith('RENAME'),
  );
  // Code that reads all and writes it back may add to it. A script that does so is a filter.
  const isExtended =
    call.form !== 'lua' &&
    besideCall(entry.readers, call).some((use) => use.call.extent === 'whole');
  return isCleared && !isExtended;
}
