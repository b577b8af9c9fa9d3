import type { ts } from 'ts-morph';
import { callsAt, senderOf } from '../../keymap/senders';
import { expires, functionOf as functionIdOf } from '../../keymap/entries';
import { commandIs } from '../../knowledge/commands';
import { isWorkListName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { uniqueBy } from '../../model/collections';
import type { KeyEntry } from '../../model/key-map';
import { scopeOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { type Library, libraryOf, spelled, spelledFor } from '../clients';
import { named } from '../editing/bindings';
import { declareLimit, type Limit } from '../editing/choices';
import { Draft } from '../editing/draft';
import {
  type Amount,
  expireOnce,
  guardOf,
  renewExpiry,
  runAfter,
  writeSite,
} from '../editing/follow-up';
import { functionOf } from '../editing/scope';
import type { Site } from '../editing/site';
import { citeNode } from '../editing/source';
import { constantCase, quoted, wordsOf } from '../editing/style';
import { atSenders } from '../editing/wrappers';
import { attempt, callsWhere, type Fix, type FixFacts, isPressing, refuse } from '../fix';
import { canShare } from '../helpers/placement';
import { callsOf, changesOf, entriesOf, typeOf } from '../keys/facts';

/** What a cap keeps, and the method that trims to it. Sets and hashes have no order to trim by. */
const CAPS: Record<string, [string, string]> = {
  list: ['newest entries', 'ltrim'],
  stream: ['newest entries', 'xtrim'],
  zset: ['highest scores', 'zremrangebyrank'],
};
const ADDS = /^(?:[LR]PUSH|[SXZ]ADD|[HZ]INCRBY(?:FLOAT)?|HM?SET(?:NX)?)$/;

const ANY_BOUND: Bound = { limitIn: () => ({ text: 'LIMIT', isSet: false }), isAlone: false };

export const boundGrowth: Fix<Call> = {
  id: 'bound-growth',
  grade: 'trade-off',
  subjects: callsWhere(({ command }) => ADDS.test(command)),
  // In a function that takes any key, one key's bound would be out of place.
  applies: (facts) =>
    facts.finding.rule === 'unbounded-growth' &&
    facts.subject.form !== 'wrapper' &&
    canSpare(facts),
  title: (call) =>
    capOf(call)
      ? `Keep only the ${capOf(call)![0]}, up to a limit that you set (the rest are deleted)`
      : 'Expire the key after a time that you set (all of it is deleted)',
  rewrite(call, draft) {
    const entries = entriesOf(call, draft.analysis.keyMap);
    for (const entry of entries)
      draft.oncePer(entry, 'bound-growth', () => requireRoom(entry, !!capOf(call)));
    const adds = [call, ...(draft.options.isTrial ? [] : otherAdds(draft, call, entries))];
    const glob = call.keys[0]?.pattern.glob ?? '*';
    const files = adds.map((add) => senderOf(draft.analysis.keyMap, add).at.file);
    const limitIn = declareLimit(draft, files, limitFor(call, glob, entries));
    for (const add of adds) boundAt(draft, add, { limitIn, isAlone: adds.length === 1 });
  },
  example: {
    code: (client, key, library) => `// After each add, one of these:
await ${client}.${spelled('ltrim', library)}(${key}, 0, 999); // a list that LPUSH fills
await ${client}.${spelled('zremrangebyrank', library)}(${key}, 0, -1001); // a sorted set
if ((await ${client}.ttl(${key})) === -1) await ${client}.expire(${key}, 86400); // any type`,
  },
};

/** Whether the code shows no need of what a bound deletes. Otherwise the key is a record. */
function canSpare(facts: FixFacts<Call>): boolean {
  const { finding, subject, keyMap } = facts;
  // The finding points at where the keys that an index lists expire.
  const listsExpiring = finding.related
    .flatMap(({ at }) => callsAt(keyMap, at))
    .some((call) => call.keys.some((key) => expires(call, key)));
  return entriesOf(subject, keyMap).every((entry) => {
    const { pattern, readers, removals, deletes } = entry;
    if (!capOf(subject) && listsExpiring) return isRenewed(entry);
    const isWork =
      readers.length === 0 && typeOf(subject) === 'list' && isWorkListName(pattern.glob);
    if (removals.length > 0 || isWork || !isPressing(facts)) return false;
    if (!capOf(subject))
      return readers.length + deletes.length === 0 && scopeOf(pattern) === 'per-entity';
    // A total that is dropped starts again from nothing. Otherwise each read must be of a part.
    return readers.every(
      ({ call }) =>
        subject.command !== 'ZINCRBY' &&
        commandIs(call.command, 'range-read') &&
        call.extent !== 'whole',
    );
  });
}

/** One entity's key that is read must not lose what was just added, so each write renews it. */
function isRenewed({ pattern, readers }: KeyEntry): boolean {
  return readers.length > 0 && scopeOf(pattern) === 'per-entity';
}

function capOf(call: Call): [string, string] | undefined {
  return CAPS[typeOf(call) ?? ''];
}

function requireRoom(entry: KeyEntry, isCap: boolean): void {
  const renaming = callsOf(entry).find(({ command }) => command.startsWith('RENAME'));
  if (renaming)
    refuse(`The key is renamed at ${cite(renaming.at)}, and would take its limit along.`);
  const [expiry] = entry.expiries;
  if (expiry && !isCap)
    refuse(
      `The expiry at ${cite(expiry.call.at)} would replace a new one. Remove old members instead, or put the period in the key's name.`,
    );
}

/** The key's other adds that can take the same bound: a key that only they write needs it too. */
function otherAdds(draft: Draft, call: Call, entries: KeyEntry[]): Call[] {
  const { analysis } = draft;
  const { at } = senderOf(analysis.keyMap, call);
  const fits = (add: Call): boolean => {
    const trial = new Draft(analysis, { isTrial: true });
    return (
      canShare(analysis, at.file, add.at.file) &&
      !attempt(() => (boundAt(trial, add, ANY_BOUND), trial.check()))
    );
  };
  const adds = entries.length === 1 ? changesOf(entries[0]) : [];
  // Two in one function would share a statement, or bound the key twice.
  return uniqueBy(
    [call, ...adds.filter(({ command, form }) => ADDS.test(command) && form === 'method')],
    functionIdOf,
  )
    .slice(1)
    .filter(
      (add) =>
        add.fileRole === call.fileRole && entriesOf(add, analysis.keyMap).length === 1 && fits(add),
    );
}

function limitFor(call: Call, glob: string, entries: KeyEntry[]): Limit {
  const words = wordsOf(glob);
  const write = entries.some(isRenewed) ? 'last' : 'first';
  return capOf(call)
    ? {
        name: constantCase([...words, 'max', 'length']),
        step: `choose how many entries \`${glob}\` may keep. At 0 it keeps all.`,
      }
    : {
        name: constantCase([...words, 'ttl', 'seconds']),
        step: `choose how long \`${glob}\` lives after its ${write} write. At 0 it never expires.`,
      };
}

interface Bound {
  limitIn(source: ts.SourceFile): Amount;
  /** No other add of the key gets it. */
  isAlone: boolean;
}

function boundAt(draft: Draft, add: Call, { limitIn, isAlone }: Bound): void {
  const rewrite = (call: Call): void => {
    const cap = capOf(call);
    const renews = entriesOf(add, draft.analysis.keyMap).some(isRenewed);
    const site = writeSite(draft, call, cap ? [cap[1]] : renews ? ['expire'] : ['ttl', 'expire']);
    const [trimming] = cap ? named(functionOf(site.node), spelledFor(call, cap[1])) : [];
    if (trimming) refuse(`The function already trims, at ${citeNode(trimming)}.`);
    const limit = limitIn(site.source);
    if (!cap && renews) return renewExpiry(site, limit);
    if (!cap) return expireOnce(site, limit, { isAlone });
    // Trimmed after every increment, a full ranking would drop each newcomer at once.
    const tests = [
      ...guardOf(limit),
      ...(call.command === 'ZINCRBY' ? ['Math.random() < 0.01'] : []),
    ];
    runAfter(site, (client, key) => ({
      tests,
      command: `${client}.${trim(site, key, limit.text)}`,
    }));
  };
  if (add.form === 'wrapper') atSenders(draft, [add], { suffix: 'Bounded', rewrite });
  else rewrite(add);
}

function trim({ call, style }: Site, key: string, limit: string): string {
  const method = spelledFor(call, capOf(call)![1]);
  if (typeOf(call) === 'zset') return `${method}(${key}, 0, -${limit} - 1)`;
  if (typeOf(call) === 'list')
    return `${method}(${key}, ${call.command === 'LPUSH' ? `0, ${limit} - 1` : `-${limit}, -1`})`;
  const [maxlen, about] = ['MAXLEN', '~'].map((word) => quoted(word, style));
  const options: Record<Library, string> = {
    ioredis: `${maxlen}, ${about}, ${limit}`,
    'node-redis': `${maxlen}, ${limit}, { strategyModifier: ${about} }`,
    upstash: `{ strategy: ${maxlen}, exactness: ${about}, threshold: ${limit} }`,
  };
  return `${method}(${key}, ${options[libraryOf(call)]})`;
}
