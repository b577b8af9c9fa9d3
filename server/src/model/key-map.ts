import type { Call, KeyUse, RedisType, ShardIndex } from './call';
import type { KeyPattern } from './key-pattern';

export interface Use {
  call: Call;
  key: KeyUse;
}

/** All that the workspace does to one key pattern. */
export interface KeyEntry {
  pattern: KeyPattern;
  /** The `keyPrefix` of its client. */
  prefix?: KeyPattern;
  /** One pattern can hold two types. */
  types: RedisType[];
  /** Every owning call, in file order, tests included. The lists below are parts of it, and leave tests out. */
  uses: Use[];
  readers: Use[];
  writers: Use[];
  /** Calls that take members out: single removals, pops and trims by age. */
  removals: Use[];
  /** Calls that limit its size: LTRIM, a trim by rank, MAXLEN, a length check. */
  caps: Use[];
  expiries: Use[];
  deletes: Use[];
  /** Absent when nothing in the workspace adds to it. */
  members?: 'fixed' | 'runtime' | 'unknown';
}

export interface KeyMap {
  /** In file order. */
  readonly calls: readonly Call[];
  /** Sorted by glob. Patterns that tell nothing have no entry. */
  readonly entries: readonly KeyEntry[];
  /** Only flawed ones. */
  readonly shardIndexes: readonly ShardIndex[];
  callsIn(file: string): readonly Call[];
  entryOf(call: Call, key: KeyUse): KeyEntry | undefined;
  /** Other entries that could name one of the same keys. */
  overlapping(entry: KeyEntry): KeyEntry[];
  /** The entries that a key on a server belongs to, through their prefixes. The closest pattern comes first. */
  matching(liveKey: string): KeyEntry[];
}
