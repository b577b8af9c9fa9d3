// Chooses the files and call sites that are worth evaluating.
import { commandOfMethod, RAW_METHODS } from '../../redis/clients';
import { WEIGHT, type Evaluator } from '../evaluate/evaluator';
import { exportsOf } from '../evaluate/modules';
import type { Program } from '../program';
import { filesNaming } from '../search/sites';
import type { CallSite, Summary } from '../summary/types';
import { customCommands } from './sent';

/** The files that may call a client. */
export function candidateFiles(ev: Evaluator): string[] {
  const { program } = ev;
  const sources = program.filesWith('imports-client');
  const mentioning = program.filesWith('mentions-redis');
  const others = (files: string[]): string[] => files.filter((file) => program.has(file, 'may-call') && !program.has(file, 'mentions-redis'));
  const exporters = mentioning.filter((file) => !program.has(file, 'imports-client') && others(usersOf(program, file)).length > 0 && exportsClient(ev, file));
  const neighbours = [...[...sources, ...exporters].flatMap((file) => usersOf(program, file)), ...sources.flatMap((file) => program.importsOf(file).filter(isPlainJavaScript))];
  const named = mentioning.filter((file) => program.has(file, 'may-call') || program.has(file, 'imports-client'));
  const definers = program.filesWith('defines-commands');
  const custom = [...customCommands(ev).keys()];
  const customUsers = custom.length > 0 ? [...mentioning, ...definers.flatMap((file) => usersOf(program, file))].filter((file) => custom.some((name) => program.mentions(file, name))) : [];
  return [...new Set([...named, ...program.filesWith('calls-distinctive'), ...program.filesWith('configured'), ...others(neighbours), ...customUsers])].sort();
}

function isPlainJavaScript(file: string): boolean {
  return /\.[cm]?js$/.test(file);
}

/** The importers of a file, through barrels. */
function usersOf(program: Program, file: string): string[] {
  const users = new Set(program.importersOf(file));
  for (const user of users) if (program.has(user, 'barrel') && users.size < 2000) for (const further of program.importersOf(user)) users.add(further);
  return [...users];
}

function exportsClient(ev: Evaluator, file: string): boolean {
  const module = ev.program.summary(file);
  return ev.ask(module, 'exports a client', WEIGHT.outermost, false, () => {
    ev.program.touch(file);
    const whole = exportsOf(ev, module);
    const named = [...module.exports.values(), ...[...module.writes.values()].flat().filter(({ target }) => target.kind === 'exports').map(({ value }) => value)];
    const properties = whole.flatMap((atom) => (atom.kind === 'object' ? [...atom.node.properties.values()] : []));
    const holdsClient = (value: typeof whole): boolean => value.some(({ kind }) => kind === 'client');
    return holdsClient(whole) || [...named, ...properties].some((expr) => holdsClient(ev.afresh(() => ev.evaluate(expr, undefined))));
  });
}

/** The call sites of a file that may be on a client, and those anywhere of the methods that it binds. */
export function candidateSites(ev: Evaluator, module: Summary): CallSite[] {
  const { wrappers } = ev.program.workspace.configs.of(module.file);
  const custom = customCommands(ev);
  const isMethod = (name: string): boolean => !!commandOfMethod(name) || RAW_METHODS.test(name) || custom.has(name);
  const own = [...module.calls].flatMap(([name, sites]) => {
    if (wrappers.some((wrapper) => `.${wrapper.name}`.endsWith(`.${name}`))) return sites;
    if (name === '') return sites.filter(({ callee }) => callee.kind === 'index');
    const isOnNamespace = ({ callee }: CallSite): boolean => callee.kind === 'member' && callee.object.kind === 'member' && /^(?:json|ft|ts|bf)$/.test(callee.object.name);
    return isMethod(name) || (name === 'exec' && module.calls.has('createScript')) ? sites : sites.filter(isOnNamespace);
  });
  const bound = module.boundMethods.filter(({ method }) => isMethod(method));
  const elsewhere = bound.flatMap(({ name }) => filesNaming(ev, { name, homes: [module], isMember: true }));
  return [...new Set([...own, ...elsewhere.flatMap(({ module: user, names }) => names.flatMap((name) => user.calls.get(name) ?? []))])].filter((site) => !site.isNew);
}
