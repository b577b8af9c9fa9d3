// Finding every use of a key, or the reason why that cannot be promised.
import { globsOverlap } from '../../keymap/globs';
import { walksOver } from '../../keymap/walks';
import { commandIs } from '../../knowledge/commands';
import { hashTag } from '../../knowledge/slots';
import type { Call } from '../../model/call';
import { perPair } from '../../model/collections';
import { isHelperFile } from '../../model/helpers';
import type { KeyEntry, KeyMap } from '../../model/key-map';
import { cite } from '../../model/location';
import type { Draft } from '../editing/draft';
import { theCall } from '../editing/site';
import { refuse } from '../fix';
import { requireNoEscape } from './escapes';
import { callsOf, changesOf, entriesOf } from './facts';

/** The one key pattern that a call is about. Refuses if there are several, or none is known. */
export function soleEntryOf(keyMap: KeyMap, call: Call): KeyEntry {
  const entries = entriesOf(call, keyMap);
  if (entries.length === 0) refuse('The key is not known here, so its other uses cannot be found.');
  if (entries.length > 1 || call.keys.some((key) => !keyMap.entryOf(call, key)))
    refuse(`${theCall(call)} is used with more than one key.`);
  return entries[0];
}

/** The other entries that may name the same key. A prefix from one setting is the same in both. */
function rivalsOf(keyMap: KeyMap, entry: KeyEntry): KeyEntry[] {
  const settingOf = ({
    pattern: {
      parts: [first],
    },
  }: KeyEntry): string | undefined =>
    typeof first === 'object' && first.kind === 'setting' && first.name ? first.name : undefined;
  const restOf = ({ pattern }: KeyEntry): string =>
    typeof pattern.parts[1] === 'string' ? pattern.glob.slice(1) : pattern.glob;
  const setting = settingOf(entry);
  return keyMap
    .overlapping(entry)
    .filter(
      (other) =>
        !setting || settingOf(other) !== setting || globsOverlap(restOf(other), restOf(entry)),
    );
}

/** The calls that may change a key, under this pattern or another. */
export const possibleChanges = perPair((keyMap: KeyMap, entry: KeyEntry): Call[] => [
  ...new Set([entry, ...rivalsOf(keyMap, entry)].flatMap(changesOf)),
]);

/**
 * Hands every call that uses a key to a fix that changes how it is stored. Tests keep the old
 * layout. The search of the whole workspace comes last, as it costs the most.
 */
export function everyUse(draft: Draft, entry: KeyEntry, convert: (uses: Call[]) => void): void {
  const name = `\`${entry.pattern.glob}\``;
  const { analysis } = draft;
  const { keyMap } = analysis;
  const isReal = ({ fileRole, at }: Call): boolean =>
    fileRole !== 'test' && !isHelperFile(analysis, at.file);
  // One client may spell out the prefix that another adds.
  const spellsOut = (other: KeyEntry): boolean =>
    other !== entry && !other.prefix !== !entry.prefix && fullName(other) === fullName(entry);
  const other = [...rivalsOf(keyMap, entry), ...keyMap.entries.filter(spellsOut)].find((rival) =>
    callsOf(rival).some(isReal),
  );
  if (other)
    refuse(
      `\`${other.pattern.glob}\` (${cite(other.uses[0].call.at)}) may name the same key as ${name}.`,
    );
  const [walk] = walksOver(keyMap, entry);
  if (walk)
    refuse(`${theCall(walk)} may find ${name}, and what is then done with it cannot be followed.`);
  const calls = callsOf(entry).filter(isReal);
  if (calls.length === 0) refuse('Only tests use the key.');
  for (const call of calls) {
    if (call.form === 'lua' || call.form === 'custom' || commandIs(call.command, 'script'))
      refuse(`A Lua script uses ${name} at ${cite(call.at)}, and cannot be converted.`);
    if (call.client.library) refuse(`A library uses ${name} at ${cite(call.at)}.`);
  }
  convert(calls);
  requireNoEscape(draft, entry);
}

/** For fixes that add keys named after this one and need them on other nodes. */
export function requireSpreadable(keyMap: KeyMap, entry: KeyEntry, suffix: string): void {
  const name = fullName(entry);
  if (hashTag(name))
    refuse(`\`${name}\` has a hash tag, so every key named after it would land in the same slot.`);
  const [walk] = walksOver(keyMap, entry, `:${suffix}:*`);
  if (walk) refuse(`${theCall(walk)} would also find the new keys.`);
}

function fullName({ prefix, pattern }: KeyEntry): string {
  return (prefix?.glob ?? '') + pattern.glob;
}
