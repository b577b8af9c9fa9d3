import type { Location } from '../model/location';
import { safe } from '../report/safe-text';
import { shellWord, shownPath } from './paths';

/** The command line that previews a fix. */
export function fixCommand({ file, line }: Location, id: string): string {
  return safe(`keyheat fix ${shellWord(`${shownPath(file)}:${line}`)} --id ${id}`);
}
