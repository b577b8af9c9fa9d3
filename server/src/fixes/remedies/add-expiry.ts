import { ts } from 'ts-morph';
import { senderOf } from '../../keymap/senders';
import { refillsOf } from '../../keymap/refills';
import { commandIs, ttlEffect } from '../../knowledge/commands';
import { functionOf as functionIdOf } from '../../keymap/entries';
import { isCacheName, isExpiringName } from '../../knowledge/names';
import type { Call } from '../../model/call';
import { cached, uniqueBy } from '../../model/collections';
import type { KeyEntry, KeyMap } from '../../model/key-map';
import { holesOf, scopeOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { libraryOf, type Library } from '../clients';
import { declareLimit, type Limit } from '../editing/choices';
import type { Draft } from '../editing/draft';
import { type Amount, expireOnce, renewExpiry, writeSite } from '../editing/follow-up';
import { ownWayToExpire, secondsIn } from '../editing/own-ttl';
import { functionOf, hasEffect, isFixed, variablesIn } from '../editing/scope';
import { methodSite, replaceArguments, spotOf, theCall } from '../editing/site';
import { citeNode, find } from '../editing/source';
import { extendAssertions } from '../editing/test-suite';
import { constantCase, restyle, styleOf, wordsOf } from '../editing/style';
import { atSenders } from '../editing/wrappers';
import { callsWhere, isPressing, refuse, type Fix } from '../fix';
import { canShare } from '../helpers/placement';
import { entriesOf } from '../keys/facts';
import { soleEntryOf } from '../keys/uses';

const DAY_SECONDS = 86_400;
const SET_OPTIONS: Record<Library, { ttl(seconds: string): string; keep: string }> = {
  ioredis: { ttl: (seconds) => `'EX', ${seconds}`, keep: "'KEEPTTL'" },
  'node-redis': { ttl: (seconds) => `{ EX: ${seconds} }`, keep: '{ KEEPTTL: true }' },
  upstash: { ttl: (seconds) => `{ ex: ${seconds} }`, keep: '{ keepTtl: true }' },
};

const isSet = ({ command }: Call): boolean => command === 'SET';

export const addExpiry: Fix<Call> = {
  id: 'add-expiry',
  grade: 'trade-off',
  // Short of a warning, a count may be a record, and a write may mean to remove a TTL.
  applies: (facts) =>
    facts.finding.rule === 'missing-expiry' &&
    (isPressing(facts) ||
      (!commandIs(facts.subject.command, 'increment') &&
        entriesOf(facts.subject, facts.keyMap).every(({ expiries }) => expiries.length === 0))),
  subjects: callsWhere(
    (call) =>
      call.role === 'owner' &&
      commandIs(call.command, 'creates') &&
      ttlEffect(call) !== 'sets' &&
      (isSet(call) || !!call.refill || commandIs(call.command, 'increment', 'overwrites-part')) &&
      call.keys.some(({ pattern }) => scopeOf(pattern) === 'per-entity' || isSet(call)),
  ),
  title: () =>
    'Have this write give the key a TTL, or keep its TTL (it is deleted when that runs out)',
  rewrite(call, draft) {
    const { keyMap } = draft.analysis;
    const entry = soleEntryOf(keyMap, call);
    if (!isSet(call)) requireNoExpiryNext(draft, call);
    if (entry.expiries.length > 0) return restoreTtl(draft, entry, call);
    if (isSet(call) && !isOnlyCache(entry, keyMap))
      refuse(
        'Nothing shows that the key is only a cache, so it may hold the only copy of its value.',
      );
    // Every SET of a cache, or every increment of a counter, leads to the same edit.
    const isAlike = isSet(call) || isOnlyCounted(entry);
    draft.oncePer(isAlike ? entry : call, 'add-expiry', () => expire(draft, entry, call));
  },
  example: {
    code: (client, key) => `// After each write, or in its transaction:
await ${client}.expire(${key}, ${DAY_SECONDS});`,
  },
};

function expire(draft: Draft, entry: KeyEntry, call: Call): void {
  const { keyMap } = draft.analysis;
  const writes = writesOf(entry, call);
  const isCache = isSet(call) || !!call.refill;
  const declarations = new Map<ts.SourceFile, Amount>();
  const ways = new Map(
    writes.map((write) => [write, isSet(write) && ownWayToExpire(draft, write)]),
  );
  const files = writes.map((write) => (ways.get(write) ? write : senderOf(keyMap, write)).at.file);
  const isNear = files.every((file) => canShare(draft.analysis, files[0], file));
  const shared = isNear && declareLimit(draft, files, ttlFor(entry, isCache));
  const ttlIn = (source: ts.SourceFile): Amount =>
    cached(declarations, source, () =>
      (shared || declareLimit(draft, [source.fileName], ttlFor(entry, isCache)))(source),
    );
  // A cache is written only on a miss, and a period's key only in its period: both may be renewed.
  const mayRenew = isCache || holesOf(entry.pattern).some(({ kind }) => kind === 'time');
  for (const [write, pass] of ways) if (pass) pass(ttlIn(draft.source(write.at.file)).text);
  atSenders(
    draft,
    writes.filter((write) => !ways.get(write)),
    {
      suffix: 'Expiring',
      rewrite(sender) {
        const ttl = ttlIn(draft.source(sender.at.file));
        if (isSet(sender)) addOptions(draft, sender, SET_OPTIONS[libraryOf(sender)].ttl, ttl.text);
        else if (mayRenew) renewExpiry(writeSite(draft, sender, ['expire']), ttl);
        else
          expireOnce(writeSite(draft, sender, ['ttl', 'expire']), ttl, {
            isAlone: writes.length === 1,
          });
      },
    },
  );
}

/** For a write that can leave the key without the TTL that another gives it. */
function restoreTtl(draft: Draft, entry: KeyEntry, call: Call): void {
  atSenders(draft, [call], {
    suffix: 'KeepingTtl',
    rewrite(sender) {
      const { file } = sender.at;
      const text = usualTtl(draft, entry, file);
      if (isSet(sender)) {
        const { ttl, keep } = SET_OPTIONS[libraryOf(sender)];
        if (!text && call.refill)
          refuse(
            `It runs on a miss, when there is no TTL to keep. Pass it the one at ${cite(entry.expiries[0].call.at)}.`,
          );
        return addOptions(draft, sender, text ? ttl : () => keep, text);
      }
      const site = writeSite(draft, sender, ['ttl', 'expire']);
      const seconds = text
        ? { text, isSet: true }
        : declareLimit(draft, [file], ttlFor(entry, false))(site.source);
      expireOnce(site, seconds, { isAlone: true });
    },
  });
}

/** The seconds that the key always gets, as an expression that means the same all over a file. */
function usualTtl(draft: Draft, { expiries }: KeyEntry, file: string): string | undefined {
  const texts = expiries.map(({ call }) => {
    const seconds = call.form === 'method' ? secondsIn(draft, call) : undefined;
    const isPortable = (name: ts.Node): boolean => call.at.file === file && isFixed(name);
    return seconds &&
      find(seconds, hasEffect).length === 0 &&
      variablesIn(seconds).every(isPortable)
      ? seconds.getText()
      : undefined;
  });
  return new Set(texts).size === 1 ? texts[0] : undefined;
}

function isOnlyCache({ pattern: { glob }, writers }: KeyEntry, keyMap: KeyMap): boolean {
  return (
    (refillsOf(keyMap).has(glob) || isCacheName(glob)) && writers.every(({ call }) => isSet(call))
  );
}

function isOnlyCounted({ writers }: KeyEntry): boolean {
  return writers.every(({ call }) => commandIs(call.command, 'increment'));
}

/** A write that is left as it is would drop the TTL, or make the key without one. */
function writesOf(entry: KeyEntry, call: Call): Call[] {
  const writes = entry.writers.map((use) => use.call);
  if (writes.every(isSet)) return writes;
  // In one function the last write is enough.
  const lasts = uniqueBy(writes.toReversed(), functionIdOf);
  const other = lasts.find((write) => functionIdOf(write) !== functionIdOf(call));
  if (other && !isOnlyCounted(entry))
    refuse(
      `Once the key has expired, the write at ${cite(other.at)} would make only a part of it.`,
    );
  return lasts;
}

/** What a miss refills may go after a day. Anything else stays until the user has chosen. */
function ttlFor({ pattern: { glob } }: KeyEntry, isCache: boolean): Limit {
  return {
    name: constantCase([...wordsOf(glob), 'ttl', 'seconds']),
    step: `choose how long \`${glob}\` is kept. At 0 it is kept for ever.`,
    harmless: isCache ? '24 * 60 * 60' : undefined,
  };
}

function addOptions(
  draft: Draft,
  call: Call,
  options: (seconds: string) => string,
  seconds = '',
): void {
  const site = methodSite(draft, call);
  if (site.args.length !== 2 || site.args.some((argument) => argument.getText().startsWith('...')))
    refuse(`${theCall(call)} already has options, or takes a callback.`);
  replaceArguments(site, 2, [argumentsIn(site.source, options(seconds))]);
  extendAssertions(site, (test) => argumentsIn(test, options('expect.any(Number)')));
}

function argumentsIn(source: ts.SourceFile, text: string): string {
  return restyle(`f(${text})`, styleOf(source)).slice('f('.length, -1);
}

/** The project's own function may set the TTL in a way that the analysis did not follow. */
function requireNoExpiryNext(draft: Draft, call: Call): void {
  const { node, args } = spotOf(draft, call);
  const next = find(functionOf(node), ts.isCallExpression).find(
    (other) =>
      other.pos >= node.end &&
      ts.isIdentifier(other.expression) &&
      isExpiringName(other.expression.text) &&
      other.arguments.some((argument) => argument.getText() === args[0]?.getText()),
  );
  if (next)
    refuse(
      `\`${next.expression.getText()}\` (${citeNode(next)}) may already see to the key's TTL.`,
    );
}
