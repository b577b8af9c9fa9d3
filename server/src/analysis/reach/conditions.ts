// What the conditions around a call say of how often it is reached.
import { commandOfMethod } from '../../knowledge/clients';
import { commandIs } from '../../knowledge/commands';
import {
  isNextName,
  isSettingsName,
  isTestModeName,
  isUsuallyPresentName,
} from '../../knowledge/names';
import { cached, groupBy, perObject } from '../../model/collections';
import { rarerOf, type Path } from '../../model/witness';
import { involves, nameOf, pathOf } from '../summary/names';
import {
  FAILURE,
  isMarker,
  UNREACHED,
  type CallSite,
  type Expr,
  type Fn,
  type Guard,
} from '../summary/types';
import { guardsAround } from './bodies';
import { pathPastCache } from './caches';

const exitsByTest = perObject((fn: Fn) => groupBy(fn.exits, ({ guard }) => guard?.test));

export const pathAt = perObject((site: CallSite): Path => {
  const guards = guardsAround(site);
  const first = pathPastCache(site, guards);
  return guards.map((guard) => pathUnder(guard, site.fn)).reduce(rarerOf, first);
});

/** How many of the conditions around a call leave out a good part of its runs. */
export const branchesAt = perObject(
  (site: CallSite): number =>
    guardsAround(site).filter((guard) => pathUnder(guard, site.fn) === 'sometimes').length,
);

const pathsByFunction = perObject<Guard, Map<Fn | undefined, Path>>(() => new Map());

function pathUnder(guard: Guard, fn: Fn | undefined): Path {
  return cached(pathsByFunction(guard), fn, () => judgeGuard(guard, fn));
}

function judgeGuard(guard: Guard, fn: Fn | undefined): Path {
  const { test, holds, isAfterExit } = guard;
  const exits = (fn && exitsByTest(fn).get(test)) ?? [];
  const endsInThrow = exits.some((exit) => exit.isThrow && exit.guard === guard && !isAfterExit);
  if (isMarker(test, FAILURE) || endsInThrow || isThrottle(test, holds)) return 'seldom';
  // After `if (hit) return hit`, or inside `if (!hit)`, the code makes up for a miss.
  const missing = absentReply(test, holds);
  const isAnswer = ({ value }: Fn['exits'][number]): boolean =>
    !!value && involves(value, (part) => part === missing);
  if (missing && (!isAfterExit || exits.some(isAnswer))) return 'seldom';
  if (isAfterExit) {
    const left = exits.filter((exit) => exit.guard !== guard);
    // Few requests are turned away. Many may have nothing to do.
    const wasRefused = left.some(({ isThrow, value }) => isThrow || (!!value && isRefusal(value)));
    const isPassedOn = left.some(({ value }) => value?.kind === 'call' && isNextName(value.name));
    const isNarrow =
      demandsMatch(test, holds) || (left.length > 0 && demandsOption(test, holds, isPassedOn));
    return !wasRefused && isNarrow ? 'sometimes' : 'always';
  }
  return isUsuallyTrue(test, holds) ? 'always' : 'sometimes';
}

/** The parts of a condition that are each known to hold or fail. */
export function known(test: Expr, holds: boolean): [Expr, boolean][] {
  if (test.kind === 'unary' && test.operator === '!') return known(test.operand, !holds);
  if (test.kind === 'binary' && test.operator === (holds ? '&&' : '||'))
    return [...known(test.left, holds), ...known(test.right, holds)];
  const isEmptiness =
    test.kind === 'binary' &&
    /^[=!]==?$/.test(test.operator) &&
    test.right.kind === 'literal' &&
    (test.right.value ?? null) === null;
  return isEmptiness ? known(test.left, test.operator.startsWith('!') === holds) : [[test, holds]];
}

function commandAt(expr: Expr): string {
  return (expr.kind === 'call' && expr.awaited && commandOfMethod(expr.name)?.[0]) || '';
}

/** The read whose reply a condition has found empty. */
function absentReply(test: Expr, holds: boolean): Expr | undefined {
  // `hit && isFresh(hit)` fails on a miss too.
  const first = !holds && test.kind === 'binary' && test.operator === '&&' ? test.left : test;
  let found: Expr | undefined;
  const isRead = (part: Expr): boolean =>
    commandIs(commandAt(part), 'point-read', 'whole-read') && !!(found = part);
  // `total > 0` and `rows.length === 0` ask the same.
  const isEmpty = ([part, has]: [Expr, boolean]): boolean =>
    part.kind !== 'binary'
      ? !has
      : part.right.kind === 'literal' &&
        part.right.value === 0 &&
        part.operator.startsWith('==') === has;
  known(first, holds).some((fact) => isEmpty(fact) && involves(fact[0], isRead));
  return found;
}

/** A sample, every nth time, a lock that one process wins, or a key found to be of the wrong type. */
function isThrottle(test: Expr, holds: boolean): boolean {
  return known(test, holds).some(([part, has]) => {
    if (part.kind !== 'binary') return has && involves(part, takesLock);
    if (part.left.kind === 'binary' && part.left.operator === '%') return true;
    return involves(
      part,
      (inner) =>
        commandIs(commandAt(inner) ?? '', 'asks-type') ||
        (/^[<>]/.test(part.operator) && inner.kind === 'call' && pathOf(inner) === 'Math.random'),
    );
  });
}

function takesLock(expr: Expr): boolean {
  const isIfAbsent = (part: Expr): boolean =>
    part.kind === 'literal'
      ? part.value === 'NX'
      : part.kind === 'object' && (part.properties.has('NX') || part.properties.has('nx'));
  return (
    commandIs(commandAt(expr), 'if-absent') || (expr.kind === 'call' && expr.args.some(isIfAbsent))
  );
}

/** `url.startsWith('/x')` or `kind === 'x'`: only some runs get past. */
function demandsMatch(test: Expr, holds: boolean): boolean {
  const isText = (expr: Expr): boolean => expr.kind === 'literal' && typeof expr.value === 'string';
  return known(test, holds).some(([part, has]) =>
    part.kind === 'binary'
      ? part.operator.startsWith(has ? '==' : '!=') &&
        isText(part.right) &&
        part.left.kind !== 'unary'
      : has && part.kind === 'call' && part.args.some(isText),
  );
}

/** `if (!route.scopes) return;` or `if (!signature) return next();`: something must be there that often is not. */
function demandsOption(test: Expr, holds: boolean, isPassedOn: boolean): boolean {
  return known(test, holds).some(([part, has]) => {
    const names = pathOf(part).split('.');
    const isOption = part.kind === 'member' || (isPassedOn && part.kind === 'reference');
    return has && isOption && names[0] !== 'this' && !isUsuallyTrue(part, has);
  });
}

/** A reply with an error status, or an error. */
export function isRefusal(value: Expr): boolean {
  return involves(value, (part) =>
    part.kind === 'literal'
      ? typeof part.value === 'number' && part.value >= 400 && part.value < 600
      : part.kind === 'call' && part.isNew && part.name.endsWith('Error'),
  );
}

function isUsuallyTrue(test: Expr, holds: boolean): boolean {
  return known(test, holds).every(([part, has]) => {
    if (part.kind === 'binary') return part.operator.startsWith(has ? '!=' : '==');
    const names = pathOf(part).split('.');
    return has && (isUsuallyPresentName(names.at(-1)!) || names.some(isSettingsName));
  });
}

export function isUnreached(site: CallSite): boolean {
  return guardsAround(site).some(({ test }) => isMarker(test, UNREACHED));
}

/** Whether the conditions around a call show that this is a test environment. */
export function isOnlyInTests(site: CallSite): boolean {
  return guardsAround(site).some(demandsTests);
}

const demandsTests = perObject(({ test, holds }: Guard): boolean => {
  const isAboutTests = (part: Expr): boolean =>
    part.kind === 'literal'
      ? part.value === 'test' || part.value === 'testing'
      : isTestModeName(nameOf(part) ?? '');
  return known(test, holds).some(
    ([part, has]) =>
      has !== (part.kind === 'binary' && part.operator.startsWith('!')) &&
      involves(part, isAboutTests),
  );
});
