import type { Dialect } from './call';
import type { Severity } from './finding';

export interface Thresholds {
  elements: number;
  stringBytes: number;
  keyBytes: number;
}

/** The settings that hold for one file: every keyheat.json above it, the nearest last. */
export interface Config {
  rules: Record<string, Severity | 'off'>;
  thresholds: Thresholds;
  /** Whether the deployment is a cluster, where the code does not show it. */
  cluster?: boolean;
  /** The prefix of live keys, where the code sets it at run time. */
  keyPrefix?: string;
  /** Expressions that hold a client: `cache`, `ctx.store`. */
  clients: { name: string; dialect?: Dialect; cluster?: boolean }[];
  /** Functions that end in a command: `store.readAll`. `key` is the position of the key among the arguments. */
  wrappers: { name: string; command: string; key: number }[];
  /** Names of functions that handle requests, and of functions that register such handlers. */
  entryPoints: string[];
  /** Key globs. */
  keys: { bounded: string[]; hot: string[]; big: string[] };
  /** The absolute path of the baseline that the editor and `keyheat check` honour. */
  baseline?: string;
}

export const DEFAULT_CONFIG: Config = {
  rules: {},
  thresholds: { elements: 5000, stringBytes: 10 * 1024, keyBytes: 1024 * 1024 },
  clients: [],
  wrappers: [],
  entryPoints: [],
  keys: { bounded: [], hot: [], big: [] },
};
