// Keeps the replies of hot reads in this process for a short time.
import { cacheReads, evict, store } from './shared/cache-store';
import { watchKeys } from './shared/intercept';

/** How long a write by another process can go unseen. */
const TTL_MS = 1000;

/** `withLocalCache(redis).get(key)` asks Redis at most once in `ttlMs`. Use it for reads only. */
export function withLocalCache<C extends object>(client: C, ttlMs = TTL_MS): C {
  return cacheReads(client, ttlMs);
}

/** `withEviction(redis).set(key, value)` makes this process see its own write at once. */
export function withEviction<C extends object>(client: C): C {
  return watchKeys(client, evict, evict);
}

export function localCacheStats(): { hits: number; misses: number; size: number } {
  const { hits, misses, replies } = store();
  return { hits, misses, size: replies.size };
}
