import { callsBeside } from '../keymap/entries';
import { isCrowdName, isEditName, isKeyName, isKindName } from '../knowledge/names';
import type { Call } from '../model/call';
import { perObject } from '../model/collections';
import type { Severity } from '../model/finding';
import type { KeyMap } from '../model/key-map';
import { holesOf, isTelling, type Hole } from '../model/key-pattern';
import { locationId } from '../model/location';
import { isAtLeast, isUsual, MANY_ROUTES, standingOf, type Witness } from '../model/witness';
import { formatCount } from '../report/figures';
import {
  isInLibrary,
  isPaired,
  isUntraced,
  isWholeProgram,
  told,
  witnessOf,
} from './evidence/witness';
import { code } from './evidence/wording';
import type { Report, Rule } from './rule';

/** A page this long holds the server for milliseconds. */
const HUGE_COUNT = 10_000;

/** One stall in a longer time than this goes unnoticed. */
const SELDOM_MS = 15 * 60_000;

type Verdict = [severity: Severity, consequence: string] | undefined;

export const keyspaceWalk: Rule = {
  id: 'keyspace-walk',
  summary: 'KEYS, or a SCAN that is repeated or takes huge pages, walks every key on the server.',
  raisedBy: 'traffic',
  check: ({ calls, keyMap }) =>
    calls.flatMap((call): Report | [] => {
      const judge = call.command === 'KEYS' ? judgeKeys : call.command === 'SCAN' && judgeScan;
      if (!judge) return [];
      const { key, witness } = busiestKey(keyMap, call);
      const verdict = judge(call, witness, keyMap);
      if (!verdict || isForwarded(keyMap, witness)) return [];
      const message = `${call.command} ${verdict[1]}${key ? ` to find ${code(key)}` : ''}.`;
      const severity = witness.runner === 'test' ? 'hint' : verdict[0];
      return { severity, at: call.at, key, ...told(witness, message) };
    }),
};

const placesOfKeys = perObject(
  ({ calls }: KeyMap) =>
    new Set(
      calls.flatMap(({ command, namesCommand, at }) =>
        command === 'KEYS' && namesCommand ? locationId(at) : [],
      ),
    ),
);

/** An adapter passes on a KEYS that is written, and reported, further up its chain. */
function isForwarded(keyMap: KeyMap, { chain }: Witness): boolean {
  return chain.length > 1 && placesOfKeys(keyMap).has(locationId(chain.at(-2)!));
}

/** The pattern that the busiest caller looks for, with that caller. */
function busiestKey(keyMap: KeyMap, call: Call): { key?: string; witness: Witness } {
  const written = call.keys.filter(
    ({ pattern, fromCaller }) => !fromCaller && isTelling(pattern.glob),
  );
  // `feed:*:*` stands for each name that its type allows.
  const keys = written.filter(
    ({ pattern }) => !written.some((wider) => wider.pattern.glob === pattern.family),
  );
  keys.sort((a, b) => a.pattern.glob.length - b.pattern.glob.length);
  const general = { key: keys[0]?.pattern.glob, witness: witnessOf(keyMap, { call }) };
  if (keys.length < 2) return general;
  const chosen = keys.flatMap(({ pattern: { glob } }) => {
    const witness = call.witnessByKey?.get(glob);
    return witness && witness.runner !== 'nobody' ? { key: glob, witness } : [];
  });
  const [first] = chosen.sort((a, b) => standingOf(a.witness) - standingOf(b.witness));
  if (first && !isPaired(call, first.key)) return { witness: first.witness };
  return first ?? (call.witnessByKey ? { witness: general.witness } : general);
}

/** A search for one entity's keys is made once for each entity, so it is likely to be frequent. */
function isForEntity({ keys }: Call): boolean {
  const isEntity = ({ kind, name }: Hole): boolean =>
    kind === 'entity' && name !== '' && !isKindName(name) && !isKeyName(name);
  return keys.some(({ pattern }) => holesOf(pattern).some(isEntity));
}

/** The function's first attempt has the warning. */
function isRetry(keyMap: KeyMap, call: Call): boolean {
  const first = callsBeside(keyMap, call).find(({ command }) => command === call.command) ?? call;
  return (
    first.at.start < call.at.start && first.keys[0]?.pattern.glob === call.keys[0]?.pattern.glob
  );
}

/** A health check runs every few seconds, so it counts here. */
function judgeKeys(call: Call, witness: Witness, keyMap: KeyMap): Verdict {
  if (!call.namesCommand) return undefined;
  const { runner, uncalled, path, periodMs = 0 } = witness;
  const isRare =
    path === 'cached' ||
    (path === 'seldom' && isRetry(keyMap, call)) ||
    periodMs > SELDOM_MS ||
    (witness.isOccasional && (runner !== 'unknown' || !!witness.endsIn)) ||
    (isUntraced(keyMap, witness) && !isInLibrary(keyMap, witness));
  const isLive = (isAtLeast(runner, 'schedule') && !uncalled && !isRare) || runner === 'probe';
  return [
    isLive ? 'warning' : 'info',
    'blocks all other clients while it walks every key on the server',
  ];
}

function judgeScan(call: Call, witness: Witness, keyMap: KeyMap): Verdict {
  const { runner, path } = witness;
  const { count = 0, role, form } = call;
  if (count > HUGE_COUNT && (form !== 'wrapper' || role === 'owner'))
    return [
      isAtLeast(runner, 'start-up') && isUsual(path) ? 'warning' : 'info',
      `blocks Redis much as KEYS does, as it looks at ${formatCount(count)} keys in each step`,
    ];
  const isFull = call.inLoop || call.runsToEnd;
  // Nothing else runs between the steps of a script.
  if (isFull && form === 'lua') return judgeKeys(call, witness, keyMap);
  const isAsked = isAtLeast(runner, 'job') || runner === 'staff' || runner === 'probe';
  if (!isFull || role !== 'owner' || !isAsked) return undefined;
  return [isOften(call, witness, keyMap) ? 'warning' : 'info', 'walks every key on the server'];
}

/** A SCAN stalls nobody, so it matters only in numbers. People edit and delete far less than they read and add. */
function isOften(call: Call, witness: Witness, keyMap: KeyMap): boolean {
  const { runner, path, route = '', routes, isOccasional } = witness;
  if (runner === 'every-request') return isUsual(path);
  if (!isAtLeast(runner, 'route') || path !== 'always' || isOccasional) return false;
  if (runner === 'timer' || routes >= MANY_ROUTES / 2) return true;
  // In an application, a list of all the workers or feeds is mostly for its operators.
  const isForUsers =
    isForEntity(call) || call.keys.some(({ pattern }) => isCrowdName(pattern.glob));
  return !isEditName(route) && (isForUsers || !isWholeProgram(keyMap));
}
