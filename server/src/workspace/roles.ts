// Tells tests and scripts from the application, by what they import and by who runs them.
import { LUA_FILE } from '../knowledge/lua';
import {
  isExampleFolderName,
  isHandlerFolderName,
  isLongRunningName,
  isMockPackageName,
  isOneOffFolderName,
  isScriptFileName,
  isScriptFolderName,
  isStartTaskName,
  isTestFileName,
  isTestFolderName,
  isTestHelperName,
} from '../knowledge/names';
import { filesRunBy, isRouted, SIGNS, type Sign } from '../knowledge/runners';
import type { FileRole } from '../model/call';
import { cached, haveSameItems } from '../model/collections';
import { isInside, withinRoots } from '../model/location';
import { targetsIn, type ImportGraph } from './import-graph';
import { baseName, folderOf, SOURCE_FILE } from './paths';
import type { Workspace } from './workspace';

/**
 * What a file is taken for, before its importers are heard. A `firm` one is, whoever imports it.
 */
interface Mark {
  role: FileRole;
  firm?: boolean;
}

const NOT_RUN = /^[ \t]*(?:\/\/|\/?\*|(?:import|export) type [^'"]{0,1000}['"]).*/gm;
const ALWAYS_TEST = /\.(?:test|spec)\.\w+$/;

/** What has been read from a file's text to judge roles. */
export interface RoleEvidence {
  signs: [Sign, boolean][];
  importsThatRun?: string[];
}

interface Source {
  file: string;
  text: string;
  workspace: Workspace;
}

export function stillShows({ signs, importsThatRun }: RoleEvidence, source: Source): boolean {
  return (
    signs.every(([sign, had]) => SIGNS[sign](source.text) === had) &&
    (!importsThatRun || haveSameItems(importsThatRun, importsThatRunIn(source)))
  );
}

function importsThatRunIn({ file, text, workspace }: Source): string[] {
  return [...targetsIn(file, text.replace(NOT_RUN, ''), workspace.resolver)];
}

const stemOf = (file: string): string => baseName(file).replace(SOURCE_FILE, '');

/**
 * The roles of a workspace's files. They are worked out again only after an edit that bears on one.
 */
export class Roles {
  /** Every file that is not the application's. */
  others: ReadonlyMap<string, FileRole> = new Map();
  private readonly signs = new Map<string, Map<Sign, boolean>>();
  /** The files whose imports had to be read closely, with those that run. */
  private readonly promoters = new Map<string, string[]>();
  private judged?: Workspace;

  constructor(private readonly graph: ImportGraph) {}

  /** Takes in a file's new text. */
  edited(file: string, text: string, importsChanged: boolean): void {
    const workspace = this.judged;
    const isAlike = !!workspace && stillShows(this.evidenceIn(file), { file, text, workspace });
    if (!isAlike) this.signs.delete(file);
    if (!isAlike || importsChanged) this.judged = undefined;
  }

  /** Takes in what an earlier run has read from the same text. */
  recall(file: string, { signs }: RoleEvidence): void {
    this.signs.set(file, new Map(signs));
  }

  evidenceIn(file: string): RoleEvidence {
    return { signs: [...(this.signs.get(file) ?? [])], importsThatRun: this.promoters.get(file) };
  }

  /** Returns the files whose role has changed. */
  refresh(workspace: Workspace): string[] {
    if (this.judged === workspace) return [];
    this.judged = workspace;
    this.promoters.clear();
    const before = this.others;
    const after = (this.others = this.judge(workspace));
    return [...before.keys(), ...after.keys()].filter(
      (file) => before.get(file) !== after.get(file),
    );
  }

  private judge(workspace: Workspace): Map<string, FileRole> {
    const marks = this.marks(workspace);
    const roles = new Map([...marks].map(([file, { role }]) => [file, role]));
    // The parts of a script are scripts too, unless the application turns out to use them.
    for (const [file, role] of roles) {
      for (const target of role === 'script' ? this.graph.importsOf(file) : [])
        if (!roles.has(target) && this.isPartOfScript(target, file)) roles.set(target, 'script');
    }
    const application = new Set(
      [...workspace.files].filter((file) => (roles.get(file) ?? 'application') === 'application'),
    );
    for (const file of application) {
      let run: Set<string> | undefined;
      roles.delete(file);
      for (const target of this.graph.importsOf(file)) {
        const mark = marks.get(target);
        if (application.has(target) || mark?.firm) continue;
        if (!mark || (run ??= this.importsThatRun(file)).has(target)) application.add(target);
      }
    }
    return roles;
  }

  private marks(workspace: Workspace): Map<string, Mark> {
    const declared = declaredRoles(workspace);
    const folders = new Map<string, Mark | undefined>();
    const marks = new Map<string, Mark>();
    for (const file of workspace.files) {
      const mark: Mark | undefined = workspace.isInRoots(file)
        ? this.markOf(file, declared.get(file), folders)
        : { role: 'loose', firm: true };
      if (mark) marks.set(file, mark);
    }
    const tests = [...marks].filter(([, { role }]) => role === 'test');
    for (const file of new Set(tests.flatMap(([test]) => this.graph.importsOf(test))))
      if (!marks.has(file) && this.helpsTests(file, marks)) marks.set(file, { role: 'test' });
    return marks;
  }

  private markOf(
    file: string,
    declared: FileRole | undefined,
    folders: Map<string, Mark | undefined>,
  ): Mark | undefined {
    const path = this.pathInPackage(file);
    if (ALWAYS_TEST.test(path) && !this.graph.isImported(file)) return { role: 'test' };
    if (this.shows(file, 'test')) return { role: 'test', firm: true };
    if (this.isInStandInPackage(file)) return { role: 'script', firm: true };
    if (isRouted(path) && !path.includes('__')) return { role: 'application' };
    const byFolder = cached(folders, folderOf(path), markOfFolder);
    const stem = stemOf(file);
    if (byFolder?.role === 'test' || isTestFileName(stem)) return { role: 'test' };
    // Lua is kept in `scripts` folders, whoever runs it.
    if (LUA_FILE.test(file)) return { role: 'application' };
    const isNamedScript = byFolder !== undefined || isScriptFileName(stem);
    // `"start": "node scripts/migrate.js && node server.js"` starts one application.
    if (declared === 'application' && (!isNamedScript || this.staysUp(file)))
      return { role: declared };
    if (isNamedScript) return byFolder ?? { role: 'script' };
    const isEntry =
      declared !== undefined ||
      this.shows(file, 'shebang') ||
      (!this.graph.isImported(file) && this.shows(file, 'command'));
    if (isEntry && !this.staysUp(file)) return { role: 'script' };
    // Frameworks load these without an import, so that only tests and scripts may have one.
    return isHandlerFolderName(folderOf(path)) ? { role: 'application' } : undefined;
  }

  /** It runs when imported, or lies in the script's own folder. Anything else may be a library. */
  private isPartOfScript(file: string, script: string): boolean {
    const hasOwnFolder = !['', 'src', 'lib'].includes(folderOf(this.pathInPackage(script)));
    const isBeside = hasOwnFolder && isInside(folderOf(script), file);
    return (isBeside || !this.shows(file, 'exports')) && !this.staysUp(file);
  }

  /** A library, or a route that is loaded by its path, is also imported only by its tests. */
  private helpsTests(file: string, marks: Map<string, Mark>): boolean {
    const isUnrelatedTest = (user: string): boolean =>
      marks.get(user)?.role === 'test' && stemOf(user).split('.')[0] !== stemOf(file);
    return (
      isTestHelperName(this.pathInPackage(file)) &&
      this.graph.importersOf(file).every(isUnrelatedTest)
    );
  }

  private importsThatRun(file: string): Set<string> {
    const workspace = this.judged!;
    const imports = importsThatRunIn({ file, text: workspace.text(file) ?? '', workspace });
    this.promoters.set(file, imports);
    return new Set(imports);
  }

  /** A mock of some service, or a sample that has a package.json of its own. */
  private isInStandInPackage(file: string): boolean {
    const { manifests, roots } = this.judged!;
    const home = manifests.packagesOf(file)[0]?.folder;
    if (!home || roots.includes(home)) return false;
    const [top] = withinRoots(roots, home).split('/').filter(Boolean);
    return isMockPackageName(baseName(home)) || isExampleFolderName(top);
  }

  private staysUp(file: string): boolean {
    return isLongRunningName(stemOf(file)) || this.shows(file, 'stays-up');
  }

  private shows(file: string, sign: Sign): boolean {
    const known = cached(this.signs, file, () => new Map<Sign, boolean>());
    return cached(known, sign, () => SIGNS[sign](this.judged!.text(file) ?? ''));
  }

  /**
   * So that a project may itself live in a folder called `test`. A package of scripts keeps its
   * name.
   */
  private pathInPackage(file: string): string {
    const { manifests, roots } = this.judged!;
    const home =
      manifests.packagesOf(file)[0]?.folder ?? roots.find((root) => isInside(root, file));
    const isForScripts = !roots.includes(home!) && markOfFolder(baseName(home!))?.role === 'script';
    return file.slice((isForScripts ? folderOf(home!) : home!).length + 1);
  }
}

function markOfFolder(path: string): Mark | undefined {
  const names = path.split('/');
  if (names.some(isTestFolderName)) return { role: 'test' };
  if (names.some(isOneOffFolderName)) return { role: 'script', firm: true };
  // Deeper down, `tools` and `examples` are as often features of the application.
  const isScript =
    names.some(isScriptFolderName) ||
    isExampleFolderName(names[0]) ||
    /^(?:tools|\..+)$/.test(names[0]);
  return isScript ? { role: 'script' } : undefined;
}

/** What each package.json runs. Of two claims on one file, the application's wins. */
function declaredRoles({ manifests, resolver }: Workspace): Map<string, FileRole> {
  const roles = new Map<string, FileRole>();
  for (const { folder, json } of manifests.packages) {
    const declare = (paths: unknown[], role: FileRole): void => {
      for (const file of paths.map((path) => resolver.sourceOf(folder, String(path))))
        if (file && roles.get(file) !== 'application') roles.set(file, role);
    };
    declare(typeof json.bin === 'string' ? [json.bin] : Object.values(json.bin ?? {}), 'script');
    for (const [task, command] of Object.entries(json.scripts ?? {}))
      declare(filesRunBy(String(command)), isStartTaskName(task) ? 'application' : 'script');
    const main = resolver.entryOfFolder(folder);
    if (main) roles.set(main, 'application');
  }
  return roles;
}
