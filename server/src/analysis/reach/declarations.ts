// Entry points that a decorator, a method's name or an export declares.
import {
  exportsNamed,
  HTTP_METHODS,
  listed,
  methodsDecorated,
  methodsNamed,
  ROUTE_DIRECTIVES,
} from '../../knowledge/frameworks';
import { isControllerName } from '../../knowledge/names';
import type { Evaluator } from '../evaluate/evaluator';
import type { Class, Fn, Span, Summary } from '../summary/types';
import { pathIn } from './routers';
import { isStaffGuard } from './staff';
import { type Entry, plain } from './entry';
import { timer } from './timers';
import { route } from './guesses';

/** The entry point that a name is, by being exported from its file. `''` is the file's own code. */
export function exportedAs(ev: Evaluator, at: Span, name: string): Entry | undefined {
  const { module } = at;
  const isExported = (alias: string): boolean =>
    alias === '' ||
    module.exports.has(alias) ||
    (alias === 'default' && module.assignedExports.length > 0);
  const names = [name, ...(module.aliases.get(name) ?? [])].filter(isExported);
  const file = ev.program.workspace.pathInRoot(module.file);
  for (const alias of names) {
    for (const { file: pattern, trigger, unlessImported } of exportsNamed(alias)) {
      const match = pattern.exec(file);
      if (!match || (unlessImported && isImported(ev, module))) continue;
      const method = /^[A-Z]+$/.test(alias) ? alias : match[2]?.toUpperCase();
      return trigger === 'route'
        ? route(ev, at, { path: match[1] ?? '/', method })
        : plain(trigger, at);
    }
  }
  const isAction = name !== '' && names.length > 0 && ROUTE_DIRECTIVES.includes(module.directive!);
  return isAction ? route(ev, at, { path: name }) : undefined;
}

function isImported({ program }: Evaluator, { file }: Summary): boolean {
  return program.importersOf(file).some((user) => program.roleOf(user) === 'application');
}

/** The entry point that a function is by its decorators, its name or its place. */
export function declaredEntry(ev: Evaluator, fn: Fn): Entry | undefined {
  const { name = '', module, memberOf, decorators = [] } = fn;
  const at = { module, start: fn.start, end: fn.start };
  if (ev.program.workspace.configs.of(module.file).entryPoints.includes(name))
    return route(ev, at, {});
  // Bun and others take routes as an object, by path.
  if (name.startsWith('/')) return route(ev, at, { path: name });
  if (!memberOf) return name && !fn.parent ? exportedAs(ev, at, name) : undefined;

  const marking = decorators.find((decorator) => methodsDecorated(decorator.name).length > 0);
  const [kind] = marking
    ? methodsDecorated(marking.name)
    : memberOf.decorators
      ? methodsNamed(name)
      : [];
  if (!kind) return undefined;
  if (kind.trigger === 'timer') return timer(ev, marking!, marking!);
  if (kind.trigger === 'middleware')
    return classMiddleware(ev, at, memberOf, listed(kind.globalBy));
  if (kind.trigger !== 'route') return plain(kind.trigger, at);
  if (!marking) return route(ev, at, {});
  const outer = memberOf.decorators ?? [];
  if ([...decorators, ...outer].some((one) => !pathIn(one)?.includes('/') && isStaffGuard(ev, one)))
    return { runner: 'staff', at: marking };
  const paths = [...outer.filter((one) => isControllerName(one.name)), marking].flatMap(
    (one) => pathIn(one) ?? [],
  );
  const path = `/${paths.join('/')}`.replace(/\/+/g, '/');
  const method = listed(HTTP_METHODS).find((one) => one === marking.name.toUpperCase());
  return route(ev, marking, paths.length > 0 ? { path, method } : {});
}

/** A class is applied by naming it, so its importers are counted and not parsed. */
function classMiddleware(ev: Evaluator, at: Span, { name }: Class, globalBy: string[]): Entry {
  const { program } = ev;
  const users = program
    .importersOf(at.module.file)
    .filter((file) => program.roleOf(file) !== 'test' && program.mentions(file, name, 'anywhere'));
  return users.some(program.mentioning(globalBy, 'anywhere'))
    ? plain('global', at)
    : route(ev, at, { routes: Math.max(1, users.length), isShared: true });
}
