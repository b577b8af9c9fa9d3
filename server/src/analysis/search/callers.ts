import { LENDS_CLIENT } from '../../redis/clients';
import { argumentsOf, targetsOf } from '../evaluate/calling';
import type { Evaluator } from '../evaluate/evaluator';
import { listOf, UNKNOWN_VALUE, type Argument, type Atom, type Value } from '../evaluate/values';
import { receiverOf } from '../summary/names';
import type { CallSite, Fn, Summary } from '../summary/types';
import { filesNaming, type NamedIn } from './sites';

export interface Caller {
  site: CallSite;
  /** With those that `bind` has fixed. */
  args: Argument[];
  isTest: boolean;
  /** It only fixes arguments, and does not call. */
  isBinding?: boolean;
}

export function isFunction(atom: Atom, fn: Fn): boolean {
  if (atom.kind === 'class') return atom.node.init === fn;
  return atom.kind === 'closure' && atom.node === fn;
}

/** The files that may use a named function. */
export function filesUsing(ev: Evaluator, fn: Fn): NamedIn[] {
  return ev.ask(fn, 'files', 'look-up', [], () => {
    const { module, memberOf, name = '' } = fn;
    const isConstructor = memberOf?.init === fn;
    const writes = module.writes.get(name)?.filter(({ value }) => value === fn) ?? [];
    const isMember =
      !isConstructor &&
      (!!memberOf ||
        writes.length > 0 ||
        module.tables.has(name) ||
        ((module.aliases.has(name) || module.exposed.has(name)) && !module.exports.has(name)));
    // A method is also reached through the object that it is added to, and through the types that it implements.
    const owners = [
      ...writes.map(({ target }) => target),
      ...(isConstructor ? [] : [...(memberOf?.interfaces ?? []), ...(memberOf?.base ? [memberOf.base] : [])]),
    ];
    const homes = ev.evaluateAll(owners, undefined).flatMap(homeOf);
    return filesNaming(ev, { name, homes: [...new Set([module, ...homes])], isMember, className: memberOf?.name, isConstructor });
  });
}

function homeOf(atom: Atom): Summary[] {
  if (atom.kind === 'module') return [atom.node];
  if (atom.kind === 'type') return 'module' in atom.of ? [atom.of.module] : [];
  return 'node' in atom ? [atom.node.module] : [];
}

/** What a call site calls, in any run. */
export function calleeOf(ev: Evaluator, site: CallSite): ReturnType<typeof targetsOf> {
  return ev.ask(site, 'callee', 'look-up', { callee: UNKNOWN_VALUE, args: [] }, () => targetsOf(ev, site, undefined));
}

export function callersOf(ev: Evaluator, fn: Fn): Caller[] {
  return ev.ask(fn, 'callers', 'look-up', [], () => {
    const sites = filesUsing(ev, fn).flatMap(({ module, names }) => names.flatMap((name) => module.calls.get(name) ?? []));
    return [...new Set(sites)]
      .flatMap((site): Caller | Caller[] => {
        ev.program.touch(site.module.file);
        const { callee, args } = calleeOf(ev, site);
        const target = callee.find((atom) => isFunction(atom, fn));
        if (!target) return [];
        const isTest = ev.program.workspace.roleOf(site.module.file) === 'test' && site.module !== fn.module;
        return { site, args: target.kind === 'closure' && target.bound ? [...target.bound, ...args] : args, isTest };
      })
      .concat(bindingsOf(ev, fn));
  });
}

/** `fn.bind(null, client)` fixes arguments even if the result is only ever called from outside the workspace. */
function bindingsOf(ev: Evaluator, fn: Fn): Caller[] {
  const sites = filesUsing(ev, fn).flatMap(
    ({ module }) => module.calls.get('bind')?.filter((site) => site.args.length > 1) ?? [],
  );
  return [...new Set(sites)].flatMap((site) => {
    const receiver = receiverOf(site);
    if (!receiver || !ev.evaluate(receiver, undefined).some((atom) => isFunction(atom, fn))) return [];
    const rest: Argument = { expr: { kind: 'spread', of: { kind: 'unknown', name: '' } }, frame: undefined };
    return { site, args: [...argumentsOf(site, undefined).slice(1), rest], isTest: false, isBinding: true };
  });
}

/** The arguments that a callback gets from the function that it is passed to, as in `withRedis((client) => ...)`. */
export function invocationsOfCallback(ev: Evaluator, callback: Fn): Argument[][] {
  const site = callback.passedTo;
  const position = site?.args.indexOf(callback) ?? -1;
  if (!site || position < 0) return [];
  if (/BySlot|InBatches/.test(site.name)) return [[{ value: listOf(UNKNOWN_VALUE, 'batch') }]];
  return calleeOf(ev, site).callee.flatMap((atom): Argument[][] => {
    if (atom.kind === 'method') return lentBy(atom.name, [atom.client]);
    if (atom.kind !== 'closure') return [];
    const parameter = atom.node.parameters[position];
    const calls = atom.node.module.calls.get(parameter?.name) ?? [];
    const own = calls.filter(({ callee }) => callee.kind === 'reference' && callee.variable.owner === atom.node);
    return own.map((call) => argumentsOf(call, undefined));
  });
}

function lentBy(method: string, client: Value): Argument[][] {
  return LENDS_CLIENT.test(method) ? [[{ value: client }]] : [];
}
