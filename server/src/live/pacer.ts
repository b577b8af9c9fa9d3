import { setTimeout as sleep } from 'node:timers/promises';
import { batchOf } from './allow-list';
import type { Link } from './link';

/** A little under a tenth, which leaves room for the server's work that a reply's delay does not show. */
const SHARE_OF_A_CORE = 0.09;
/** This much of a round trip may be the server's own system calls, and not the network. */
const SYSTEM_CALLS_MS = 0.1;
/** No server is quicker. It keeps the pace even if the network's delay has been overrated. */
const LEAST_MS_A_KEY = 0.001;
const FAR_AWAY_MS = 2;
const TRIAL_EVERY_MS = 1000;
const LONGEST_REST_MS = 5000;

/**
 * Keeps a walk to a tenth of a server core. The time that a reply takes beyond the network's is counted as the server's,
 * so the walk also slows down by itself when the server is busy with others.
 */
export class Pacer {
  private owedMs = 0;
  private roundTripMs = Infinity;
  private lastTrial = 0;

  private constructor(
    private readonly link: Link,
    private readonly signal?: AbortSignal,
  ) {}

  static async for(link: Link, signal?: AbortSignal): Promise<Pacer> {
    const pacer = new Pacer(link, signal);
    for (let trial = 0; trial < 3; trial++) await pacer.tryRoundTrip();
    return pacer;
  }

  /** Small pages keep the server's pauses short. Over a slow network they would leave the walk waiting on round trips. */
  get pageSize(): number {
    return this.roundTripMs > FAR_AWAY_MS ? 1000 : 200;
  }

  /** Lets the server rest for the work before, then runs this work and books the rest that it earns. */
  async run<T>(size: { keys: number; roundTrips: number }, work: () => Promise<T>): Promise<T> {
    await this.rest();
    const start = performance.now();
    const result = await work();
    const elapsed = performance.now() - start;
    const network = Math.max(0, this.roundTripMs - SYSTEM_CALLS_MS) * size.roundTrips;
    const busy = Math.max(elapsed - network, size.keys * LEAST_MS_A_KEY);
    this.owedMs += Math.max(0, busy / SHARE_OF_A_CORE - elapsed);
    return result;
  }

  private async rest(): Promise<void> {
    if (performance.now() - this.lastTrial > TRIAL_EVERY_MS) await this.tryRoundTrip();
    if (this.owedMs < 1) return;
    const start = performance.now();
    this.owedMs = Math.min(this.owedMs, LONGEST_REST_MS);
    await sleep(this.owedMs, undefined, { signal: this.signal }).catch(() => {});
    // A timer that fires late does not buy a burst.
    this.owedMs = Math.max(-1, this.owedMs - (performance.now() - start));
  }

  private async tryRoundTrip(): Promise<void> {
    this.lastTrial = performance.now();
    await this.link.send(batchOf([['DBSIZE']]));
    this.roundTripMs = Math.min(this.roundTripMs, performance.now() - this.lastTrial);
  }
}
