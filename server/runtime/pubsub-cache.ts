// Keeps the replies of hot reads in this process, until a writer announces a change.
import { listen, type PubSubClient } from './clients/ioredis';
import { cacheReads, evict, evictAll, store } from './shared/cache-store';
import { watchKeys } from './shared/intercept';

/** How long a write can go unseen if it is not announced, or the message is lost. */
const TTL_MS = 10_000;
/** Other services announce a write by publishing the key's name here. */
const CHANNEL = 'cache:invalidate';

const listening = new WeakMap<object, boolean>();

/** `withPubSubCache(redis).get(key)`. Use it for reads only. Nothing is cached until the subscription stands. */
export function withPubSubCache<C extends PubSubClient>(client: C, ttlMs = TTL_MS): C {
  if (!listening.has(client)) {
    listening.set(client, false);
    listen(client, CHANNEL, (key) => evict([key]), evictAll).then(
      () => listening.set(client, true),
      (error: unknown) => console.warn('The Redis cache is off, as it could not subscribe:', error),
    );
  }
  return cacheReads(client, listening.get(client) ? ttlMs : 0);
}

/** `withAnnouncement(redis).set(key, value)` evicts the key in every process. */
export function withAnnouncement<C extends PubSubClient>(client: C): C {
  return watchKeys(client, evict, (keys) => {
    evict(keys);
    // The write has happened, so a failure here must not look like a failed write.
    return Promise.allSettled(Array.from(new Set(keys), (key) => client.publish(CHANNEL, key)));
  });
}

export function pubSubCacheStats(): { hits: number; misses: number; size: number } {
  const { hits, misses, replies } = store();
  return { hits, misses, size: replies.size };
}
