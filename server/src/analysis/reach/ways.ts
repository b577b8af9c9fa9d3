// One step up: the entry points and calls from which a function's code is run.
import {
  isErrorName,
  isMemoizerName,
  isRunningName,
  isStoppedName,
  isTellingName,
} from '../../knowledge/names';
import { PATHS, rarerOf, type Path } from '../../model/witness';
import type { Evaluator } from '../evaluate/evaluator';
import type { Atom } from '../evaluate/values';
import { question } from '../question';
import { calleeOf, callersOf, filesUsing, takersOf } from '../search/callers';
import { sitesNamed } from '../search/sites';
import { hostOf, nameOf, pathOf, receiverOf } from '../summary/names';
import type { CallSite, Expr, Fn } from '../summary/types';
import { callsIn, guardsAround, callsOnName, handingsOf, invocationsOf } from './bodies';
import { known, pathAt } from './conditions';
import { filesWithName } from './definitions';
import { declaredEntry, exportedAs } from './declarations';
import { boundedBy, type Entry } from './entry';
import { guessedEntry, looksLikeHandler } from './guesses';
import { registered, triggerOf } from './registrations';
import { timer } from './timers';
import { isStaffAt, isStaffGuard } from './staff';

/** What a wrapper does with the function that it is given. */
export interface Handling {
  path: Path;
  isStaff: boolean;
  /** It may run it at any later time, so that a wrapper called at start-up says nothing. */
  isDeferred: boolean;
}

export interface Link extends Handling {
  site: CallSite;
  /** The call's result may be the function still, wrapped. */
  carries: boolean;
  /** The call only makes the function, which is run at most as often as that call's entry point allows. */
  isBound?: boolean;
}

export type Way = Entry | Link;

export const AT_ONCE: Handling = { path: 'always', isStaff: false, isDeferred: false };
const LATER: Handling = { ...AT_ONCE, isDeferred: true };
const MAX_WRAPPERS = 3;

const called = (site: CallSite): Link => ({ ...AT_ONCE, site, carries: false });

/** How a callback is run by the call that it is written in. That needs no search of other files. */
export const waysAround = question({
  fallback: [],
  answer: (ev, fn: Fn): Way[] => (fn.passedTo ? handed(ev, fn.passedTo, fn) : []),
});

export const waysInto = question({
  fallback: [{ runner: 'unknown' }],
  answer(ev, fn: Fn): Way[] {
    const declared = declaredEntry(ev, fn);
    if (declared) return [declared];
    const around = waysAround(ev, fn);
    // A method of an object that is passed on may be called by its name too.
    const isCallback = fn.passedTo?.args.includes(fn) || around.some((way) => !('site' in way));
    const ways = [...around, ...(isCallback ? [] : waysByName(ev, fn)), ...waysByReturn(ev, fn)];
    if (ways.length === 0 && fn.parent && !fn.memberOf && !looksLikeHandler(fn))
      return waysThrough(ev, fn.parent, false);
    return ways.length > 0 ? ways : [{ ...guessedEntry(ev, fn), uncalled: howUncalled(ev, fn) }];
  },
});

/** For a function with no caller. A base class, a decorator or a table's reader may call it unseen. */
function howUncalled(ev: Evaluator, fn: Fn): Entry['uncalled'] {
  const { name, memberOf, decorators, parent } = fn;
  const isInherited = !!memberOf?.base || !!memberOf?.interfaces.length;
  if (!name || name === 'default' || decorators || isInherited) return undefined;
  if (!memberOf && (parent || fn.module.tables.has(name))) return undefined;
  const isUnnamed = filesUsing(ev, fn).every(
    ({ module, names }) =>
      names.every(
        (local) =>
          !module.calls.has(local) && !module.passed.has(local) && !module.tables.has(local),
      ) &&
      (module === fn.module || !!memberOf || ev.program.has(module.file, 'barrel')),
  );
  return isUnnamed ? 'surely' : 'seemingly';
}

function waysByName(ev: Evaluator, fn: Fn): Way[] {
  const { module, name } = fn;
  if (name === undefined) {
    const onTheSpot = module.calls.get('')?.find(({ callee }) => callee === fn);
    return onTheSpot ? [called(onTheSpot)] : [];
  }
  const callers = callersOf(ev, fn).filter(({ isTest, isBinding }) => !isTest && !isBinding);
  const takers = takersOf(ev, fn);
  // A function that sets a timer for itself polls.
  const repeat = [...takers, ...callers.flatMap(({ site }) => site.fn?.passedTo ?? [])].find(
    (call) => call.name === 'setTimeout' && hostOf(call.fn) === fn && !isRetry(call),
  );
  const bound = fn.memberOf ? callsOnName(module, name).filter((call) => call.name === 'bind') : [];
  const isUnused = callers.length + takers.length === 0;
  return [
    ...(repeat ? [timer(ev, repeat, repeat)] : []),
    ...callers.map(({ site }) => called(site)),
    ...(isUnused ? namesakesOf(ev, fn).map(called) : []),
    ...takers.flatMap((call) => handed(ev, call, argumentNamed(call, name))),
    ...bound.map((site) => ({ ...LATER, site, carries: true })),
  ];
}

/** Calls by a method's telling name, on an object that was not followed or may be of another class of its interface. */
function namesakesOf(ev: Evaluator, fn: Fn): CallSite[] {
  const { memberOf, name = '' } = fn;
  if (!memberOf || !isTellingName(name)) return [];
  const mayBeIt = (atom: Atom): boolean =>
    memberOf.interfaces.length > 0 ||
    (atom.kind === 'closure' ? !!atom.node.isSignature : atom.kind !== 'external');
  return [...sitesNamed(filesUsing(ev, fn), [name])].filter(
    (site) =>
      ev.program.roleOf(site.module.file) !== 'test' &&
      receiverOf(site)?.kind !== 'this' &&
      calleeOf(ev, site).callee.every(mayBeIt),
  );
}

/** A timer that is set on one branch only, as in `if (isBusy) setTimeout(again, 500)`, ends with its cause. */
function isRetry(call: CallSite): boolean {
  return guardsAround(call).some(
    ({ test, holds, isAfterExit }) =>
      !isAfterExit && !known(test, holds).every(([part, has]) => isRunningFlag(part, has, call)),
  );
}

/** `if (!this.stopped)`, or `if (isRunning)` where the function goes on to nothing else. */
function isRunningFlag(part: Expr, has: boolean, { fn, guard }: CallSite): boolean {
  const name = nameOf(part) ?? '';
  return (
    (has ? isRunningName(name) : isStoppedName(name)) &&
    !hostOf(fn)!.exits.some((exit) => exit.guard === guard)
  );
}

/** An import may have renamed it. Then it is taken for the last argument, as a handler is. */
function argumentNamed(call: CallSite, name: string): Expr {
  const passed = call.module.passed.get(name)?.find((one) => one.call === call);
  return passed?.argument ?? call.args.at(-1)!;
}

/** A function that is returned goes wherever the result of its maker goes. */
function waysByReturn(ev: Evaluator, fn: Fn): Way[] {
  const isIt = (value: Expr): boolean =>
    value === fn || (value.kind === 'reference' && value.variable.values[0] === fn);
  if (!fn.parent?.returns.some(({ value }) => isIt(value))) return [];
  return waysThrough(ev, fn.parent, true);
}

/** A function that is made inside another, and whose callers are not found, is no busier than its maker. */
function waysThrough(ev: Evaluator, maker: Fn, carries: boolean): Way[] {
  return waysInto(ev, maker).map((way): Way => {
    if ('site' in way) return { ...way, isDeferred: true, carries, isBound: !carries };
    return boundedBy(way);
  });
}

/** Where the result of a call goes, when that result is a function. */
export const waysOnFrom = question({
  fallback: [],
  answer(ev, site: CallSite): Way[] {
    const { passedTo, assignedTo: name, module } = site;
    if (passedTo) return handed(ev, passedTo, site);
    if (name === undefined || site.awaited) return [];
    const exported = site.fn ? undefined : exportedAs(ev, site, name);
    if (exported) return [exported];
    const files = site.fn ? [{ module, names: [name] }] : filesWithName(ev, module, name);
    const isInScope = ({ start }: CallSite): boolean =>
      !site.fn || !!site.fn.memberOf || (site.fn.start <= start && start < site.fn.end);
    return files.flatMap((file) =>
      file.names.flatMap((local) => [
        ...(file.module.calls.get(local) ?? [])
          .filter((call) => call !== site && isInScope(call))
          .map(called),
        ...(file.module.passed.get(local) ?? [])
          .filter(({ call }) => isInScope(call))
          .flatMap(({ call, argument }) => handed(ev, call, argument)),
      ]),
    );
  },
});

/** What becomes of a function that a call is given. */
function handed(ev: Evaluator, call: CallSite, given: Expr, depth = 0): Way[] {
  const trigger = triggerOf(ev, call, given);
  const link = { site: call, carries: !call.awaited };
  if (trigger === 'inline') return [called(call)];
  if (trigger === 'memo') return [{ ...link, ...LATER, path: 'cached' }];
  if (trigger === 'failure' && call.fn) return [{ ...called(call), path: 'seldom' }];
  if (trigger) return [registered(ev, call, given, trigger)];
  if (takesResult(given)) return [called(call)];
  if (outlivesCaller(call)) return [{ runner: 'unknown' }];

  const index = call.args.indexOf(given);
  const wrappers = calleeOf(ev, call).callee.flatMap((atom) =>
    atom.kind === 'closure' ? atom.node : [],
  );
  const [wrapper] = wrappers.filter(({ isSignature }) => !isSignature);
  if (!wrapper || index < 0 || depth >= MAX_WRAPPERS) {
    const isMemoizer =
      !wrapper && pathOf(call.callee).split('.').some(isMemoizerName) && !isEvent(call);
    return [
      {
        ...link,
        ...LATER,
        path: isMemoizer ? 'cached' : 'always',
        isStaff: isGuarded(ev, call, given),
      },
    ];
  }
  const inside = [
    ...invocationsOf(wrapper, index).map((site): Way => ({
      ...called(site),
      isDeferred: site.fn !== wrapper,
    })),
    ...handingsOf(wrapper, index).flatMap((next) =>
      handed(ev, next.call, next.argument, depth + 1),
    ),
  ];
  // The project's own way to declare a route or a timer.
  const entries = inside.filter((way): way is Entry => !('site' in way));
  if (entries.length > 0) return entries.map((entry) => ({ ...entry, at: call, route: undefined }));
  const handling = handlingIn(ev, wrapper, inside as Link[]);
  return [{ ...link, ...handling, isStaff: handling.isStaff || isGuarded(ev, call, given) }];
}

function isEvent(call: CallSite): boolean {
  return call.name === 'on' && !!receiverOf(call);
}

/** `(error, reply) => ...` is run once for each call. */
function takesResult(given: Expr): boolean {
  return (
    given.kind === 'function' &&
    isErrorName(given.parameters[0]?.name ?? '') &&
    given.parameters.length === 2
  );
}

/** A listener on an emitter from outside the function is run by whoever emits, and not by its caller. */
function outlivesCaller(call: CallSite): boolean {
  let emitter = isEvent(call) ? receiverOf(call) : undefined;
  while (emitter?.kind === 'member') emitter = emitter.object;
  return emitter?.kind === 'reference' && !emitter.variable.owner;
}

/** `withRole('admin', handler)`, or `adminOnly(handler)` from a package. */
function isGuarded(ev: Evaluator, call: CallSite, given: Expr): boolean {
  const isHandler = given.kind !== 'function' || !given.parent || looksLikeHandler(given);
  const others = call.args.filter((argument) => argument !== given && argument.kind !== 'function');
  return isHandler && !!nameOf(call) && isStaffGuard(ev, { ...call, args: others });
}

function handlingIn(ev: Evaluator, wrapper: Fn, uses: Link[]): Handling {
  const isBatched =
    !!wrapper.stores &&
    invocationsOf(wrapper).length === 0 &&
    callsIn(wrapper).some(({ name }) => name === 'setTimeout' || name === 'setInterval');
  if (isBatched) return { ...LATER, path: 'cached' };
  if (uses.length === 0) return LATER;
  const paths = uses.map(({ site, path }) => PATHS.indexOf(rarerOf(path, pathAt(site))));
  return {
    path: PATHS[Math.min(...paths)],
    isStaff: uses.every(({ site, isStaff }) => isStaff || isStaffAt(ev, site)),
    isDeferred: uses.some(({ site, isDeferred }) => isDeferred || site.loop?.openEnded),
  };
}
