import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The text of a file under server/runtime. The build replaces this module with one that holds the texts. */
export function runtimeSource(path: string): string {
  return readFileSync(join(__dirname, '../../../runtime', path), 'utf8');
}
