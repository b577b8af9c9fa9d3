// Who runs a call, as rules weigh it and messages tell it.
import { isDeepStrictEqual } from 'node:util';
import type { Call } from '../../model/call';
import { perObject } from '../../model/collections';
import type { Related, Severity } from '../../model/finding';
import type { KeyMap, Use } from '../../model/key-map';
import { cite, locationId } from '../../model/location';
import {
  isAtLeast,
  isUsual,
  MANY_ROUTES,
  NO_WITNESS,
  type Runner,
  type Witness,
} from '../../model/witness';
import { formatDuration } from '../../report/figures';
import type { Report } from '../rule';
import { code, plain } from './wording';

/** With this many entry points that use Redis, a workspace is an application and no library. */
const MANY_ENTRIES = 8;

const entriesIn = perObject(({ calls }: KeyMap): number => {
  const entries = calls.flatMap(({ witness }) =>
    witness?.chain[0] && isAtLeast(witness.runner, 'staff') ? locationId(witness.chain[0]) : [],
  );
  return new Set(entries).size;
});

/** With this many calls, a workspace is a whole program and no snippet. */
const MANY_CALLS = 25;

export const isWholeProgram = perObject(
  (keyMap: KeyMap): boolean =>
    entriesIn(keyMap) >= MANY_ENTRIES ||
    keyMap.calls.filter(({ role, fileRole }) => role === 'owner' && fileRole === 'application')
      .length >= MANY_CALLS,
);

/** Whether no entry point was found in a program that should show one. Most such code seldom runs. */
export function isUntraced(keyMap: KeyMap, { runner, endsIn }: Witness): boolean {
  return runner === 'unknown' && (endsIn === 'application' || isWholeProgram(keyMap));
}

/** Whether its callers are in other projects. A package among an application's own is no library. */
export function isInLibrary(keyMap: KeyMap, { endsIn }: Witness): boolean {
  return endsIn === 'library' && entriesIn(keyMap) < MANY_ENTRIES;
}

/** The witness of a call, for one of its keys if that is given. */
export function witnessOf(
  keyMap: KeyMap,
  { call, key }: Pick<Use, 'call'> & Partial<Use>,
): Witness {
  const witness = (key && call.witnessByKey?.get(key.pattern.glob)) ?? call.witness ?? NO_WITNESS;
  // The callers of a snippet or a library are elsewhere. In an application it is dead code.
  if (witness.uncalled && (isInLibrary(keyMap, witness) || !isUntraced(keyMap, witness)))
    return { ...witness, uncalled: undefined };
  if (witness.uncalled === 'surely') return { ...witness, runner: 'nobody' };
  // A command outside any function, where nothing is served, is a snippet that could run anywhere.
  const isSnippet = witness.runner === 'start-up' && !call.within?.name && entriesIn(keyMap) === 0;
  return isSnippet ? NO_WITNESS : witness;
}

/** Whether the witness of a key is known to go with it. One chain for two keys was not followed far enough. */
export function isPaired({ keys, witnessByKey }: Call, glob: string): boolean {
  const { chain } = witnessByKey?.get(glob) ?? {};
  const isShared = ([other, witness]: [string, Witness]): boolean =>
    other !== glob && isDeepStrictEqual(witness.chain, chain);
  return keys.length === 1 || (!!chain && ![...witnessByKey!].some(isShared));
}

/** Whether users, events or the clock run it as a matter of course. An unknown caller may. */
export function isRoutine({ runner, path, uncalled }: Witness): boolean {
  return isAtLeast(runner, 'schedule') && isUsual(path) && !uncalled;
}

export function isOnEveryRequest({ runner, path, routes }: Witness): boolean {
  return path === 'always' && (runner === 'every-request' || routes >= MANY_ROUTES);
}

/** What only staff, a script or a rare path runs is no warning. */
export function weighed(severity: Severity, witness: Witness): Severity {
  if (witness.runner === 'test') return 'hint';
  return severity === 'warning' && !isRoutine(witness) ? 'info' : severity;
}

const LEADS: Record<Exclude<Runner, 'route'>, string> = {
  'every-request': 'On every request',
  timer: 'On a timer',
  job: 'In background work',
  unknown: '',
  schedule: 'On a schedule',
  staff: 'When staff ask',
  probe: 'In a health check',
  'start-up': 'At start-up',
  script: 'In a script',
  test: 'In a test',
  nobody: 'Though no caller was found',
};

const STARTS: Partial<Record<Runner, string>> = {
  'every-request': 'Every request passes here.',
  timer: 'It is repeated here.',
  route: 'Requests come in here.',
  staff: 'Only staff get here.',
};

function leadOf(witness: Witness): string {
  const { runner, path, route, routes, periodMs, chain } = witness;
  const place = chain[0] ? ` (${cite(chain[0])})` : '';
  if (isAtLeast(runner, 'unknown') && !isUsual(path))
    return path === 'cached'
      ? 'Behind what looks like a local cache'
      : 'On a fallback or rare path';
  if (runner === 'every-request' && path !== 'always') return `On some requests${place}`;
  if (runner === 'route' && routes >= MANY_ROUTES) return `On ${MANY_ROUTES} routes or more`;
  // Not every branch on the way need be open to this entry point.
  const on = path === 'always' ? 'On' : 'In code reached from';
  if (runner === 'route' && route)
    return route.includes('/') ? `${on} ${plain(route, 48)}` : `${on} ${code(route)}${place}`;
  if (runner === 'route') return `${on} a request${place}`;
  if (runner === 'timer' && periodMs) return `${on} a timer of ${formatDuration(periodMs)}${place}`;
  return LEADS[runner] + (isAtLeast(runner, 'schedule') && runner !== 'unknown' ? place : '');
}

/** A message that leads with the witness, and the chain as its related places. */
export function told(
  witness: Witness,
  what: string,
  related: Related[] = [],
): Pick<Report, 'message' | 'related'> {
  const lead = leadOf(witness);
  const start = witness.route ? `${plain(witness.route, 48)} starts here.` : STARTS[witness.runner];
  const chain = witness.chain.slice(0, -1).map(({ callee, ...at }, index) => ({
    at,
    message:
      index === 0 ? (start ?? 'The work starts here.') : `It calls ${code(callee ?? '')} here.`,
  }));
  const message = lead ? `${lead}, ${what}` : what[0].toUpperCase() + what.slice(1);
  return { message, related: [...chain, ...related] };
}
