import { intercept } from './intercept';

/** The least recently used reply makes way beyond this many. */
export const MAX_REPLIES = 1000;

export interface Store {
  replies: Map<string, { key: string; reply: Promise<unknown>; expires: number }>;
  clientIds: WeakMap<object, number>;
  clients: number;
  hits: number;
  misses: number;
}

/** One for the process, even where a bundler loads this file twice: a write must evict what any reader holds. */
export function store(): Store {
  const holder = globalThis as { redisLocalCache?: Store };
  holder.redisLocalCache ??= { replies: new Map(), clientIds: new WeakMap(), clients: 0, hits: 0, misses: 0 };
  return holder.redisLocalCache;
}

export function cacheReads<C extends object>(client: C, ttlMs: number, beforeLoad?: (key: string) => Promise<unknown>): C {
  return intercept(client, (method, args, send) => {
    const { replies } = store();
    const key = String(args[0]);
    const question = JSON.stringify([idOf(client), method, args]);
    let held = replies.get(question);
    replies.delete(question);
    if (held && held.expires > performance.now()) {
      store().hits++;
    } else {
      store().misses++;
      // The promise is held, so that callers who arrive during a load share it.
      const reply = beforeLoad ? beforeLoad(key).then(send) : Promise.resolve(send());
      reply.catch(() => replies.get(question)?.reply === reply && replies.delete(question));
      held = { key, reply, expires: performance.now() + ttlMs };
    }
    replies.set(question, held);
    if (replies.size > MAX_REPLIES) replies.delete(replies.keys().next().value ?? question);
    return held.reply.then(copyOf);
  });
}

export function evict(keys: string[]): void {
  const { replies } = store();
  const names = new Set(keys);
  replies.forEach(({ key }, question) => names.has(key) && replies.delete(question));
}

export function evictAll(): void {
  store().replies.clear();
}

export function idOf(client: object): number {
  const { clientIds } = store();
  if (!clientIds.has(client)) {
    clientIds.set(client, store().clients++);
    const emitter = client as { on?(event: string, listener: () => void): unknown };
    for (const reconnected of ['ready', 'node-ready']) emitter.on?.(reconnected, evictAll);
  }
  return clientIds.get(client) ?? 0;
}

/** Each caller gets a reply of its own to change. */
export function copyOf(reply: unknown): unknown {
  if (typeof reply !== 'object' || reply === null) return reply;
  if (Array.isArray(reply)) return reply.map(copyOf);
  if (reply instanceof Uint8Array) return Uint8Array.prototype.slice.call(reply);
  if (reply instanceof Map || reply instanceof Set) return structuredClone(reply);
  const copy = Object.fromEntries(Object.entries(reply).map(([name, value]) => [name, copyOf(value)]));
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(reply));
}
