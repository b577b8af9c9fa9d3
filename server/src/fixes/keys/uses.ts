// Finding every use of a key, or the reason why that cannot be promised.
import type { Call } from '../../model/call';
import type { KeyEntry } from '../../model/key-map';
import { cite, type Location } from '../../model/location';
import { hashTag } from '../../redis/slots';
import type { Draft } from '../editing/draft';
import { theCall } from '../editing/site';
import { refuse } from '../fix';
import { requireNoEscape } from './escapes';
import { callsOf, entriesOf } from './facts';

/** The one key pattern that a call is about. */
export function entryOf(draft: Draft, call: Call): KeyEntry {
  const entries = entriesOf(call, draft.analysis.keyMap);
  if (entries.length === 0) refuse('The key is not known here, so its other uses cannot be found.');
  if (entries.length > 1 || call.keys.some((key) => !draft.analysis.keyMap.entryOf(call, key))) {
    refuse(`${theCall(call)} is used with more than one key.`);
  }
  return entries[0];
}

/** Every call that uses a key, for a fix that changes how it is stored. */
export function everyUse(draft: Draft, entry: KeyEntry): Call[] {
  const name = `\`${entry.pattern.glob}\``;
  const [other] = draft.analysis.keyMap.overlapping(entry);
  if (other) refuse(`\`${other.pattern.glob}\` (${cite(other.uses[0].call.at)}) may name the same key as ${name}.`);
  const calls = callsOf(entry);
  for (const call of calls) {
    if (call.form === 'lua' || /^(EVAL|FCALL)/.test(call.command) || call.form === 'custom') {
      refuse(`A Lua script uses ${name} at ${cite(call.at)}, and cannot be converted.`);
    }
  }
  requireNoEscape(draft, entry);
  return calls;
}

/** For fixes that add keys named after this one and need them on other nodes. */
export function requireSpreadable(draft: Draft, entry: KeyEntry, suffix: string): void {
  const name = (entry.prefix?.glob ?? '') + entry.pattern.glob;
  if (hashTag(name)) refuse(`\`${name}\` has a hash tag, so every key named after it would land in the same slot.`);
  const walks = draft.analysis.keyMap
    .matching(`${name}:${suffix}:000`)
    .flatMap(({ uses }) => uses.filter(({ key }) => key.access === 'walk'));
  if (walks.length > 0) refuse(`${theCall(walks[0].call)} would also find the new keys.`);
}

/** The call that reaches the client: the call itself, or the one that its wrapper or script ends in. */
export function senderOf(draft: Draft, call: Call): Call {
  const next = call.via && callAt(draft, call.via, call.command);
  return next && next !== call ? senderOf(draft, next) : call;
}

function callAt(draft: Draft, { file, start }: Location, command: string): Call | undefined {
  const calls = draft.analysis.keyMap.callsIn(file).filter(({ at }) => at.start === start);
  return calls.find((call) => call.command === command) ?? calls[0];
}
