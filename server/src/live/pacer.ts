import { setTimeout as sleep } from 'node:timers/promises';
import { batchOf } from './allow-list';
import type { RedisNode } from './node';

/** A little under a tenth, which leaves room for the server's work that a round trip does not show. */
const SHARE_OF_A_CORE = 0.09;
const LONGEST_REST_MS = 5000;
const FAR_AWAY_MS = 2;

/**
 * Keeps a walk to a tenth of a server core. The time that a reply takes beyond the network's is counted as the server's,
 * so the walk also slows down by itself when the server is busy with others.
 */
export class Pacer {
  private owedMs = 0;

  private constructor(private readonly roundTripMs: number) {}

  static async for({ link }: RedisNode): Promise<Pacer> {
    let quickest = Infinity;
    for (let trial = 0; trial < 3; trial++) {
      const start = performance.now();
      await link.send(batchOf([['DBSIZE']]));
      quickest = Math.min(quickest, performance.now() - start);
    }
    return new Pacer(quickest);
  }

  /** Small pages keep the server's pauses short. Over a slow network they would leave the walk waiting on round trips. */
  get pageSize(): number {
    return this.roundTripMs > FAR_AWAY_MS ? 1000 : 200;
  }

  /** Runs work that takes the given number of round trips, and books the rest that it has earned the server. */
  async timed<T>(roundTrips: number, work: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    const elapsed = performance.now() - start;
    // Nearby, a round trip is mostly the server's own system calls.
    const network = this.roundTripMs > FAR_AWAY_MS ? this.roundTripMs * roundTrips : 0;
    this.owedMs += Math.max(0, (elapsed - network) / SHARE_OF_A_CORE - elapsed);
    return result;
  }

  async rest(signal?: AbortSignal): Promise<void> {
    if (this.owedMs < 1) return;
    const start = performance.now();
    this.owedMs = Math.min(this.owedMs, LONGEST_REST_MS);
    await sleep(this.owedMs, undefined, { signal }).catch(() => {});
    this.owedMs = Math.max(-1, this.owedMs - (performance.now() - start));
  }
}
