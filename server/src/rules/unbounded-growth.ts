import { besideCall, expires, functionOf } from '../keymap/entries';
import { commandIs } from '../knowledge/commands';
import { isCrowdName, isIndexName, isSweepName, isUserName } from '../knowledge/names';
import type { Call, KeyUse } from '../model/call';
import { groupBy, perPair } from '../model/collections';
import type { Severity } from '../model/finding';
import type { KeyEntry, KeyMap, Use } from '../model/key-map';
import { holesOf, scopeOf } from '../model/key-pattern';
import { cite } from '../model/location';
import { isAtLeast, isBackground, isUsual, type Witness } from '../model/witness';
import { mayBeRemovedNearby, shrinkingOf, type Shrinking } from './evidence/bounds';
import { isMainDatabase } from './evidence/database';
import { addsPlainlyMany, fillOf, isByCrowd } from './evidence/fill';
import { isDeclared, ownedKeys } from './evidence/keys';
import { measuredBig } from './evidence/size';
import { isUntraced, isWholeProgram, told, witnessOf } from './evidence/witness';
import { code, gains, takesRepeats } from './evidence/wording';
import type { Report, Rule, RuleContext } from './rule';

const FATES: Record<Exclude<Shrinking, 'bounded'>, string> = {
  never: 'Nothing in this workspace trims or expires it.',
  renewed: 'Each write renews its expiry, so a busy key never expires.',
  'by-staff': 'Only staff take members out.',
  cleared: 'Nothing trims or expires it between the calls that delete it whole.',
  unsure: 'No trim or expiry of it was found, though one whose key is not known may be.',
};

export const unboundedGrowth: Rule = {
  id: 'unbounded-growth',
  summary: 'A collection gains members at run time, and nothing trims, pops or expires it.',
  raisedBy: 'memory',
  check: (context) =>
    ownedKeys(
      context,
      ({ members }, { access }) => access === 'write' && members?.kind === 'runtime',
    ).flatMap(({ entry, ...add }) =>
      entry && !isDeclared(context.config, 'bounded', entry) ? judge(context, entry, add) : [],
    ),
};

function judge(context: RuleContext, entry: KeyEntry, add: Use): Report | [] {
  const { keyMap } = context;
  const { call } = add;
  const { glob } = entry.pattern;
  const witness = witnessOf(keyMap, add);
  // One bound mends every add, so only the busiest is a warning.
  const isFirst = fillOf(keyMap, entry, add.key.type).adders[0]?.call === call;
  const report = (
    severity: Severity,
    subject: string,
    fate: string,
    related?: Report['related'],
  ): Report => ({
    severity: severity === 'warning' && !isFirst ? 'info' : severity,
    at: call.at,
    key: glob,
    ...told(witness, `${call.command} grows ${subject}. ${fate}`, related),
  });
  const subject = `${code(glob)}, which ${gains(add)}`;
  const isCrowd = isByCrowd(keyMap, entry, add);
  // An index of records that are kept on purpose is as big as they are.
  const listed = listedKeyOf(context, call, entry);
  if (listed && expires(listed.call, listed.key) && !isPruned(entry, keyMap)) {
    const { at } = listed.call;
    const fate = `The ${code(listed.key.pattern.glob)} keys that it lists expire (${cite(at)}), and no sweep of the list was found.`;
    return report(isCrowd && !isUntraced(keyMap, witness) ? 'warning' : 'info', subject, fate, [
      { at, message: 'The listed keys expire here.' },
    ]);
  }
  const shrinking = shrinkingOf(entry, keyMap);
  if (shrinking === 'bounded') return [];
  const measured = measuredBig(context, entry);
  if (measured) return report(measured.severity, measured.subject, FATES[shrinking]);
  const isShared = scopeOf(entry.pattern) !== 'per-entity';
  const isServed = isAtLeast(witness.runner, 'job');
  if (shrinking === 'renewed') {
    const isBusy =
      isCrowd &&
      (call.members!.isTime ||
        (isServed && (isShared || (add.key.type !== 'set' && add.key.type !== 'hash'))));
    if (!isBusy) return [];
    return report(
      (call.members!.isTime && !takesRepeats(add.key.type)) ||
        (isShared && isAtLeast(witness.runner, 'route'))
        ? 'warning'
        : 'info',
      subject,
      FATES.renewed,
    );
  }
  const isSure =
    (shrinking === 'never' || (shrinking === 'cleared' && !isWholeProgram(keyMap))) &&
    isCrowd &&
    !listed &&
    (addsPlainlyMany(add) || !isUntraced(keyMap, witness)) &&
    isUsual(witness.path) &&
    !isIndexName(glob) &&
    !holesOf(entry.pattern).some(({ kind }) => kind === 'time') &&
    !isMainDatabase(keyMap) &&
    !(isWholeProgram(keyMap) && isKeptOnPurpose(entry, add)) &&
    (isShared ? isNamed(add) : !glob.startsWith('*') && isPerEvent(keyMap, entry, add));
  return report(isSure ? 'warning' : 'info', subject, FATES[shrinking]);
}

/** A member for each user is a record. A list that nothing here reads is work for some other program. */
function isKeptOnPurpose(entry: KeyEntry, add: Use): boolean {
  return (
    (isUserName(add.call.members!.name ?? '') && !takesRepeats(add.key.type)) ||
    (add.key.type === 'list' && entry.readers.length === 0)
  );
}

/** Members that the code gives no name may be anything, such as one for each day. */
function isNamed({ call, key }: Use): boolean {
  return takesRepeats(key.type) || !!call.members!.name;
}

/**
 * One entity's set of tags stays small, and what nobody reads does not. Its log grows too, but an
 * application that reads the log keeps it on purpose: there the whole read is the fault.
 */
function isPerEvent(keyMap: KeyMap, { readers }: KeyEntry, { call, key }: Use): boolean {
  const isLog = takesRepeats(key.type) || isCrowdName(call.members!.name ?? '');
  return readers.length === 0 || (isLog && !isWholeProgram(keyMap));
}

/** Of the spellings of a call's first key, the shortest is the one with nothing optional added. */
function plainestOf({ keys }: Call): KeyUse | undefined {
  return keys
    .filter(
      ({ position, fromCaller }) =>
        position === keys[0].position && !fromCaller === !keys[0].fromCaller,
    )
    .sort((a, b) => a.pattern.glob.length - b.pattern.glob.length)[0];
}

/** The calls of a file that write a key or give it an expiry, by function. Expiries come first. */
const writesIn = perPair((calls: readonly Call[], keyMap: KeyMap): Map<string, Use[]> => {
  const uses = calls.flatMap((call) => {
    const key = plainestOf(call);
    return call.role === 'owner' && key && keyMap.entryOf(call, key) ? { call, key } : [];
  });
  return groupBy(
    [
      ...uses.filter(({ call, key }) => expires(call, key)),
      ...uses.filter(({ call, key }) => key.access === 'write' && call.members?.kind !== 'runtime'),
    ],
    ({ call }) => functionOf(call),
  );
});

/** The key that the same function writes for the member that it adds. */
function listedKeyOf({ calls, keyMap }: RuleContext, add: Call, index: KeyEntry): Use | undefined {
  const values = add.members?.values ?? [];
  // A hash holds values of its own, and a list is a log: neither is a mere index.
  if (!index.types.every((type) => type === 'set' || type === 'zset')) return undefined;
  return writesIn(calls, keyMap)
    .get(functionOf(add))
    ?.find(({ key: { pattern } }) => {
      const isListed =
        values.includes(pattern.glob) ||
        holesOf(pattern).some(({ value }) => value !== undefined && values.includes(value));
      return isListed && pattern.glob !== index.pattern.glob;
    });
}

/** Removing a member when its entity is deleted misses those that expire. Only a sweep, or the index's own end, catches them. */
const isPruned = perPair((index: KeyEntry, keyMap: KeyMap): boolean => {
  const followsRead = ({ call }: Use): boolean => besideCall(index.readers, call).length > 0;
  const mayBeSwept = ({ runner, uncalled }: Witness): boolean =>
    isBackground(runner) || (runner === 'unknown' && !uncalled && isWholeProgram(keyMap));
  const sweeps = ({ call }: Use): boolean =>
    !commandIs(call.command, 'removes-named') ||
    call.inLoop ||
    !!call.items ||
    isSweepName(call.within?.name ?? '');
  return (
    index.caps.length + index.expiries.length > 0 ||
    index.removals.some(sweeps) ||
    index.removals.some((use) => mayBeSwept(witnessOf(keyMap, use))) ||
    mayBeRemovedNearby(index, keyMap) ||
    [...index.removals, ...index.deletes].some(followsRead)
  );
});
