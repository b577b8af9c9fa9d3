// What the helpers need of a client, for ioredis. The other files in this folder replace these declarations by name.
import { PAGE_SIZE, type Page, pairs } from '../shared/pages';

export type Value = string;
export type HashReply = Record<string, Value>;

export function hashReply(fields: Map<string, Value>): HashReply {
  return Object.fromEntries(fields);
}

export interface FieldClient {
  hmget(key: string, ...fields: string[]): Promise<(string | null)[]>;
}

/** Like HGETALL, for the named fields only. A missing field is left out, as HGETALL leaves it out. */
export async function readFields(client: FieldClient, key: string, fields: (string | number)[]): Promise<HashReply> {
  const names = fields.map(String);
  return presentFields(names, await client.hmget(key, ...names));
}

export function presentFields(names: string[], values: (Value | null)[]): Record<string, Value> {
  const present: Record<string, Value> = {};
  names.forEach((name, index) => {
    const value = values[index];
    if (value !== null && value !== undefined) present[name] = value;
  });
  return present;
}

export interface ScriptClient {
  eval(script: string, keyCount: number, ...args: unknown[]): Promise<unknown>;
}

export function runScript(client: ScriptClient, script: string, key: string, args: unknown[] = []): Promise<unknown> {
  return client.eval(script, 1, key, ...args);
}

export interface AddClient {
  sadd(key: string, ...members: unknown[]): Promise<unknown>;
}

export function addToSet(client: AddClient, key: string, members: unknown[]): Promise<unknown> {
  return client.sadd(key, ...members);
}

export interface HashClient {
  hscan(key: string, cursor: string, count: 'COUNT', size: number): Promise<Page<string>>;
}

export async function hashPage(client: HashClient, key: string, cursor: string): Promise<Page<[string, Value]>> {
  const [next, items] = await client.hscan(key, cursor, 'COUNT', PAGE_SIZE);
  return [next, pairs(items)];
}

export interface SetClient {
  sscan(key: string, cursor: string, count: 'COUNT', size: number): Promise<Page<string>>;
}

export function setPage(client: SetClient, key: string, cursor: string): Promise<Page<Value>> {
  return client.sscan(key, cursor, 'COUNT', PAGE_SIZE);
}

export interface SortedSetClient {
  zscan(key: string, cursor: string, count: 'COUNT', size: number): Promise<Page<string>>;
}

export async function sortedSetPage(client: SortedSetClient, key: string, cursor: string): Promise<Page<Scored>> {
  const [next, items] = await client.zscan(key, cursor, 'COUNT', PAGE_SIZE);
  return [next, pairs(items).map(([value, score]) => ({ value, score: Number(score.replace('inf', 'Infinity')) }))];
}

export interface Scored {
  value: Value;
  score: number;
}

export type ScoresReply = string[];

export function scoresReply(members: Scored[]): ScoresReply {
  return members.flatMap(({ value, score }) => [value, String(score).replace('Infinity', 'inf')]);
}

export type StreamReply = [string, string[]][];

export interface StreamClient {
  xrange(key: string, start: string, end: string, count: 'COUNT', size: number): Promise<StreamReply>;
}

/** Like `XRANGE key - +`. */
export async function scanStream(client: StreamClient, key: string): Promise<StreamReply> {
  const entries: StreamReply = [];
  for (let start = '-'; ; ) {
    const page = await client.xrange(key, start, '+', 'COUNT', PAGE_SIZE);
    entries.push(...page);
    const last = page[PAGE_SIZE - 1];
    if (!last) return entries;
    start = `(${last[0]}`;
  }
}

export interface Server {
  scan(cursor: string, match: 'MATCH', pattern: string, count: 'COUNT', size: number): Promise<Page<string>>;
}

export function keyPage(server: Server, pattern: string, cursor: string): Promise<Page<string>> {
  return server.scan(cursor, 'MATCH', pattern, 'COUNT', PAGE_SIZE);
}

export type Deployment = Server | { nodes(role: 'master'): Server[]; ping(): Promise<unknown> };

export async function primariesOf(client: Deployment): Promise<Server[]> {
  if (!('nodes' in client)) return [client];
  await client.ping(); // a cluster client knows its nodes only once it has connected
  return client.nodes('master');
}

export function isCluster(client: object): boolean {
  return 'nodes' in client;
}

export function keyPrefixOf(client: object): string {
  return (client as { options?: { keyPrefix?: string } }).options?.keyPrefix ?? '';
}

export interface Subscriber {
  on(event: string, listener: (...args: string[]) => void): unknown;
  subscribe(channel: string): Promise<unknown>;
  disconnect(): void;
}

export interface PubSubClient {
  on(event: string, listener: () => void): unknown;
  publish(channel: string, message: string): Promise<unknown>;
  duplicate(): Subscriber;
}

/** Subscribes on a second connection, which closes with the first. `onGap` runs when messages may have been missed. */
export async function listen(
  client: PubSubClient,
  channel: string,
  onMessage: (message: string) => void,
  onGap: () => void,
): Promise<void> {
  const subscriber = client.duplicate();
  client.on('end', () => subscriber.disconnect());
  subscriber.on('error', onGap);
  subscriber.on('ready', onGap);
  subscriber.on('message', (_channel, message = '') => onMessage(message));
  await subscriber.subscribe(channel);
}

export type CounterReply = string;

export function counterReply(sum: bigint): CounterReply {
  return String(sum);
}

/** Numbers and buffers are left as they are. */
export function storedText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function fromStoredText(text: string): unknown {
  return text;
}
