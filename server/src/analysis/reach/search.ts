// Searches upwards from a command, through callers and callbacks, for the busiest entry point.
import { commandOfMethod } from '../../knowledge/clients';
import { locate } from '../../model/location';
import {
  isAtLeast,
  isUsual,
  MANY_ROUTES,
  NO_WITNESS,
  rarerOf,
  standingOf,
  type Witness,
} from '../../model/witness';
import type { Evaluator } from '../evaluate/evaluator';
import { question } from '../question';
import type { CallSite, Fn, Loop } from '../summary/types';
import { branchesAt, isOnlyInTests, isUnreached, pathAt } from './conditions';
import { declaredEntry, exportedAs } from './declarations';
import { boundedBy, type Entry } from './entry';
import { guessedEntry, looksLikeHandler, looksOccasional } from './guesses';
import { timer } from './timers';
import { dependsOnArguments, pathGiven } from './given';
import { isStaffAt } from './staff';
import { AT_ONCE, waysAround, waysInto, waysOnFrom, type Link, type Way } from './ways';

/**
 * `busiest` counts the routes that lead to a call, `any` is content with one, and `local` stays in
 * the function that holds it. Each caller that is looked for may cost the parsing of several files.
 */
export const BUDGETS = {
  busiest: { distance: 8, functions: 60 },
  any: { distance: 6, functions: 20 },
  local: { distance: 0, functions: 0 },
};

export interface Goal {
  budget: keyof typeof BUDGETS;
  command: string;
  /** One such command is costly, so that a timer matters more than a route. */
  isCostly: boolean;
  /** The innermost loop around the command turns a cursor, and is no polling. */
  ownsLoop: boolean;
}

interface Step extends Link {
  /** How many named functions lie between this call and the first. */
  distance: number;
  /** How many conditions on the way each leave out a good part of the runs. */
  branches: number;
  below?: Step;
  /** The loop of the command itself is still to come. */
  ownsLoop: boolean;
  /** What to take it for, if the way ends in nothing better. */
  guess?: Entry;
}

interface Found extends Entry {
  path: Witness['path'];
  isOccasional: boolean;
  step: Step;
}

const MAX_STEPS = 400;
/** Each branch is taken to halve the runs. Behind this many, a call is on a rare path. */
const RARE_BRANCHES = 4;
/** A loop further up than this repeats some larger piece of work. */
const POLLING_DISTANCE = 2;

/** What is true of a call wherever the search came from. */
const factsAt = question({
  fallback: { isStaff: false },
  answer(ev, site: CallSite): { isStaff: boolean; runner?: 'script' | 'test' | 'nobody' } {
    if (isUnreached(site)) return { isStaff: false, runner: 'nobody' };
    const role = ev.program.roleOf(site.module.file);
    const runner = isOnlyInTests(site)
      ? 'test'
      : role === 'script' || role === 'test'
        ? role
        : undefined;
    return { isStaff: !runner && isStaffAt(ev, site), runner };
  },
});

/** `chains` each hold a call on a client, then the callers through which the search must start. */
export function searchWitness(ev: Evaluator, chains: (readonly CallSite[])[], goal: Goal): Witness {
  return new Search(ev, goal).from(chains);
}

class Search {
  private readonly pending: Step[] = [];
  private readonly found: Found[] = [];
  /** The ways in which each function has been reached. */
  private readonly seen = new Map<Fn | CallSite, Set<string>>();
  private readonly climbed = new Set<Fn>();
  private readonly userRoutes = new Map<string, number>();
  private hasRoute = false;
  private isSettled = false;

  constructor(
    private readonly ev: Evaluator,
    private readonly goal: Goal,
  ) {}

  from(chains: (readonly CallSite[])[]): Witness {
    for (const chain of chains) this.start(chain);
    for (const step of this.pending) {
      if (this.isSettled) break;
      const { budget, isCostly } = this.goal;
      // A timer that is close by outranks a route, where each command is costly.
      const mayBeBusier =
        budget === 'busiest'
          ? (isUsual(step.path) && step.branches <= 1) || step.distance <= 1
          : isCostly && step.distance <= 1;
      if (!this.hasRoute || mayBeBusier) this.visit(step);
    }
    return this.witness();
  }

  private start(chain: readonly CallSite[]): void {
    let step: Step | undefined;
    for (const site of chain) {
      const ownsLoop = step ? step.ownsLoop && !step.site.loop?.openEnded : this.goal.ownsLoop;
      const below: Step | undefined = step && this.throughCallbacks(this.entering(step));
      step = {
        branches: 0,
        ...(below ?? AT_ONCE),
        site,
        carries: false,
        distance: 0,
        below,
        ownsLoop,
      };
    }
    this.pending.push(step!);
  }

  /** A wrapper may send its command from a callback, which is as good as a condition. */
  private throughCallbacks(step: Step): Step {
    let { path } = step;
    for (let fn = step.site.fn; fn && fn.name === undefined; fn = fn.parent)
      for (const way of waysAround(this.ev, fn)) if ('site' in way) path = rarerOf(path, way.path);
    return { ...step, path };
  }

  private entering(step: Step, isStaffHere = factsAt(this.ev, step.site).isStaff): Step {
    const { site, path, isStaff, isDeferred, below } = step;
    // A callback's conditions include those around the call that it is written in.
    const isAround =
      !!below?.site.fn && below.site.fn.name === undefined && below.site.fn.passedTo === site;
    const branches = step.branches + (isAround ? 0 : branchesAt(site));
    return {
      ...step,
      branches,
      path: rarerOf(
        path,
        branches < RARE_BRANCHES ? pathAt(site) : rarerOf('seldom', pathAt(site)),
      ),
      isStaff: isStaff || isStaffHere,
      isDeferred: isDeferred || (!!site.loop?.openEnded && !step.ownsLoop),
    };
  }

  private visit(arriving: Step): void {
    const { ev } = this;
    const { distance: maxDistance, functions } = BUDGETS[this.goal.budget];
    const { site, distance, carries } = arriving;
    const { runner, isStaff } = factsAt(ev, site);
    if (runner) return this.note({ runner, at: site }, arriving);
    const onward = carries && maxDistance > 0 ? waysOnFrom(ev, site) : [];
    if (onward.length > 0) return this.follow(site, onward, arriving);

    const step = this.entering(arriving, isStaff);
    if (step.isStaff) return this.note({ runner: 'staff', at: site }, step);
    const loop = distance <= POLLING_DISTANCE && pollingLoop(step);
    if (loop) return this.note(timer(ev, loop, loop.pause!, 'job'), step);
    const { fn } = site;
    if (!fn) return this.note(exportedAs(ev, site, '') ?? { runner: 'start-up', at: site }, step);
    if (fn.name !== undefined && !fn.passedTo && !this.climbed.has(fn)) {
      const mayClimb = distance < maxDistance && this.climbed.size < functions;
      if (!mayClimb) return this.note(declaredEntry(ev, fn) ?? { runner: 'unknown' }, step);
      this.climbed.add(fn);
    }

    const ways = maxDistance > 0 ? waysInto(ev, fn) : waysAround(ev, fn);
    const [only] = ways;
    if (!only) return this.note({ runner: 'unknown' }, step);
    if (!('site' in only) && !only.at && this.isForwardedBy(fn, step))
      return this.note({ runner: 'nobody' }, step);
    const isReturned = carries && fn.returns.some(({ value }) => value === site);
    const guess =
      looksLikeHandler(fn) || (fn.passedTo && !step.guess) ? guessedEntry(ev, fn) : undefined;
    this.follow(fn, isReturned ? ways.map((way) => ({ ...way, carries: true })) : ways, {
      ...step,
      guess: guess?.at ? guess : step.guess,
    });
  }

  /** `keys(pattern) { return client.keys(pattern); }` */
  private isForwardedBy({ name = '' }: Fn, { distance, site }: Step): boolean {
    const isPassedOn = distance === 0 || site.name === name;
    return isPassedOn && commandOfMethod(name)?.[0] === this.goal.command;
  }

  private follow(from: Fn | CallSite, ways: Way[], step: Step): void {
    const asksCaller = from.kind === 'function' && dependsOnArguments(step.site);
    const manner = `${step.path} ${step.isStaff} ${step.isDeferred} ${asksCaller && step.site.start}`;
    const manners = this.seen.get(from) ?? new Set();
    if (manners.has(manner)) return;
    this.seen.set(from, manners.add(manner));
    const isLexical = (site: CallSite): boolean => from.kind === 'call' || site === from.passedTo;
    for (const way of ways) {
      if ('site' in way && this.pending.length > MAX_STEPS)
        return this.note({ runner: 'unknown' }, step);
      const given =
        'site' in way && asksCaller ? pathGiven(this.ev, way.site, step.site) : 'always';
      if (!('site' in way)) this.note(way, step);
      else if (!given) this.note({ runner: 'nobody' }, step);
      else
        this.pending.push({
          site: way.site,
          carries: way.carries,
          branches: step.branches,
          path: rarerOf(rarerOf(step.path, way.path), given),
          isStaff: step.isStaff || way.isStaff,
          isDeferred: step.isDeferred || way.isDeferred,
          distance: step.distance + (isLexical(way.site) ? 0 : 1),
          below: step,
          ownsLoop: step.ownsLoop && !step.site.loop?.openEnded,
          guess: step.guess,
          isBound: step.isBound || way.isBound,
        });
    }
  }

  private note(met: Entry, step: Step): void {
    const reached = step.isBound ? boundedBy(met) : met;
    // What start-up hands to something else may be run at any time.
    const isLoose =
      reached.runner === 'unknown' || (reached.runner === 'start-up' && step.isDeferred);
    const entry =
      isLoose && !reached.path
        ? (step.guess ?? (reached.runner === 'unknown' ? reached : { runner: 'unknown' }))
        : reached;
    const runner = step.isStaff && isAtLeast(entry.runner, 'unknown') ? 'staff' : entry.runner;
    const path = rarerOf(step.path, entry.path ?? 'always');
    const isOccasional = looksOccasional(entry, step.site);
    this.found.push({ ...entry, runner, path, isOccasional, step });
    if (runner === 'route' && isUsual(path)) {
      const weight = (entry.routes ?? 1) * 0.5 ** step.branches;
      this.userRoutes.set(
        placeOf(entry),
        Math.max(weight, this.userRoutes.get(placeOf(entry)) ?? 0),
      );
    }
    this.hasRoute ||= isAtLeast(runner, 'route') && isUsual(path) && !isOccasional;
    this.isSettled ||=
      (runner === 'every-request' && path === 'always') || this.routes() >= MANY_ROUTES;
  }

  private routes(): number {
    return [...this.userRoutes.values()].reduce((sum, routes) => sum + routes, 0);
  }

  private uncalled(): Witness['uncalled'] {
    const ends = this.found.filter(({ runner }) => runner === 'unknown').map((one) => one.uncalled);
    return ends.includes(undefined)
      ? undefined
      : ends.includes('seemingly')
        ? 'seemingly'
        : 'surely';
  }

  private witness(): Witness {
    if (this.found.length === 0) return NO_WITNESS;
    const isByRequests = this.routes() >= (this.goal.isCostly ? MANY_ROUTES : 1);
    const isScheduled = this.found.some(({ runner }) => runner === 'schedule');
    const best = this.found
      .filter(({ runner }) => !isByRequests || runner !== 'timer')
      // A caller that nothing calls says less than one that the clock runs.
      .filter(({ runner, uncalled }) => !isScheduled || runner !== 'unknown' || !uncalled)
      .reduce((a, b) =>
        (standingOf(b) - standingOf(a) ||
          Number(b.isOccasional) - Number(a.isOccasional) ||
          (a.routes ?? 0) - (b.routes ?? 0)) < 0
          ? b
          : a,
      );
    const places = best.at ? [best.at] : [];
    for (let step: Step | undefined = best.step; step; step = step.below)
      if (step.site !== places.at(-1) && !step.carries) places.push(step.site);
    const count = (runner: Found['runner']): number =>
      new Set(this.found.filter((one) => one.runner === runner).map(placeOf)).size;
    return {
      runner: best.runner,
      path: best.path,
      route: best.route,
      periodMs: best.periodMs,
      chain: best.at
        ? places.map((place) => ({ ...locate(place), callee: (place as CallSite).name }))
        : [],
      routes: this.routes(),
      uncalled: best.runner === 'unknown' ? this.uncalled() : undefined,
      endsIn:
        best.runner === 'unknown'
          ? this.ev.program.workspace.manifests.purposeOf(best.step.site.module.file)
          : undefined,
      isOccasional:
        best.isOccasional &&
        this.found.every(
          (one) => one.isOccasional || one.uncalled || !isAtLeast(one.runner, 'unknown'),
        ),
      isMostlyStaff: best.runner === 'route' && count('staff') >= count('route'),
    };
  }
}

function placeOf({ at }: Entry): string {
  return `${at?.module.file}:${at?.start}`;
}

/** The loop around a call that waits and then does the same again. */
function pollingLoop({ site, ownsLoop }: Step): Loop | undefined {
  let isOwn = ownsLoop;
  for (let loop = site.loop; loop; loop = loop.parent) {
    if (!loop.openEnded) continue;
    if (loop.pause && !loop.hasDeadline && !isOwn) return loop;
    isOwn = false;
  }
  return undefined;
}
