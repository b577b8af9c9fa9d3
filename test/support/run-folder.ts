// Vitest's global set-up. One folder takes a run's temporary files, so none is left by a test that fails or is interrupted.
import { rmSync } from 'node:fs';
import { tempFolder } from './folders';

export function setup() {
  const folder = tempFolder();
  Object.assign(process.env, { TMPDIR: folder, TEMP: folder });
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
}
