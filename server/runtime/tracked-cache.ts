// Keeps the replies of hot reads in this process, until Redis reports a change (CLIENT TRACKING).
import { keyPrefixOf } from './clients/node-redis';
import { cacheReads, evict, evictAll, store } from './shared/cache-store';
import { beforeClosing } from './shared/closing';
import { watchKeys } from './shared/intercept';

/** How long a write can go unseen if the report is lost. */
const TTL_MS = 10_000;

interface Tracker {
  isReady: boolean;
  isOpen: boolean;
  on(event: string, listener: (key?: unknown) => void): unknown;
  connect(): Promise<unknown>;
  exists(key: string): Promise<unknown>;
  unref(): void;
  destroy(): void;
}

const trackers = new WeakMap<object, Tracker>();

/** `withTrackedCache(redis).get(key)`. Use it for reads only. Nothing is cached while tracking is down. */
export function withTrackedCache<C extends object>(client: C, ttlMs = TTL_MS): C {
  const tracker = trackers.get(client) ?? startTracker(client);
  if (!tracker.isReady) return cacheReads(client, 0);
  // Redis reports on the keys that the tracking connection has asked about.
  return cacheReads(client, ttlMs, (key) => tracker.exists(key).catch(evictAll));
}

/** `withTrackedEviction(redis).set(key, value)` makes this process see its own write without waiting for the report. */
export function withTrackedEviction<C extends object>(client: C): C {
  return watchKeys(client, evict, evict);
}

export function trackedCacheStats(): { hits: number; misses: number; size: number } {
  const { hits, misses, replies } = store();
  return { hits, misses, size: replies.size };
}

function startTracker(client: object): Tracker {
  const options = { RESP: 3, emitInvalidate: true, clientSideCache: undefined };
  const tracker = (client as { duplicate(options: object): Tracker }).duplicate(options);
  trackers.set(client, tracker);
  // No key means that the database was flushed.
  tracker.on('invalidate', (key) => (key ? evict([String(key).slice(keyPrefixOf(client).length)]) : evictAll()));
  tracker.on('error', evictAll);
  tracker.on('ready', evictAll);
  tracker.unref();
  const connected = tracker.connect().catch(evictAll);
  beforeClosing(client, () => connected.then(() => tracker.isOpen && tracker.destroy()));
  return tracker;
}
