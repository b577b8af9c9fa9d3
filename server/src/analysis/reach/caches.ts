// Whether a call runs only when a cache in front of it misses.
import { isCacheFillName, isCacheName } from '../../knowledge/names';
import { perObject } from '../../model/collections';
import type { Path } from '../../model/witness';
import { holderOf, hostOf, involves, nameOf, pathOf, receiverOf } from '../summary/names';
import type { CallSite, Expr, Fn, Guard } from '../summary/types';
import { callsIn, guardsAround } from './bodies';

/** A function looks in its caches first, so a hit is among its first ways out. */
const FIRST_EXITS = 8;

type Hit = { value: Expr; guard?: Guard };

export function pathPastCache(site: CallSite, guards: Guard[]): Path {
  // A hit may return under several nested conditions, none of which is then around the call.
  const hits = (site.fn?.returns.slice(0, FIRST_EXITS) ?? []).filter(
    ({ value, guard }) => guard && 'end' in value && value.end < site.start,
  );
  if (hits.some(isFreshEntry) || isBehindOwnStore(site, guards, hits)) return 'cached';
  const isNamedCache = ({ value }: Hit): boolean =>
    involves(value, (part) => isCacheName(nameOf(part) ?? ''));
  return hits.some(isNamedCache) && fillsCache(site.fn!) ? 'seldom' : 'always';
}

const fillsCache = perObject((fn: Fn): boolean =>
  callsIn(fn).some((call) => isCacheFillName(call.name) && isCacheName(pathOf(call))),
);

/** A flag that only says "running" keeps no result, and no time to wait for. */
function isAged({ test }: Guard): boolean {
  return involves(test, (part) => part.kind === 'binary' && /^[<>]/.test(part.operator));
}

/** `if (!names) names = await load()` */
function awaitsResultOf(site: CallSite, { test }: Guard): boolean {
  return involves(test, (part) => part === site);
}

/** `const hit = this.local.get(key); if (hit.until > now) return hit.value`, whoever fills the map. */
function isFreshEntry(hit: Hit): boolean {
  const isLookUp = (part: Expr): boolean =>
    part.kind === 'call' && part.name === 'get' && !part.awaited && !!receiverOf(part);
  return (
    involves(hit.value, isLookUp) &&
    guardsAround(hit).some((guard) => isAged(guard) && involves(guard.test, isLookUp))
  );
}

/** Something that outlives the call, is looked at first, and is filled by the same function. */
function isBehindOwnStore(site: CallSite, guards: Guard[], hits: Hit[]): boolean {
  const host = hostOf(site.fn);
  if (!host || (!host.stores && site.fn === host)) return false;
  const stores = new Set(host.stores);
  stores.delete(holderOf(site.callee));
  const isStored = (part: Expr): boolean => {
    if (part.kind === 'member') return part.object.kind === 'this' && stores.has(holderOf(part));
    if (part.kind !== 'reference' || part.variable.owner === site.fn) return false;
    const { owner, name, assignedInside } = part.variable;
    // A memoizer keeps its result in a variable of the function that made it.
    return owner === host
      ? isReturned(site.fn, host) && (!!assignedInside || stores.has(name))
      : stores.has(name);
  };
  // What is awaited comes from another store, such as Redis itself.
  const readsStored = (expr: Expr): boolean =>
    involves(expr, isStored) &&
    !involves(expr, (part) => part.kind === 'call' && !!part.awaited && stores.has(holderOf(part)));
  const aroundHits = hits.filter(({ value }) => readsStored(value)).flatMap(guardsAround);
  const checks = [...guards, ...aroundHits].filter(({ test }) => readsStored(test));
  return (
    checks.length > 0 &&
    (checks.some((check) => isAged(check) || awaitsResultOf(site, check)) ||
      [host, site.fn!].some(({ returns }) =>
        returns.some(({ value }) => involves(value, isStored)),
      ))
  );
}

function isReturned(fn: Fn | undefined, maker: Fn): boolean {
  let made = fn;
  while (made && made.parent !== maker) made = made.parent;
  return (
    !!made &&
    !made.passedTo &&
    maker.returns.some(({ value }) => involves(value, (part) => part === made))
  );
}
