// What differs in node-redis 4 and later. Method names need no entry here: they are respelled when a helper is written.
import { beforeClosing } from '../shared/closing';
import { PAGE_SIZE, type Page } from '../shared/pages';
import { type HashReply, presentFields, type Scored, type Value } from './ioredis';

export interface FieldClient {
  hmGet(key: string, fields: string[]): Promise<(string | null)[]>;
}

/** Like HGETALL, for the named fields only. A missing field is left out, as HGETALL leaves it out. */
export async function readFields(client: FieldClient, key: string, fields: (string | number)[]): Promise<HashReply> {
  const names = fields.map(String);
  return presentFields(names, await client.hmGet(key, names));
}

export interface ScriptClient {
  eval(...args: unknown[]): Promise<unknown>;
  sendCommand(...args: unknown[]): Promise<unknown>;
}

export function runScript(client: ScriptClient, script: string, key: string, args: unknown[] = []): Promise<unknown> {
  const values = args.map((arg) => (typeof arg === 'number' ? String(arg) : arg));
  // The cluster client of version 4 sends `eval` to a random node.
  if (isCluster(client) && !keyPrefixOf(client)) return client.sendCommand(key, false, ['EVAL', script, '1', key, ...values]);
  return client.eval(script, { keys: [key], arguments: values });
}

export interface AddClient {
  sAdd(...args: unknown[]): Promise<unknown>;
}

export function addToSet(client: AddClient, key: string, members: unknown[]): Promise<unknown> {
  return client.sAdd(key, members);
}

/** A number in version 4, a string since. */
export type Cursor = string | number;

export interface HashPage {
  cursor: Cursor;
  entries?: { field: string; value: string }[];
  /** The name of `entries` in version 4. */
  tuples?: { field: string; value: string }[];
}

export interface HashClient {
  hScan(...args: unknown[]): Promise<HashPage>;
}

export async function hashPage(client: HashClient, key: string, cursor: string): Promise<Page<[string, Value]>> {
  const page = await client.hScan(key, cursor, { COUNT: PAGE_SIZE });
  return [String(page.cursor), (page.entries ?? page.tuples ?? []).map(({ field, value }) => [field, value])];
}

export interface SetClient {
  sScan(...args: unknown[]): Promise<{ cursor: Cursor; members: string[] }>;
}

export async function setPage(client: SetClient, key: string, cursor: string): Promise<Page<Value>> {
  const page = await client.sScan(key, cursor, { COUNT: PAGE_SIZE });
  return [String(page.cursor), page.members];
}

export interface SortedSetClient {
  zScan(...args: unknown[]): Promise<{ cursor: Cursor; members: Scored[] }>;
}

export async function sortedSetPage(client: SortedSetClient, key: string, cursor: string): Promise<Page<Scored>> {
  const page = await client.zScan(key, cursor, { COUNT: PAGE_SIZE });
  return [String(page.cursor), page.members];
}

export type ScoresReply = Scored[];

export function scoresReply(members: Scored[]): ScoresReply {
  return members;
}

export type StreamReply = { id: string; message: Record<string, string> }[];

export interface StreamClient {
  xRange(key: string, start: string, end: string, options: { COUNT: number }): Promise<StreamReply | null>;
}

/** Like `XRANGE key - +`. */
export async function scanStream(client: StreamClient, key: string): Promise<StreamReply> {
  const entries: StreamReply = [];
  for (let start = '-'; ; ) {
    const page = (await client.xRange(key, start, '+', { COUNT: PAGE_SIZE })) ?? [];
    entries.push(...page);
    const last = page[PAGE_SIZE - 1];
    if (!last) return entries;
    start = `(${last.id}`;
  }
}

export interface Server {
  scan(...args: unknown[]): Promise<{ cursor: Cursor; keys: string[] }>;
}

export async function keyPage(server: Server, pattern: string, cursor: string): Promise<Page<string>> {
  const page = await server.scan(cursor, { MATCH: pattern, COUNT: PAGE_SIZE });
  return [String(page.cursor), page.keys];
}

export type Deployment = Server | { masters: unknown[]; nodeClient(node: unknown): Server | Promise<Server> };

export async function primariesOf(client: Deployment): Promise<Server[]> {
  return 'masters' in client ? Promise.all(client.masters.map((node) => client.nodeClient(node))) : [client];
}

export function isCluster(client: object): boolean {
  return 'masters' in client;
}

export function keyPrefixOf(client: object): string {
  return String((client as { _keyPrefix?: unknown })._keyPrefix ?? '');
}

export interface Subscriber {
  on(event: string, listener: () => void): unknown;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
  disconnect(): Promise<unknown>;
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
  for (const event of ['error', 'ready', 'node-ready']) subscriber.on(event, onGap);
  const subscribed = subscriber.connect().then(() => subscriber.subscribe(channel, (message) => onMessage(message)));
  beforeClosing(client, () => subscribed.finally(() => subscriber.disconnect()).catch(onGap));
  await subscribed;
}
