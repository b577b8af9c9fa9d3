// What differs in @upstash/redis, which stores values as JSON and parses every reply.
import { forEachItem, PAGE_SIZE, type Page, pairs, textOf } from '../shared/pages';
import { presentFields, type Scored } from './ioredis';

export type Value = ReturnType<typeof JSON.parse>;
export type HashReply = Record<string, Value> | null;

export function hashReply(fields: Map<string, Value>): HashReply {
  return fields.size === 0 ? null : Object.fromEntries(fields);
}

/** HGETALL leaves fractions and huge numbers as text, where other commands parse them. */
export function asFieldValue(value: unknown): Value {
  return typeof value === 'number' && !Number.isSafeInteger(value) ? String(value) : value;
}

export interface FieldClient {
  multi(): { exists(key: string): unknown; hget(key: string, field: string): unknown; exec(): Promise<unknown[]> };
}

/** Like HGETALL, for the named fields only. HMGET would round long numbers, and not tell whether the hash exists. */
export async function readFields(client: FieldClient, key: string, fields: (string | number)[]): Promise<HashReply> {
  const names = fields.map(String);
  const transaction = client.multi();
  transaction.exists(key);
  for (const name of names) transaction.hget(key, name);
  const [exists, ...values] = await transaction.exec();
  return exists ? presentFields(names, values.map(asFieldValue)) : null;
}

export interface ScriptClient {
  eval(script: string, keys: string[], args: unknown[]): Promise<unknown>;
}

export function runScript(client: ScriptClient, script: string, key: string, args: unknown[] = []): Promise<unknown> {
  return client.eval(script, [key], args);
}

export interface HashClient {
  hscan(key: string, cursor: string, options: { count: number }): Promise<Page<unknown>>;
}

export async function hashPage(client: HashClient, key: string, cursor: string): Promise<Page<[string, Value]>> {
  const [next, items] = await client.hscan(key, cursor, { count: PAGE_SIZE });
  return [next, pairs(items).map(([field, value]) => [textOf(field), asFieldValue(value)])];
}

/** Like HGETALL. */
export async function scanHash<T = Record<string, unknown>>(client: HashClient, key: string): Promise<T | null> {
  const fields = new Map<string, Value>();
  await forEachItem((cursor) => hashPage(client, key, cursor), ([field, value]) => fields.set(field, value));
  return hashReply(fields) as T | null;
}

export interface SetClient {
  sscan(key: string, cursor: string, options: { count: number }): Promise<Page<unknown>>;
}

export function setPage(client: SetClient, key: string, cursor: string): Promise<Page<Value>> {
  return client.sscan(key, cursor, { count: PAGE_SIZE });
}

export interface SortedSetClient {
  zscan(key: string, cursor: string, options: { count: number }): Promise<Page<unknown>>;
}

export async function sortedSetPage(client: SortedSetClient, key: string, cursor: string): Promise<Page<Scored>> {
  const [next, items] = await client.zscan(key, cursor, { count: PAGE_SIZE });
  const scoreOf = (score: unknown): number => Number(String(score).replace('inf', 'Infinity'));
  return [next, pairs<Value>(items).map(([value, score]) => ({ value, score: scoreOf(score) }))];
}

export type ScoresReply = Value[];

export function scoresReply(members: Scored[]): ScoresReply {
  return members.flatMap(({ value, score }) => [value, Number.isFinite(score) ? score : score > 0 ? 'inf' : '-inf']);
}

export type StreamReply = Record<string, Record<string, Value>>;

export interface StreamClient {
  xrange(key: string, start: string, end: string, count: number): Promise<StreamReply>;
}

/** Like `XRANGE key - +`. */
export async function scanStream(client: StreamClient, key: string): Promise<StreamReply> {
  const entries: StreamReply = {};
  for (let start = '-'; ; ) {
    const page = await client.xrange(key, start, '+', PAGE_SIZE);
    Object.assign(entries, page);
    const last = Object.keys(page)[PAGE_SIZE - 1];
    if (!last) return entries;
    start = `(${last}`;
  }
}

export interface Server {
  scan(cursor: string, options: { match: string; count: number }): Promise<Page<unknown>>;
}

export async function keyPage(server: Server, pattern: string, cursor: string): Promise<Page<string>> {
  const [next, keys] = await server.scan(cursor, { match: pattern, count: PAGE_SIZE });
  return [next, keys.map(textOf)];
}

export type Deployment = Server;

export async function primariesOf(client: Deployment): Promise<Server[]> {
  return [client];
}

export type CounterReply = Value;

export function counterReply(sum: bigint): CounterReply {
  return Number.isSafeInteger(Number(sum)) ? Number(sum) : String(sum);
}

/** The text that the client would store. */
export function storedText(value: unknown): string | undefined {
  return textOf(value);
}

/** What the client would make of stored text. */
export function fromStoredText(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'number' && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}
