import { globsOverlap } from '../../keymap/globs';
import { deletesBeside } from '../../keymap/walks';
import { commandIs } from '../../knowledge/commands';
import { isPatternName } from '../../knowledge/names';
import type { Call, KeyUse } from '../../model/call';
import { perPair } from '../../model/collections';
import type { KeyEntry, KeyMap } from '../../model/key-map';
import { holesOf } from '../../model/key-pattern';
import { cite } from '../../model/location';
import { spelledFor } from '../clients';
import { requireMethods } from '../editing/client-type';
import type { Draft } from '../editing/draft';
import { useOwnScanner } from '../editing/reuse';
import { setCount } from '../editing/scan-options';
import {
  callHelper,
  type ClientSite,
  clientSite,
  helperFor,
  keepTypeArgument,
  replaceArguments,
} from '../editing/site';
import { requireUnstubbed } from '../editing/stubs';
import { quoted } from '../editing/style';
import { deleteByPage } from '../editing/sweeps';
import { atSenders } from '../editing/wrappers';
import { callsWhere, type Fix, Harm, isPressing, isRecurring, refuse } from '../fix';
import { keepNewcomers } from '../keys/drains';
import { mayReadAll } from '../keys/facts';
import { dropBounds, rangeOf } from '../keys/ranges';
import { possibleChanges, soleEntryOf } from '../keys/uses';

/** For each command: the helper's function, and the method that it calls. */
const PAGERS: Record<string, [string, string]> = {
  KEYS: ['scanKeys', 'scan'],
  HGETALL: ['scanHash', 'hscan'],
  HKEYS: ['scanHashFields', 'hscan'],
  HVALS: ['scanHashValues', 'hscan'],
  SMEMBERS: ['scanSet', 'sscan'],
  LRANGE: ['scanList', 'lrange'],
  XRANGE: ['scanStream', 'xrange'],
};
const SORTED_SET: [string, string] = ['scanSortedSet', 'zscan'];
/** Redis looks at this many keys in about a millisecond. */
const KEYS_PER_PAGE = 1000;
const MIN_PERIOD_MS = 5000;

const walksAll = ({ inLoop, runsToEnd }: Call): boolean => inLoop || !!runsToEnd;
const takesHugePages = ({ command, count = 0 }: Call): boolean =>
  command === 'SCAN' && count > 10 * KEYS_PER_PAGE;
const takesTinyPages = (call: Call): boolean =>
  call.command === 'SCAN' && walksAll(call) && (call.count ?? 0) <= KEYS_PER_PAGE / 4;

export const scan: Fix<Call> = {
  id: 'scan',
  grade: 'trade-off',
  subjects: callsWhere(
    (call) =>
      call.command === 'KEYS' ||
      takesHugePages(call) ||
      takesTinyPages(call) ||
      (mayReadAll(call) && call.command !== 'XREVRANGE'),
  ),
  // Of a reply that is only sliced, an expert would ask for less.
  applies: (facts) =>
    facts.finding.rule === 'keyspace-walk'
      ? !needsIndex(facts.subject, facts.keyMap) &&
        !seeksOneKey(facts.subject) &&
        (takesTinyPages(facts.subject) ? isPressing : isRecurring)(facts)
      : facts.finding.rule === 'unbounded-read' &&
        facts.subject.reply !== 'sliced' &&
        isPressing(facts),
  takesAlong: (call, other) =>
    call.command === 'KEYS'
      ? other.command === 'KEYS'
      : takesTinyPages(call) && takesTinyPages(other),
  takesUnflagged: true,
  title: (call) =>
    call.command !== 'SCAN'
      ? `Read a page at a time with ${(PAGERS[call.command] ?? SORTED_SET)[1].toUpperCase()} (no longer atomic)`
      : takesHugePages(call)
        ? `Scan ${KEYS_PER_PAGE} keys at a time (more round trips)`
        : `Scan ${KEYS_PER_PAGE} keys at a time${call.count ? `, not ${call.count}` : ''} (far fewer round trips; it still walks every key)`,
  rewrite(call, draft) {
    if (call.command === 'SCAN') return resizePages(call, draft);
    requireTimeToPage(call);
    requireMatches(call);
    keepNewcomers(draft, call);
    const rewrite = (sender: Call): void =>
      page(clientSite(draft, sender, { optional: true }), call);
    if (call.form === 'wrapper')
      atSenders(draft, [call], { suffix: 'Paged', rewrite, suitsAll: call.command === 'KEYS' });
    else rewrite(call);
  },
  example: {
    helper: { name: 'scan', imports: [...Object.values(PAGERS), SORTED_SET].map(([name]) => name) },
    code: (client, key, _library, command = '') =>
      command === 'LRANGE'
        ? `const all = await scanList(${client}, ${key}, 'tail'); // or 'head', if LPUSH fills it`
        : `const all = await ${(PAGERS[command] ?? SORTED_SET)[0]}(${client}, ${key});`,
  },
};

/**
 * A request that looks up one entity's keys would wait for a walk over all the others. One that
 * deletes them is an occasional action.
 */
function needsIndex(call: Call, keyMap: KeyMap): boolean {
  const { command, keys, witness, inLoop } = call;
  if (command !== 'KEYS') return false;
  if (witness?.runner !== 'route') return witness?.runner === 'every-request';
  const isForOne = keys.some(({ pattern }) =>
    holesOf(pattern).some(({ kind, name }) => kind === 'entity' && !!name),
  );
  return inLoop || (isForOne && !deletesBeside(keyMap, call) && witness.path === 'always');
}

/** A pattern that is built with no wildcard names its key, and needs no walk at all. */
function seeksOneKey({ keys }: Call): boolean {
  const isExact = ({ pattern: { parts } }: KeyUse): boolean =>
    typeof parts[0] === 'string' &&
    parts.every((part) =>
      typeof part === 'string' ? !/[*?[]/.test(part) : !!part.name && !isPatternName(part.name),
    );
  return keys.length > 0 && keys.every(isExact);
}

function requireTimeToPage({ command, witness }: Call): void {
  if (command === 'KEYS' && witness?.runner === 'timer' && (witness.periodMs ?? 0) < MIN_PERIOD_MS)
    throw new Harm('A timer runs it, so scans could pile up. Keep the names in a set instead.');
}

/** The client adds its prefix to keys but not to patterns. Paging would only find nothing more slowly. */
function requireMatches({ command, keys, client: { prefix } }: Call): void {
  if (command !== 'KEYS' || !prefix || keys.length === 0) return;
  const [head, ...rest] = prefix.glob.split('*');
  const mayHavePrefix = ({ pattern: { glob } }: KeyUse): boolean =>
    head ? globsOverlap(glob, `${head}*`) : /^[*?[]/.test(glob) || glob.includes(rest[0] ?? '');
  if (!keys.some(mayHavePrefix))
    throw new Harm(
      `The pattern lacks the client's prefix \`${prefix.glob}\`, so it finds none of that client's keys.`,
    );
}

function resizePages(call: Call, draft: Draft): void {
  if (!walksAll(call)) refuse('It reads only one page, and a shorter one would miss keys.');
  setCount(draft, call, KEYS_PER_PAGE);
}

/** `owner` is the call that decides the key, which may be that of a wrapper around the site. */
function page(site: ClientSite, owner: Call): void {
  const { call, draft, library } = site;
  const { cluster, major = 0, reshapesReplies } = call.client;
  const [pager, method] = PAGERS[call.command] ?? SORTED_SET;
  const range = call.command === 'KEYS' ? undefined : rangeOf(site);
  if (call.command !== 'KEYS' && !range?.whole)
    refuse(
      'It reads only a part of the collection, and paging covers whole reads. Give it a limit instead.',
    );
  // ioredis's `replyMapping` changes no reply but those with scores.
  if (reshapesReplies && (library !== 'ioredis' || range?.withScores))
    refuse(
      "The client's options change the shape of its replies, which the helper does not follow.",
    );
  if (
    call.command === 'HKEYS' &&
    (library === 'upstash' || (library === 'node-redis' && major < 5))
  )
    refuse('With this client a scan would send every value as well as the names.');

  const onCluster = call.command === 'KEYS' && cluster !== 'no' && library !== 'upstash';
  if (
    call.command === 'KEYS' &&
    !onCluster &&
    (useOwnScanner(site) || deleteByPage(site, KEYS_PER_PAGE))
  )
    return;
  if (!onCluster) requireMethods(site, [spelledFor(call, method)]);
  const isRaw = call.command === 'KEYS' && library === 'node-redis' && major < 5;
  requireUnstubbed(site, isRaw ? 'sendCommand' : spelledFor(call, method));
  const name = onCluster ? 'scanClusterKeys' : range?.withScores ? 'scanScores' : pager;
  const options =
    call.command === 'LRANGE'
      ? [growingEnd(draft.analysis.keyMap, soleEntryOf(draft.analysis.keyMap, owner))]
      : range?.descending
        ? ['descending']
        : [];
  keepTypeArgument(site);
  callHelper(site, draft.use(site.source, helperFor(call, 'scan'), name));
  replaceArguments(
    site,
    1,
    options.map((option) => quoted(option, site.style)),
  );
  dropBounds(site);
}

/** Offsets into a list hold still only from an end at which nothing happens. */
const growingEnd = perPair((keyMap: KeyMap, entry: KeyEntry): string => {
  const changes = possibleChanges(keyMap, entry);
  const shift = changes.find(
    ({ command }) => command !== 'LSET' && !commandIs(command, 'push', 'ignores-value'),
  );
  if (shift)
    refuse(
      `The ${shift.command} at ${cite(shift.at)} shifts the list, so paging by offset could skip elements.`,
    );
  const [head, tail] = ['LPUSH', 'RPUSH'].map((push) =>
    changes.some(({ command }) => command.startsWith(push)),
  );
  if (head && tail)
    refuse('The list is pushed at both ends, so paging by offset could repeat elements.');
  if (!head && !tail)
    refuse("The list's writers are not in the workspace, so it may be popped while it is paged.");
  return head ? 'head' : 'tail';
});
