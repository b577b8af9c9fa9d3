// Entry points that a call sets up: `app.get('/cart', show)`.
import {
  isErrorSignature,
  listed,
  registrationsNamed,
  type Registration,
  type Trigger,
} from '../../knowledge/frameworks';
import type { Evaluator } from '../evaluate/evaluator';
import { childrenOf, pathOf } from '../summary/names';
import type { CallSite, Expr } from '../summary/types';
import { definitionsOf } from './definitions';
import { isOnRouter, pathIn, placingOf, routesBehind } from './routers';
import { isStaffGuard } from './staff';
import { type Entry, plain } from './entry';
import { cronIn, timer } from './timers';
import { route } from './guesses';

/** What a call does with a function among its arguments, if a framework or the config says. */
export function triggerOf(ev: Evaluator, call: CallSite, given: Expr): Trigger | undefined {
  const fits = ({ first, options, onRouter, trigger }: Registration): boolean =>
    // With no word on when, `schedule(work)` only puts it off.
    (trigger !== 'timer' || call.args.some((argument) => argument !== given)) &&
    (!first || first.test(pathIn(call) ?? '')) &&
    (!options || listed(options).includes(optionOf(call.args, given) ?? '')) &&
    (!onRouter || isOnRouter(ev, call));
  const { entryPoints } = ev.program.workspace.configs.of(call.module.file);
  if (entryPoints.some((name) => `.${pathOf(call.callee)}`.endsWith(`.${name}`))) return 'route';
  if (call.args.some((argument) => cronIn(argument) !== undefined)) return 'timer';
  const trigger = registrationsNamed(call.name).find(fits)?.trigger;
  const isForErrors = (one: Expr): boolean =>
    one.kind === 'function' && isErrorSignature(one.parameters.map(({ name }) => name));
  return trigger === 'middleware' && definitionsOf(ev, given).some(isForErrors)
    ? 'failure'
    : trigger;
}

/** The name under which a function stands among some options, however deep. */
function optionOf(options: Expr[], given: Expr): string | undefined {
  for (const object of options)
    for (const [name, value] of object.kind === 'object' ? object.properties : []) {
      const found = value === given ? name : optionOf([value], given);
      if (found) return found;
    }
  return undefined;
}

/** The entry point that a call makes of a function. */
export function registered(ev: Evaluator, call: CallSite, given: Expr, trigger: Trigger): Entry {
  if (trigger === 'timer') return timer(ev, call, call);
  if (trigger !== 'route' && trigger !== 'middleware') return plain(trigger, call);
  const { prefix, isStaff } = placingOf(ev, call);
  const place = call.args.findIndex((argument) => holds(argument, given));
  // Options may hold both the handler and its guards.
  const guards = call.args.slice(0, place + (call.args[place]?.kind === 'object' ? 1 : 0));
  if (isStaff || guards.some((guard) => isStaffGuard(ev, guard)))
    return { runner: 'staff', at: call };
  const declared = describing(ev, call);
  const own = pathIn(declared);
  if (trigger === 'middleware') {
    const routes = routesBehind(ev, call);
    if (routes === Infinity) return plain('global', call);
    return route(ev, call, {
      path: prefix + (own?.startsWith('/') ? own : ''),
      routes,
      isShared: true,
    });
  }
  const path =
    own === undefined ? (call.args.at(-1) === given ? call.assignedTo : '') : prefix + own;
  return route(ev, call, { path, method: own?.startsWith('/') ? methodIn(declared) : undefined });
}

/** `app.openapi(route, handler)` takes its path from the call that made `route`. */
function describing(ev: Evaluator, call: CallSite): CallSite {
  const [made] = call.args.length > 1 ? definitionsOf(ev, call.args[0]) : [];
  return made?.kind === 'call' && pathIn(made)?.startsWith('/') ? made : call;
}

function holds(argument: Expr, given: Expr): boolean {
  const isHolder = /^(?:object|array|cast)$/.test(argument.kind);
  return (
    argument === given || (isHolder && childrenOf(argument).some((part) => holds(part, given)))
  );
}

function methodIn({ name, args: [first] }: CallSite): string | undefined {
  const method = first?.kind === 'object' ? first.properties.get('method') : undefined;
  if (first?.kind !== 'object') return name.toUpperCase();
  return method?.kind === 'literal' ? String(method.value).toUpperCase() : undefined;
}
