// Finds the places that may use a name, without parsing the files that cannot.
import { uniqueBy } from '../../model/collections';
import type { Evaluator } from '../evaluate/evaluator';
import { importedFile } from '../evaluate/modules';
import { childrenOf } from '../summary/names';
import type { Expr, Import, Summary } from '../summary/types';

/** An object can reach a file through any importer of its module. Only so many are parsed to find out. */
const FEW_IMPORTERS = 6;
const MAX_HOPS = 5;

export interface NamedIn {
  module: Summary;
  names: string[];
}

export interface Search {
  name: string;
  /** The file that defines it, then any others through which it is reached. */
  homes: Summary[];
  /** A member travels with its object, so the files on its way need not name it. */
  isMember: boolean;
  className?: string;
  isConstructor?: boolean;
}

/** The files that may use something, each with the names that it has there. */
export function filesNaming(ev: Evaluator, { name, homes, isMember, className, isConstructor }: Search): NamedIn[] {
  const { program } = ev;
  const found = new Map<string, NamedIn>();
  const isForTests = program.workspace.roleOf(homes[0].file) === 'test';
  const building = (classes: string[]): ((file: string) => boolean) =>
    program.mentioning(
      classes.flatMap((built) => (built ? [`new ${built}`, `extends ${built}`, `.${built}(`] : ['new', 'extends'])),
      'anywhere',
    );
  const pending = homes.map((module) => ({ module, names: [name], hops: 0, carries: isMember }));
  for (const { module, names: given, hops, carries } of pending) {
    const before = found.get(module.file)?.names ?? [];
    if (given.every((known) => before.includes(known))) continue;
    program.touch(module.file);
    const names = withAliases(module, [...new Set([...before, ...given])]);
    found.set(module.file, { module, names });
    const exported =
      hops === 0 && isMember && module !== homes[0]
        ? names
        : names.filter((known) => module.exposed.has(known) || (hops > 0 && (carries || module.reexports.length > 0)));
    if (exported.length === 0 || hops >= MAX_HOPS) continue;

    const { importers, barrels } = importersOf(ev, module, isForTests);
    const mayCarry = building(carries && className !== undefined ? [className] : []);
    const isNamed = isConstructor
      ? building(exported.map((known) => (known === 'default' ? '' : known)))
      : exported.includes('default')
        ? () => true
        : program.mentioning(exported);
    const isAnyOnTheWay = carries && className === undefined && importers.length <= FEW_IMPORTERS;
    for (const file of importers.filter((each) => isAnyOnTheWay || isNamed(each) || mayCarry(each) || barrels.has(each))) {
      const importer = program.summary(file);
      const specifiers = exported.includes('default') ? specifiersFor(ev, importer, module.file) : [];
      const passesOn = carries && passedOn(ev, importer).includes(module.file);
      pending.push({
        module: importer,
        names: [...exported.filter((known) => known !== 'default'), ...specifiers],
        hops: hops + 1,
        carries: passesOn,
      });
      // Plain JavaScript hands objects to files that never import their class.
      if (!/\.tsx?$/.test(file) && mayCarry(file)) {
        const receivers = program.importsOf(file).filter(program.mentioning(exported));
        for (const other of receivers)
          pending.push({ module: program.summary(other), names: exported, hops: MAX_HOPS, carries: false });
      }
    }
  }
  return [...found.values()];
}

/** What tests pass says nothing of production, and they are often half of a project. */
function importersOf(ev: Evaluator, module: Summary, withTests: boolean): { importers: string[]; barrels: Set<string> } {
  const { program } = ev;
  return ev.ask(
    module,
    withTests ? 'all importers' : 'importers',
    'look-up',
    { importers: [], barrels: new Set<string>() },
    () => {
      const importers = program.importersOf(module.file).filter((file) => withTests || program.workspace.roleOf(file) !== 'test');
      return { importers, barrels: new Set(importers.filter((file) => program.has(file, 'barrel'))) };
    },
  );
}

function withAliases(module: Summary, names: string[]): string[] {
  for (const name of names)
    for (const alias of module.aliases.get(name) ?? []) if (!names.includes(alias) && names.length < 16) names.push(alias);
  return names;
}

/** How a file spells its import of another. What it imports whole is known by that spelling. */
function specifiersFor(ev: Evaluator, module: Summary, target: string): string[] {
  return [...module.specifiers].filter((specifier) => importedFile(ev, { module, specifier }) === target);
}

/** The files whose objects this one hands on: as exports, as public fields, as instances or as what its functions return. */
function passedOn(ev: Evaluator, module: Summary): string[] {
  return ev.ask(module, 'passed on', 'look-up', [], () => {
    const imports: Import[] = [...module.reexports];
    const seen = new Set<Expr>();
    const visit = (expr: Expr): void => {
      if (seen.has(expr)) return;
      seen.add(expr);
      if (expr.kind === 'import') imports.push(expr);
      else partsHandedOn(module, expr).forEach(visit);
    };
    const written = [...module.writes.values()].flat().map(({ value }) => value);
    [...module.exports.values(), ...module.assignedExports, ...written].forEach(visit);
    return uniqueBy(imports, ({ specifier }) => specifier).flatMap((entry) => importedFile(ev, entry) ?? []);
  });
}

function partsHandedOn(module: Summary, expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'reference':
      return expr.variable.type ? [expr.variable.type, ...expr.variable.values] : expr.variable.values;
    case 'parameter':
      return expr.type ? [expr.type] : [];
    case 'function':
      return expr.returns.map(({ value }) => value).filter((value) => value.kind !== 'call' || value.isNew);
    case 'class':
      return [
        ...[...expr.members, ...expr.statics].flatMap(([name, values]) => (module.exposed.has(name) ? values : [])),
        ...(expr.base ? [expr.base] : []),
      ];
    case 'call':
      return expr.isNew || !expr.fn || expr.callee.kind !== 'member' ? childrenOf(expr) : [];
    default:
      return childrenOf(expr);
  }
}
