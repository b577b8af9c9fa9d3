/** A stretch of a source file. Offsets count UTF-16 units of the text without its byte-order mark; lines and columns start at 1. */
export interface Location {
  /** An absolute path with forward slashes, or the URI of a buffer that has no file. */
  file: string;
  start: number;
  end: number;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export function contains(location: Location, file: string, offset: number): boolean {
  return location.file === file && location.start <= offset && offset <= location.end;
}

export function locationId(location: Location): string {
  return `${location.file}:${location.start}`;
}

export function compareLocations(a: Location, b: Location): number {
  return a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
}

/** `views.ts:14`, as messages cite a place. */
export function cite(location: Location): string {
  return `${location.file.slice(location.file.lastIndexOf('/') + 1)}:${location.line}`;
}
