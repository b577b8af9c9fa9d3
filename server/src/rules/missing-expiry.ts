import { commandIs, ttlEffect, writesIfAbsent } from '../knowledge/commands';
import {
  isCacheName,
  isFewName,
  isKindName,
  isRecordIdName,
  isTransientName,
  isUserName,
} from '../knowledge/names';
import { besideCall } from '../keymap/entries';
import { refillsOf } from '../keymap/refills';
import type { Call } from '../model/call';
import type { KeyEntry, KeyMap, Use } from '../model/key-map';
import { holesOf, scopeOf, type Hole } from '../model/key-pattern';
import { cite, locationId } from '../model/location';
import { isAtLeast, type Witness } from '../model/witness';
import { isMainDatabase } from './evidence/database';
import { isDeclared, ownedKeys } from './evidence/keys';
import { keysEnd, mayExpireUnseen } from './evidence/lifetime';
import { isUntraced, isWholeProgram, told, witnessOf } from './evidence/witness';
import { code } from './evidence/wording';
import type { Report, Rule } from './rule';

/** Why a key need not stay: what the command does, as the middle of a sentence. */
interface Purpose {
  text: string;
  /** Without this, the key may be the only copy of something. */
  isClear: boolean;
}

export const missingExpiry: Rule = {
  id: 'missing-expiry',
  summary: 'Keys that cache or count something for each entity never expire, or lose their TTL.',
  raisedBy: 'memory',
  check(context) {
    const { keyMap, config } = context;
    const writes = ownedKeys(
      context,
      (call, { access }) =>
        access === 'write' && commandIs(call.command, 'creates') && ttlEffect(call) !== 'sets',
    );
    return writes.flatMap(({ call, key, entry }) => {
      if (!entry || isDeclared(config, 'bounded', entry)) return [];
      const report = neverExpires(keyMap, { call, key }, entry) ?? losesTtl(keyMap, call, entry);
      return report ? { ...report, at: call.at, key: entry.pattern.glob } : [];
    });
  },
};

type Verdict = Omit<Report, 'at' | 'key'>;

function neverExpires(keyMap: KeyMap, use: Use, entry: KeyEntry): Verdict | undefined {
  const { call } = use;
  const holes = holesOf(entry.pattern).filter(({ kind }) => kind === 'entity' || kind === 'time');
  if (scopeOf(entry.pattern) !== 'per-entity' || holes.length === 0) return undefined;
  // Several writes that fill one key together are one fault.
  if (besideCall(entry.writers, call)[0]?.call !== call) return undefined;
  const purpose = purposeOf(keyMap, call, entry, holes);
  const ending = purpose && keysEnd(entry, keyMap);
  const witness = witnessOf(keyMap, use);
  if (!purpose || !ending || ending === 'yes' || witness.runner === 'nobody') return undefined;

  const entity = holes.findLast(({ kind, name }) => kind === 'entity' && !isKindName(name));
  // Most entities never change, so deleting on a change ends few of the keys that requests make.
  const isKept =
    ending === 'no' || (ending === 'invalidated' && isAtLeast(witness.runner, 'route'));
  const isMany =
    !!entity && !isFewName(entry.pattern.glob) && hasMany(keyMap, entity.name, witness);
  const isSure = purpose.isClear && isKept && isMany && !isMainDatabase(keyMap);
  const each = entity?.name ? `a key per ${code(entity.name)}` : 'each key';
  const outcome = {
    no: `. Nothing deletes it, so ${each} stays for good.`,
    invalidated: `. It is deleted only when its value changes, so ${each} stays.`,
    maybe: ' that Keyheat can see.',
  }[ending];
  return {
    severity: isSure && isAtLeast(witness.runner, 'unknown') ? 'warning' : 'info',
    // A miss is a rare path, but each new key takes it.
    ...told(
      { ...witness, path: 'always' },
      `${call.command} ${purpose.text} in ${code(entry.pattern.glob)} with no TTL${outcome}`,
    ),
  };
}

/** Whether there are many of the entity that a key is named for. In a snippet, any may be. */
function hasMany(keyMap: KeyMap, entity: string, witness: Witness): boolean {
  if (isFewName(entity)) return false;
  if (witness.runner === 'every-request' || isUserName(entity)) return true;
  if (witness.runner === 'unknown' && !isWholeProgram(keyMap)) return true;
  return isRecordIdName(entity) && !isUntraced(keyMap, witness);
}

function purposeOf(
  keyMap: KeyMap,
  call: Call,
  entry: KeyEntry,
  holes: Hole[],
): Purpose | undefined {
  const { glob } = entry.pattern;
  const refills = refillsOf(keyMap).get(glob) ?? [];
  const own = refills.find(({ write }) => write === call || write.role === 'relay');
  if (own?.refill) return { text: `caches ${code(`${own.refill.loader}()`)}`, isClear: true };
  if (refills.length > 0 && !own) return undefined;
  if (own || call.client.library?.does === 'caches')
    return { text: 'caches a value', isClear: true };
  if (!commandIs(call.command, 'increment'))
    return isCacheName(glob) && entry.readers.length > 0
      ? { text: 'stores what its name calls a cache', isClear: false }
      : undefined;
  // A count that is also set, or that goes down, is part of a record.
  const isOnlyCounted = entry.writers.every(
    (use) => commandIs(use.call.command, 'increment') && !commandIs(use.call.command, 'decrement'),
  );
  if (!isOnlyCounted || isMainDatabase(keyMap)) return undefined;
  const period = holes.find(({ kind }) => kind === 'time');
  if (period) return { text: `counts events per ${code(period.name || 'period')}`, isClear: true };
  const isTransient = isTransientName(glob) || holes.some(({ name }) => isTransientName(name));
  return { text: 'counts events', isClear: isTransient };
}

/** A plain SET removes a TTL. An increment keeps one, but makes a key without one if it has just expired. */
function losesTtl(keyMap: KeyMap, call: Call, entry: KeyEntry): Verdict | undefined {
  const expiry = entry.expiries.find((use) => use.call.fileRole === call.fileRole);
  if (!expiry || call.client.library || mayExpireUnseen(call, keyMap)) return undefined;
  const beside = besideCall(entry.expiries, call).map((use) => use.call);
  const isAtomic = (other: Call): boolean =>
    call.form === 'lua' ||
    (!!call.batch && !!other.batch && locationId(call.batch.at) === locationId(other.batch.at));
  const isMended = (other: Call): boolean =>
    other.keys[0].access === 'expire' || other.at.start === call.at.start || isAtomic(other);
  if (beside.some(isMended)) return undefined;

  const related = [{ at: expiry.call.at, message: 'The TTL is set here.' }];
  const start = `${code(entry.pattern.glob)} gets a TTL at ${cite(expiry.call.at)}`;
  if (commandIs(call.command, 'increment') && entry.types.includes('string'))
    return {
      severity: 'info',
      related,
      message: `${start}. If it has just expired, ${call.command} makes it again with none, and it stays for good.`,
    };
  // Two arms of one function, with and without a TTL, are a choice.
  if (
    ttlEffect(call) !== 'drops' ||
    call.command !== 'SET' ||
    beside.length > 0 ||
    writesIfAbsent(call)
  )
    return undefined;
  return {
    severity: 'info',
    related,
    message: `${start}, and this SET removes it. Pass the TTL again, or KEEPTTL.`,
  };
}
