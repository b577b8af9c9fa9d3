import type { Location } from './location';

/** What becomes of a queue's finished jobs. `unset` leaves the library's default; `kept` says so outright. */
export type Retention = 'limited' | 'unset' | 'kept' | 'unknown';

/** A queue, as one call sees it. */
export interface Queue {
  /** A glob: `*` where the name is not known. */
  name: string;
  openedAt?: Location;
  completed: Retention;
  failed: Retention;
  /** Its limit is a count or an age, which also trims the jobs that others added. */
  trimsAll?: boolean;
  /** It has options for all its jobs, or may have. */
  hasDefaults?: boolean;
  /** No file of the workspace names the setting, so no unseen `add` can supply it. */
  isSetNowhere?: boolean;
  /** The job's data is a few named fields, and not some whole object. */
  isLight?: boolean;
  /** The call adds many jobs at once. */
  isBulk?: boolean;
  /** When the jobs that are added run, or the cleaning does. */
  timing?: 'now' | 'delayed' | 'repeated';
}

/** What a call asks of a library that sends commands of its own. */
export interface LibraryUse {
  name: string;
  package: string;
  /**
   * - `opens` configures the library's keys. `adds`, `works`, `cleans` and `lists` act on a queue's jobs.
   * - `stores` and `caches` read or write a key that the caller names. What is cached can be made again.
   */
  does: 'opens' | 'adds' | 'works' | 'cleans' | 'lists' | 'stores' | 'caches';
  queues?: Queue[];
  /** The state of the jobs that it lists. */
  state?: string;
  /** For a session store. `savesAllAt` is the middleware that saves sessions with nothing in them. */
  sessions?: { expire: boolean; savesAllAt?: Location };
  /** It reads, and on a miss loads the value and writes it. */
  refills?: boolean;
}

/** Whether the keys are the library's own, so that only its settings decide what happens to them. */
export function isHousekeeping(library: LibraryUse | undefined): boolean {
  return !!library && library.does !== 'stores' && library.does !== 'caches';
}
