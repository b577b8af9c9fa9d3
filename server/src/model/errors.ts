import type { Location } from './location';

/** A failure that the user can mend. Its message names the cause, and is shown without a stack. */
export class UserError extends Error {
  /** The place in a file that is wrong. */
  at?: Location;
}
