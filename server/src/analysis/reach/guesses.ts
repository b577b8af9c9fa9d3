// What paths, folders and signatures say of an entry point, where its code shows no more.
import {
  changesData,
  isHandlerSignature,
  isJobSignature,
  registrationsNamed,
} from '../../knowledge/frameworks';
import {
  isEditName,
  isHandlerFolderName,
  isMigrationName,
  isOccasionalName,
  isOperatorAreaName,
  isProbeName,
  isRareActionName,
  isScheduleAreaName,
  isScheduleName,
  isServiceStatusName,
  isStartUpName,
  isWorkerName,
} from '../../knowledge/names';
import { isAtLeast, type Runner } from '../../model/witness';
import { perObject } from '../../model/collections';
import type { Evaluator } from '../evaluate/evaluator';
import { question } from '../question';
import { hostOf, nameOf } from '../summary/names';
import type { CallSite, Fn, Span, Summary } from '../summary/types';
import type { Entry } from './entry';

/** A route that changes data counts for this much, as such requests are the fewer. Edits are fewer again. */
const WRITE_WEIGHT = 0.5;

interface Declared {
  path?: string;
  method?: string;
  routes?: number;
  /** It is middleware, and not the route's own handler. */
  isShared?: boolean;
}

/** A route that nothing was seen to guard. Only its path and its file can still say who it is for. */
export function route(
  ev: Evaluator,
  at: Span,
  { path = '', method, routes = 1, isShared }: Declared,
): Entry {
  const segments = path
    .split('/')
    .filter((part) => part && !/^(?:api|v\d+|[_-]|\(.*\))$/.test(part));
  const runner =
    runnerByName([...segments, ...folderNames(ev, at.module)]) ??
    (isServiceStatusName(segments[0] ?? '') && !/[:[{]/.test(path) ? 'probe' : 'route');
  const isRare = !isShared && segments.some(isRareActionName);
  const shown = path.replace(/\/\([^/]*\)|\/+(?=\/)|\/index$/g, '');
  const name = shown && !isShared ? [method, shown].filter(Boolean).join(' ') : undefined;
  const weight = changesData(method ?? ('name' in at ? String(at.name) : '')) ? WRITE_WEIGHT : 1;
  return {
    runner,
    at,
    routes: routes * weight * (isEditName(name ?? '') ? WRITE_WEIGHT : 1),
    route: name,
    path: isRare ? 'seldom' : undefined,
  };
}

/** Whether an entry point is for a seldom action, by its route or by the function that holds `first`. */
export function looksOccasional({ runner, route = '' }: Entry, first: CallSite): boolean {
  const [method, ...segments] = route.split(/[ /]+/).filter((part) => !/^[:[{]/.test(part));
  const [last, host] = [segments.at(-1), hostOf(first.fn)];
  const job = runner === 'job' ? host?.memberOf?.name : undefined;
  const names = [method, last, last && `${method} ${last}`, host?.name, job];
  return !isAtLeast(runner, 'timer') && names.some((name) => !!name && isOccasionalName(name));
}

/** The last folders of a file's path and its name: those above may be named for a whole product. */
function folderNames(ev: Evaluator, { file }: Summary): string[] {
  const path = ev.program.workspace.pathInRoot(file).replace(/\.\w+$/, '');
  return path
    .replace(/^.*\/src\//, '')
    .split('/')
    .slice(-4);
}

function runnerByName(names: string[]): Runner | undefined {
  if (names.some(isMigrationName)) return 'staff';
  // `admin/cron/digest` is run by the clock, and `admin/pause-cron` by hand.
  if (names.some(isScheduleAreaName)) return 'schedule';
  if (names.some(isOperatorAreaName)) return 'staff';
  if (names.some(isScheduleName)) return 'schedule';
  return names.some(isProbeName) ? 'probe' : undefined;
}

/** What a function that nothing was seen to call is, by its signature or its name. */
export const guessedEntry = question<Fn, Entry>({ fallback: { runner: 'unknown' }, answer: guess });

function guess(ev: Evaluator, fn: Fn): Entry {
  const { module, name = '' } = fn;
  const at = { module, start: fn.start, end: fn.start };
  if (looksLikeHandler(fn)) return route(ev, at, { path: siblingPathOf(fn), isShared: true });
  const folders = folderNames(ev, module);
  const isStartUp = isStartUpName(name) || fn.memberOf?.init === fn;
  const runner = isStartUp
    ? 'start-up'
    : runnerByName([name, nameOf(fn.passedTo ?? fn) ?? '', ...folders]);
  if (runner) return { runner, at };
  const takesJob = isJobSignature(fn.parameters.map(({ name }) => name));
  if (takesJob && (name === '' || isWorkerName(name))) return { runner: 'job', at };
  const isHandedOver = fn.passedTo && registrationsNamed(fn.passedTo.name).length === 0;
  return isHandedOver && folders.slice(0, -1).some(isHandlerFolderName)
    ? route(ev, at, { isShared: true })
    : { runner: 'unknown' };
}

export const looksLikeHandler = perObject(({ parameters }: Fn): boolean =>
  isHandlerSignature(parameters.map(({ name }) => name)),
);

/** In a table of routes, the path stands beside the handler. */
function siblingPathOf(fn: Fn): string | undefined {
  const table = fn.module.tables
    .get(fn.name ?? '')
    ?.find((one) => one.properties.get(fn.name!) === fn);
  return [...(table?.properties.values() ?? [])]
    .map((value) => (value.kind === 'function' ? value.returns[0]?.value : value))
    .flatMap((value) => (value?.kind === 'literal' ? String(value.value) : []))
    .find((text) => text.startsWith('/'));
}
