// How a framework is described. Names are written as one string, parted by spaces.

/**
 * What makes a function run. `middleware` runs for each route of its router, and `global` for each
 * request. A `timer` repeats, quickly or slowly. A `memo` keeps the function's result.
 */
export type Trigger =
  'route' | 'middleware' | 'global' | 'timer' | 'job' | 'start-up' | 'failure' | 'memo' | 'inline';

/** A call that is handed a function: `router.get('/cart', show)`. */
export interface Registration {
  /** The last name of what is called. */
  calls: string;
  trigger: Trigger;
  /** It is a method of one of the `routers` or `apps`, or is given a path. */
  onRouter?: boolean;
  /** What its first argument must be, such as an event. */
  first?: RegExp;
  /** The options under which the function may stand. Without this, it may stand anywhere. */
  options?: string;
}

/** Methods that a framework calls, by their decorator or their name. */
export interface Methods {
  decorators?: string;
  names?: string;
  trigger: Trigger;
  /** For `middleware`: words which, in a file that imports the class, apply it to every route. */
  globalBy?: string;
}

/** Exports that a framework calls because of where their file is. `''` is the file's own code. */
export interface Exports {
  /** The first group, if there is one, is the route, and the second its method. */
  file: RegExp;
  names: string;
  trigger: Trigger;
  /** Other projects keep ordinary modules under such paths, and import them. */
  unlessImported?: boolean;
}

export interface Framework {
  /** What builds a whole application, and a part of one. */
  apps?: string;
  routers?: string;
  /** Methods that put one router under another. */
  mounts?: string;
  registrations?: Registration[];
  methods?: Methods[];
  exports?: Exports[];
  /** A directive that makes each export of its file a route. */
  directive?: string;
  /** The names of a handler's first parameters, for one whose registration is not found. `*` is any. */
  signatures?: string[][];
  /** Those of a queue's worker. */
  jobSignatures?: string[][];
  /** Those of middleware that runs only after an error. */
  errorSignatures?: string[][];
}

export const HTTP_METHODS = 'GET POST PUT PATCH DELETE HEAD';
