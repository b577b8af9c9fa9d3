import { inSameFunction } from '../keymap/entries';
import type { Call } from '../model/call';
import type { KeyEntry, Use } from '../model/key-map';
import { holesOf, scopeOf } from '../model/key-pattern';
import { cite } from '../model/location';
import { isDeclared, ownedKeys } from './evidence/keys';
import { isCurated, mayShrink, measuredBig } from './evidence/size';
import { code, gains } from './evidence/wording';
import type { Report, Rule, RuleContext } from './rule';

export const unboundedGrowth: Rule = {
  id: 'unbounded-growth',
  summary: 'A collection gains members at run time, and nothing trims, pops or expires it.',
  check(context) {
    return ownedKeys(context, ({ members }, { access }) => access === 'write' && members?.kind === 'runtime').flatMap(({ call, key, entry }): Report | [] => {
      if (!entry || isDeclared(context.config, 'bounded', entry)) return [];
      const { glob } = entry.pattern;
      const growth = `${code(glob)} ${gains(key.type, call.members!.name)}`;
      const expiring = expiringEntryOf(context, call, entry);
      if (expiring && !isPruned(entry)) {
        const message = `${growth}. The ${code(expiring.key.pattern.glob)} keys that it lists expire (${cite(expiring.call.at)}), but their members stay in it for good.`;
        return { severity: 'warning', at: call.at, key: glob, message, related: [{ at: expiring.call.at, message: 'The listed keys expire here.' }] };
      }
      if (mayShrink(context, entry)) return [];
      const measured = measuredBig(context, entry);
      const isBucketed = holesOf(entry.pattern).some(({ kind }) => kind === 'time');
      const isUnsure = isBucketed || isCurated(entry, [{ call, key }]) || entry.pattern.glob.startsWith('*') && scopeOf(entry.pattern) === 'per-entity';
      const message = `${growth}, and nothing in this workspace trims, pops or expires it.${measured ? ` On the server, ${measured.text}.` : ''}`;
      return { severity: measured?.severity ?? (isUnsure ? 'info' : 'warning'), at: call.at, key: glob, message };
    });
  },
};

/** The expiring key that the same function writes for the member that it adds. */
function expiringEntryOf({ calls, keyMap }: RuleContext, add: Call, index: KeyEntry): Use | undefined {
  const values = add.members?.values ?? [];
  if (index.types.includes('list') || index.types.includes('stream')) return undefined;
  for (const call of calls) {
    const key = call.keys[0];
    if (call.role !== 'owner' || !key || !inSameFunction(call, add)) continue;
    const isListed = values.includes(key.pattern.glob) || holesOf(key.pattern).some(({ value }) => value !== undefined && values.includes(value));
    const entry = isListed ? keyMap.entryOf(call, key) : undefined;
    if (entry && entry !== index && entry.expiries.some((use) => use.call === call)) return { call, key };
  }
  return undefined;
}

/** Removing a member when its entity is deleted misses those that expire. Only a sweep, or the index's own end, catches them. */
function isPruned(index: KeyEntry): boolean {
  const sweeps = ({ call }: Use): boolean => !/^(?:[SZ]REM|HDEL)$/.test(call.command) || call.inLoop || !!call.items || index.readers.some((reader) => reader.call.at.file === call.at.file && (inSameFunction(reader.call, call) || /clean|prune|sweep|expire|stale|gc|reap/i.test(call.within?.name ?? '')));
  return index.caps.length + index.expiries.length > 0 || index.removals.some(sweeps) || index.deletes.some((use) => index.readers.some((reader) => inSameFunction(reader.call, use.call)));
}
