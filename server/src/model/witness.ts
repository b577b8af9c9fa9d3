import type { Location } from './location';

/** Who runs a call, the most serious first. */
export const RUNNERS = [
  'every-request',
  'timer',
  'route',
  'job',
  'unknown',
  'schedule',
  'staff',
  'probe',
  'start-up',
  'script',
  'test',
  'nobody',
] as const;
export type Runner = (typeof RUNNERS)[number];

/**
 * How many of an entry point's runs get to a call. `seldom` is an error path, a fallback or a
 * throttle. With `cached`, the process keeps the result for later runs.
 */
export const PATHS = ['always', 'sometimes', 'seldom', 'cached'] as const;
export type Path = (typeof PATHS)[number];

/** Others install a `library`. An `application` is started. */
export type Purpose = 'library' | 'application';

/** The busiest chain of calls that leads to a command. */
export interface Witness {
  runner: Runner;
  path: Path;
  /** A route as it is declared, such as `GET /cart`. */
  route?: string;
  /** How often a timer fires, where the code says. */
  periodMs?: number;
  /** The entry point, then each call on the way down. Empty where none was found. */
  chain: (Location & { callee?: string })[];
  /** The users' routes that get to the call, each halved for every branch on the way. They are all counted only for a shared key. */
  routes: number;
  /** Staff get to it by at least as many routes as users do. */
  isMostlyStaff: boolean;
  /** The runner is unknown because no caller was found. With `surely`, nothing even names the function. */
  uncalled?: 'surely' | 'seemingly';
  /** The runner is unknown, and the chain ends in a package of this kind. */
  endsIn?: Purpose;
  /** Each entry point is for something that people seldom do, such as cancelling or clearing. */
  isOccasional?: boolean;
}

/** A key that this many routes use is in effect used on every request. */
export const MANY_ROUTES = 8;

export const NO_WITNESS: Witness = {
  runner: 'unknown',
  path: 'always',
  chain: [],
  routes: 0,
  isMostlyStaff: false,
};

export function isAtLeast(runner: Runner, least: Runner): boolean {
  return RUNNERS.indexOf(runner) <= RUNNERS.indexOf(least);
}

export function isBackground(runner: Runner): boolean {
  return runner === 'timer' || runner === 'job' || runner === 'schedule';
}

export function isUsual(path: Path): boolean {
  return path === 'always' || path === 'sometimes';
}

export function rarerOf(a: Path, b: Path): Path {
  return PATHS.indexOf(a) > PATHS.indexOf(b) ? a : b;
}

/** Lower is busier. Users' traffic on a rare path comes after an unknown caller, and before staff. */
export function standingOf({ runner, path }: Pick<Witness, 'runner' | 'path'>): number {
  const place = RUNNERS.indexOf(runner) * PATHS.length + PATHS.indexOf(path);
  if (!isAtLeast(runner, 'unknown')) return 200 + place;
  if (!isUsual(path)) return 100 + place;
  // A route that always gets there says more than a branch of some middleware.
  return runner === 'every-request' && path === 'sometimes' ? 2 * PATHS.length + 0.5 : place;
}

export function busierOf(a: Witness, b: Witness): Witness {
  return standingOf(b) < standingOf(a) ? b : a;
}
