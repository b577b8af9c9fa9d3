// Answers questions about all the frameworks at once.
import { append } from '../../model/collections';
import type { Exports, Methods, Registration } from './framework';
import { FRAMEWORKS } from './registry';

export { cronPeriodMs } from './cron';
export { HTTP_METHODS, type Registration, type Trigger } from './framework';

export const listed = (names = ''): string[] => names.split(/\s+/);

function indexOf<T>(rows: T[], namesOf: (row: T) => string | undefined): (name: string) => T[] {
  const index = new Map<string, T[]>();
  for (const row of rows) for (const name of listed(namesOf(row))) append(index, name, row);
  return (name) => index.get(name) ?? [];
}

function isAmong(list: 'apps' | 'routers' | 'mounts'): (name: string) => boolean {
  const names = new Set(FRAMEWORKS.flatMap((framework) => listed(framework[list])));
  return (name) => name !== '' && names.has(name);
}

const METHODS = FRAMEWORKS.flatMap(({ methods = [] }) => methods);

export const buildsApp = isAmong('apps');
export const buildsRouter = isAmong('routers');
export const isMount = isAmong('mounts');

/** Whether an HTTP method or a kind of procedure is for changing data. */
export function changesData(method: string): boolean {
  return /^(?:post|put|patch|del|delete|mutation|action)$/i.test(method);
}

export const ROUTE_DIRECTIVES = FRAMEWORKS.flatMap(({ directive }) => directive ?? []);

export const registrationsNamed = indexOf<Registration>(
  FRAMEWORKS.flatMap(({ registrations = [] }) => registrations),
  ({ calls }) => calls,
);

export const methodsDecorated = indexOf<Methods>(
  METHODS.filter(({ decorators }) => decorators),
  ({ decorators }) => decorators,
);

export const methodsNamed = indexOf<Methods>(
  METHODS.filter(({ names }) => names),
  ({ names }) => names,
);

export const exportsNamed = indexOf<Exports>(
  FRAMEWORKS.flatMap(({ exports = [] }) => exports),
  ({ names }) => names,
);

/** A leading underscore only marks a parameter as unused. */
function fitsAny(signatures: string[][]): (parameters: string[]) => boolean {
  return (parameters) => {
    const names = parameters.map((name) => name.replace(/^_+/, '') || '_');
    return signatures.some((signature) =>
      signature.every(
        (allowed, at) =>
          at < names.length && (allowed === '*' || listed(allowed).includes(names[at])),
      ),
    );
  };
}

export const isHandlerSignature = fitsAny(FRAMEWORKS.flatMap(({ signatures = [] }) => signatures));

export const isJobSignature = fitsAny(
  FRAMEWORKS.flatMap(({ jobSignatures = [] }) => jobSignatures),
);

export const isErrorSignature = fitsAny(
  FRAMEWORKS.flatMap(({ errorSignatures = [] }) => errorSignatures),
);
