/** What a server said about one key. A figure is absent where it could not be had. */
export interface KeyMeasurement {
  /** The full name on the server, prefix included. */
  key: string;
  /** As TYPE answers. */
  type?: string;
  bytes?: number;
  length?: number;
  /** The LFU counter: a rank from 0 to 255, not a rate. */
  freq?: number;
  /** Its share, from 0 to 1, of the commands sampled on its node. */
  trafficShare?: number;
  node?: string;
  /** Milliseconds since the epoch. */
  measuredAt: number;
}

/** All that the rules know of a deployment, whether it came from a live server, a snapshot or a test. */
export interface Measurements {
  keys: KeyMeasurement[];
  /** The server frees memory in the background on DEL. */
  lazyDelete?: boolean;
  /** The primaries of a cluster, with their inclusive slot ranges. */
  primaries?: { address: string; slots: [number, number][] }[];
}
