import { isAbsolute, relative, sep } from 'node:path';
import type { Location } from '../model/location';

export function withForwardSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** A file as all output names it: relative to the working directory. */
export function shownPath(file: string): string {
  return isAbsolute(file) ? withForwardSlashes(relative(process.cwd(), file)) || '.' : file;
}

/** `src/views.ts:14:7`, which terminals make a link. */
export function shownPlace({ file, line, column }: Pick<Location, 'file' | 'line' | 'column'>): string {
  return `${shownPath(file)}:${line}:${column}`;
}
