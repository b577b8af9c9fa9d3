import type { Grade } from '../model/edit';

export interface Fix {
  /** With its option, if it has one: `local-cache:pubsub`. */
  id: string;
  grade: Grade;
}
