// A project may replace a client's method, in a test or for good. Another method would slip past.
import { mentionsRedis } from '../../knowledge/names';
import type { Analysis } from '../../model/analysis';
import type { Call } from '../../model/call';
import { cached, perObject } from '../../model/collections';
import { cite, lineStartsOf, locate } from '../../model/location';
import { refuse } from '../fix';
import { extendDouble } from './doubles';
import { importsOf, packageOf } from './modules';
import type { Site } from './site';
import { isOneTest, isTestOf, mayBeRedis } from './test-suite';

interface Stub {
  file: string;
  offset: number;
  /** A `patch` changes a real client. A `double` is an object that stands in for one. */
  kind: 'patch' | 'double';
}

/** A test that replaces the client's whole module has no real client to patch. */
function mocksClient(test: string): boolean {
  const mocks = test.matchAll(/\.(?:mock|doMock)\(\s*['"]([^'"]*)/g);
  return [...mocks].some(([, specifier]) => mentionsRedis(specifier));
}

const stubsByMethod = perObject<Analysis, Map<string, Stub[]>>(() => new Map());

function stubsIn(analysis: Analysis, file: string, method: string): Stub[] {
  return cached(stubsByMethod(analysis), `${method} ${file}`, () => {
    const text = analysis.text(file) ?? '';
    const isTest = analysis.roleOf(file) === 'test';
    const word = new RegExp(`\\b${method}(?:\\s*[=:(,]|['"\`])`, 'g');
    return [...(text.includes(method) ? text.matchAll(word) : [])].flatMap(
      ({ index: offset }): Stub | [] => {
        const before = text.slice(Math.max(0, offset - 120), offset);
        const after = text.slice(offset + method.length, offset + method.length + 8);
        if (isPatch(before, after))
          return { file, offset, kind: isTest && mocksClient(text) ? 'double' : 'patch' };
        const isMember = /(?:[{,]|\n|async)\s*$/.test(before) && /^\s*[:(,=]/.test(after);
        return isTest && isMember ? { file, offset, kind: 'double' } : [];
      },
    );
  });
}

function stubsInTests(analysis: Analysis, method: string): Stub[] {
  return cached(stubsByMethod(analysis), method, () =>
    [...analysis.files]
      .filter((file) => analysis.roleOf(file) === 'test')
      .flatMap((file) => stubsIn(analysis, file, method)),
  );
}

/** Where a test of a call stands in for the project's own function, and so would miss a call of another. */
export function stubOfWrapper(analysis: Analysis, call: Call, name: string): string | undefined {
  const stub = stubsInTests(analysis, name).find(({ file }) => isTestOf(analysis, file, call));
  return stub && placeOf(analysis, stub);
}

/** `client.del = ...`, a spy on it, or a subclass that has its own. */
function isPatch(before: string, after: string): boolean {
  return (
    (/(?<!\bexports|\bthis|\bmodule)\.$/.test(before) && /^\s*=[^=]/.test(after)) ||
    /\b(?:spyOn|spy|stub|method|replace|wrap|defineProperty)\([^,]+,\s*['"`]$/.test(before) ||
    /\.expects\(['"`]$|\bsuper\.$/.test(before)
  );
}

/** The stubs of a call's method that the code may meet, in files that have none of `method`. */
function stubsLacking({ draft: { analysis }, call }: Site, method: string): Stub[] {
  const home = packageOf(analysis, call.at.file)?.folder;
  return [
    ...[call.at.file, call.client.builtAt?.file ?? call.at.file].flatMap((file) =>
      stubsIn(analysis, file, call.method),
    ),
    ...stubsInTests(analysis, call.method).filter(({ file }) =>
      isOver(packageOf(analysis, file)?.folder, home),
    ),
  ].filter(({ file }) => stubsIn(analysis, file, method).length === 0);
}

/** What one test patches holds for the code that it imports. A set-up file's holds for all. */
function mayReach({ draft, call }: Site, { file }: Stub): boolean {
  return !isOneTest(file) || importedBy(draft.analysis, file).has(call.at.file);
}

/** For a method that takes the place of the call's. Refuses where only the old one is patched. */
export function requireUnstubbed(site: Site, method: string): void {
  const { draft, call } = site;
  const patch = stubsLacking(site, method).find(
    (stub) => stub.kind === 'patch' && mayReach(site, stub),
  );
  if (patch)
    refuse(
      `The project patches \`${call.method}\` at ${placeOf(draft.analysis, patch)}, and \`${method}\` would slip past that.`,
    );
  extendStubs(site, method);
}

/**
 * Gives a new method to the doubles in the tests of this code. A safe fix must break no test at
 * all, so it also owns up to any other double that may be reached.
 */
export function extendStubs(site: Site, method: string): void {
  const { draft, call } = site;
  const { analysis, options } = draft;
  if (options.isUntitled) return;
  const doubles = stubsLacking(site, method).filter(
    ({ kind, file }) => kind === 'double' && mayBeRedis(analysis, file),
  );
  const own = doubles.filter((stub) => isTestOf(analysis, stub.file, call) && mayReach(site, stub));
  const lacking =
    own.length > 0
      ? own.filter((stub) => !extendDouble(site, stub, method))[0]
      : options.isSafe && doubles.find((stub) => mayReach(site, stub));
  if (lacking)
    draft.caveat = `a stub such as ${placeOf(analysis, lacking)} may need \`${method}\` too`;
  else if (own.length > 0)
    draft.caveat = `the stub at ${placeOf(analysis, own[0])} gets \`${method}\` too`;
}

/** A package's tests, and those of the repository around it, may run its code. */
function isOver(outer: string | undefined, inner: string | undefined): boolean {
  return outer === undefined || inner === undefined || `${inner}/`.startsWith(`${outer}/`);
}

/** A file, and all that it imports by any number of steps. */
function importedBy(analysis: Analysis, first: string): Set<string> {
  return cached(closures(analysis), first, () => closureOf(analysis, first));
}

const closures = perObject<Analysis, Map<string, Set<string>>>(() => new Map());

function closureOf(analysis: Analysis, first: string): Set<string> {
  const files = new Set([first]);
  for (const file of files) for (const next of importsOf(analysis, file)) files.add(next);
  return files;
}

/** Refuses where the module that builds the client gives the call's method a body of its own. */
export function requireUnpatched({ draft: { analysis }, call }: Site): void {
  const { builtAt } = call.client;
  const patch =
    builtAt && stubsIn(analysis, builtAt.file, call.method).find(({ kind }) => kind === 'patch');
  if (patch)
    refuse(
      `The project patches \`${call.method}\` at ${placeOf(analysis, patch)}, and may do this there.`,
    );
}

function placeOf(analysis: Analysis, { file, offset }: Stub): string {
  const module = { file, lineStarts: lineStartsOf(analysis.text(file)!) };
  return cite(locate({ module, start: offset, end: offset }));
}
