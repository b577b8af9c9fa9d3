/** Adds a value to the list that a map holds under a key. */
export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

/** The first value for each key, in order. */
export function uniqueBy<V>(values: Iterable<V>, keyOf: (value: V) => unknown): V[] {
  const seen = new Set<unknown>();
  return [...values].filter((value) => seen.size < seen.add(keyOf(value)).size);
}

/** The value that a map holds under a key, made on first use. */
export function cached<K, V>(
  map: { get(key: K): V | undefined; has(key: K): boolean; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = make()));
  return value as V;
}

/** Remembers what a function gives for each object, for as long as the object lives. */
export function perObject<K extends object, V, Rest extends unknown[]>(
  compute: (key: K, ...rest: Rest) => V,
): (key: K, ...rest: Rest) => V {
  const known = new WeakMap<K, V>();
  return (key, ...rest) => cached(known, key, () => compute(key, ...rest));
}
