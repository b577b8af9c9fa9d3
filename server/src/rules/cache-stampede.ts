import { writesIfAbsent } from '../knowledge/commands';
import { isIdName, isLockName } from '../knowledge/names';
import { callsBeside } from '../keymap/entries';
import { refillsOf, type Refilled } from '../keymap/refills';
import type { Call } from '../model/call';
import { perObject, perPair } from '../model/collections';
import type { KeyEntry, KeyMap } from '../model/key-map';
import { holesOf, scopeOf } from '../model/key-pattern';
import { isAtLeast } from '../model/witness';
import { knownHeat } from './evidence/heat';
import { ownedKeys } from './evidence/keys';
import { told, witnessOf } from './evidence/witness';
import { code } from './evidence/wording';
import type { Report, Rule } from './rule';

export const cacheStampede: Rule = {
  id: 'cache-stampede',
  summary: 'When a shared key expires, every process that misses it loads the value again.',
  check(context) {
    const { keyMap } = context;
    const reads = ownedKeys(context, (_, { access }) => access === 'read');
    return reads.flatMap((read): Report | [] => {
      const { call, entry } = read;
      const witness = witnessOf(keyMap, read);
      if (!entry?.expiries.length || !isAtLeast(witness.runner, 'unknown')) return [];
      const { glob } = entry.pattern;
      const refilled = refillsOf(keyMap)
        .get(glob)
        ?.find((each) => isReadOf(each, call, entry));
      if (!refilled || !isShared(call, refilled, entry)) return [];
      if (isLocked(refilled, call, entry, keyMap) || isRefreshed(entry, keyMap)) return [];
      const hot = knownHeat(context, entry);
      const loader = refilled.refill ? `runs ${code(`${refilled.refill.loader}()`)}` : 'loads it';
      return {
        severity: hot ? 'warning' : 'info',
        at: call.at,
        key: glob,
        ...told(
          witness,
          `${call.command} reads ${hot ?? `the shared ${code(glob)}`}. When it expires, every process ${loader} at once, with no lock.`,
          [{ at: refilled.refill?.at ?? refilled.write.at, message: 'It is refilled here.' }],
        ),
      };
    });
  },
};

/** Where a wrapper does both, its caller owns a read and a write at one place. */
function isReadOf({ read }: Refilled, call: Call, { writers }: KeyEntry): boolean {
  return (
    read === call ||
    (read.role === 'relay' &&
      read.command === call.command &&
      writers.some(
        (use) => use.call.at.file === call.at.file && use.call.at.start === call.at.start,
      ))
  );
}

/** One caller's constant among other callers' ids does not make a key shared. An optional prefix does not matter. */
function isShared({ keys }: Call, { refill, write }: Refilled, entry: KeyEntry): boolean {
  const isPrefixed = (glob: string): boolean =>
    scopeOf(entry.pattern) === 'shared' && glob.endsWith(entry.pattern.glob);
  const isSameForAll = !!refill?.takesNoInput && write.role === 'owner';
  return keys.every(({ pattern }) =>
    isSameForAll
      ? !holesOf(pattern).some(({ name }) => isIdName(name))
      : scopeOf(pattern) === 'shared' || isPrefixed(pattern.glob),
  );
}

function isLocked(
  { refill, write }: Refilled,
  read: Call,
  entry: KeyEntry,
  keyMap: KeyMap,
): boolean {
  const takesLock = (call: Call): boolean =>
    call !== write &&
    (writesIfAbsent(call) || call.keys.some(({ pattern }) => isLockName(pattern.glob)));
  return (
    !!refill?.namesLock ||
    [write, read].some((call) => callsBeside(keyMap, call).some(takesLock)) ||
    lockGlobs(keyMap).some(
      (glob) => glob !== entry.pattern.glob && glob.includes(entry.pattern.glob),
    )
  );
}

const lockGlobs = perObject(({ entries }: KeyMap): string[] =>
  entries
    .filter(({ writers }) => writers.some(({ call }) => writesIfAbsent(call)))
    .map(({ pattern }) => pattern.glob),
);

/** A timer or a schedule writes it too, so it is seldom missing. */
const isRefreshed = perPair(({ writers }: KeyEntry, keyMap: KeyMap): boolean =>
  writers.some(
    (use) => !use.call.refill && ['timer', 'schedule'].includes(witnessOf(keyMap, use).runner),
  ),
);
