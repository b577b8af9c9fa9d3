// Spreads the reads of a hot key over short-lived copies on every node. The original stays the authority.
import { intercept } from './shared/intercept';
import { spreadName, spreadNames } from './shared/spread';

/** A multiple of 16. Writers must know of every copy, so change it in all services together. */
const COPIES = 16;
/** How long a copy can outlive a write that raced with its refill. */
const TTL_MS = 1000;

interface CopyClient {
  get(key: string): Promise<unknown>;
  psetex(key: string, ttlMs: number, value: string): Promise<unknown>;
  unlink(key: string): Promise<unknown>;
}

/** `withCopies(redis).get(key)` reads one copy, and refills it from the original on a miss. Use it for reads only. */
export function withCopies<C extends CopyClient>(client: C): C {
  return intercept(client, async (method, args, send) => {
    const copy = spreadName(`${String(args[0])}:copy`, Math.floor(Math.random() * COPIES));
    const question = JSON.stringify([method, args]);
    const stored = await client.get(copy);
    const held = (typeof stored === 'string' ? JSON.parse(stored) : stored) as { question: string; reply: unknown } | null;
    if (held?.question === question) return held.reply;
    const reply = await send();
    await Promise.allSettled([client.psetex(copy, TTL_MS, JSON.stringify({ question, reply }))]);
    return reply;
  });
}

/** `withCopyRemoval(redis).set(key, value)` deletes the copies after the write. One that it misses expires. */
export function withCopyRemoval<C extends CopyClient>(client: C): C {
  return intercept(client, (_method, args, send) => {
    const copies = spreadNames(`${String(args[0])}:copy`, COPIES);
    return Promise.resolve(send()).finally(() => Promise.allSettled(copies.map((copy) => client.unlink(copy))));
  });
}
