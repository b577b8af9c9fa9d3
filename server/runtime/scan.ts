// Reads whole collections a page at a time, so that Redis serves other clients in between.
// What is there throughout comes back once; what is added or removed meanwhile may or may not.
import { hashPage, hashReply, keyPage, primariesOf, scoresReply, setPage, sortedSetPage } from './clients/ioredis';
import type { Deployment, HashClient, HashReply, Scored, ScoresReply, SetClient, SortedSetClient, Value } from './clients/ioredis';
import { forEachItem, PAGE_SIZE, textOf } from './shared/pages';

/** Like KEYS, over every primary. As with KEYS, the client's `keyPrefix` is neither added nor removed. */
export async function scanKeys(client: Deployment, pattern: string): Promise<string[]> {
  const keys = new Set<string>();
  for (const server of await primariesOf(client)) {
    await forEachItem((cursor) => keyPage(server, pattern, cursor), (key) => keys.add(key));
  }
  return Array.from(keys);
}

/** Like HGETALL. */
export async function scanHash(client: HashClient, key: string): Promise<HashReply> {
  return hashReply(await fieldsOf(client, key));
}

/** Like HKEYS. */
export async function scanHashFields(client: HashClient, key: string): Promise<string[]> {
  return Array.from((await fieldsOf(client, key)).keys());
}

/** Like HVALS. */
export async function scanHashValues(client: HashClient, key: string): Promise<Value[]> {
  return Array.from((await fieldsOf(client, key)).values());
}

async function fieldsOf(client: HashClient, key: string): Promise<Map<string, Value>> {
  const fields = new Map<string, Value>();
  await forEachItem((cursor) => hashPage(client, key, cursor), ([field, value]) => fields.set(field, value));
  return fields;
}

/** Like SMEMBERS. */
export async function scanSet(client: SetClient, key: string): Promise<Value[]> {
  const members = new Map<string, Value>();
  await forEachItem((cursor) => setPage(client, key, cursor), (member) => members.set(textOf(member), member));
  return Array.from(members.values());
}

type Order = 'ascending' | 'descending';

/** Like `ZRANGE key 0 -1`. */
export async function scanSortedSet(client: SortedSetClient, key: string, order: Order = 'ascending'): Promise<Value[]> {
  return (await membersOf(client, key, order)).map(({ value }) => value);
}

/** Like `ZRANGE key 0 -1 WITHSCORES`. */
export async function scanScores(client: SortedSetClient, key: string, order: Order = 'ascending'): Promise<ScoresReply> {
  return scoresReply(await membersOf(client, key, order));
}

/** Paging by rank would skip members whenever scores change, so this scans, then sorts as Redis does. */
async function membersOf(client: SortedSetClient, key: string, order: Order): Promise<Scored[]> {
  const members = new Map<string, Scored>();
  await forEachItem((cursor) => sortedSetPage(client, key, cursor), (member) => members.set(textOf(member.value), member));
  const sorted = Array.from(members.values()).sort((a, b) => a.score - b.score || byCodePoint(textOf(a.value), textOf(b.value)));
  return order === 'ascending' ? sorted : sorted.reverse();
}

function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

interface ListClient {
  lrange(key: string, start: number, stop: number): Promise<Value[]>;
}

/** Like `LRANGE key 0 -1`, for a list that changes only by pushes at one end. It counts from the other, which stays put. */
export async function scanList(client: ListClient, key: string, pushedAt: 'head' | 'tail'): Promise<Value[]> {
  const pages: Value[][] = [];
  for (let offset = 0; ; offset += PAGE_SIZE) {
    const start = pushedAt === 'tail' ? offset : -offset - PAGE_SIZE;
    const page = await client.lrange(key, start, start + PAGE_SIZE - 1);
    pages.push(page);
    if (page.length < PAGE_SIZE) return (pushedAt === 'tail' ? pages : pages.reverse()).flat();
  }
}

export { scanStream } from './clients/ioredis';
