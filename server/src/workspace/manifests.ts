import { load as parseYaml } from 'js-yaml';
import { parse } from 'jsonc-parser';
import { cached, perObject } from '../model/collections';
import { joinPath } from '../model/paths';
import type { Purpose } from '../model/witness';
import { CONFIG_DIR, PathAliases } from './path-aliases';
import { ancestorsOf, folderOf } from './paths';

/** Versions that a monorepo's packages share, by naming `catalog:` or `catalog:NAME`. */
interface Catalogs {
  catalog?: Record<string, string>;
  catalogs?: Record<string, Record<string, string>>;
}

export interface PackageJson extends Catalogs {
  workspaces?: Catalogs;
  name?: string;
  private?: boolean;
  files?: string[];
  keywords?: string[];
  exports?: unknown;
  main?: string;
  module?: string;
  types?: string;
  bin?: string | Record<string, string>;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

export interface Package {
  folder: string;
  json: PackageJson;
}

interface TsConfig {
  extends?: string | string[];
  references?: { path?: string }[];
  compilerOptions?: { baseUrl?: string; paths?: Record<string, string[]> };
}

/** What one tsconfig says about bare specifiers. */
export interface PathMapping {
  baseUrl?: string;
  /** The absolute paths that its aliases give for a specifier. */
  targetsOf(specifier: string): string[];
}

const CATALOG_FILES = ['pnpm-workspace.yaml', '.yarnrc.yml', 'package.json'];

const aliasesOf = perObject((paths: Record<string, unknown>) => new PathAliases(paths));

/**
 * The package.json and tsconfig files of a workspace. One that is broken counts for as much as can
 * be read of it.
 */
export class Manifests {
  readonly packages: Package[] = [];
  readonly byName = new Map<string, Package>();
  private readonly parsed = new Map<string, unknown>();
  private readonly packagesOfFolder = new Map<string, Package[]>();
  private readonly mappingsOfFolder = new Map<string, PathMapping[]>();
  /** Tsconfigs that say the same share one mapping. */
  private readonly mappings = new Map<string, PathMapping>();

  constructor(
    private readonly settings: ReadonlySet<string>,
    private readonly read: (path: string) => string | undefined,
  ) {
    for (const path of settings) {
      if (!path.endsWith('/package.json')) continue;
      const json = this.json<PackageJson>(path);
      const found = { folder: folderOf(path), json };
      this.packages.push(found);
      if (typeof json.name === 'string' && !this.byName.has(json.name))
        this.byName.set(json.name, found);
    }
  }

  /** Every file that has been looked for, found or not. */
  get consulted(): string[] {
    return [...this.parsed.keys()];
  }

  hasConsulted(path: string): boolean {
    return this.parsed.has(path);
  }

  /** The packages that hold a file, nearest first. */
  packagesOf(file: string): Package[] {
    return cached(this.packagesOfFolder, folderOf(file), () =>
      ancestorsOf(file)
        .filter((folder) => this.settings.has(`${folder}/package.json`))
        .map((folder) => ({ folder, json: this.json<PackageJson>(`${folder}/package.json`) })),
    );
  }

  /** What a file's package is made for, if it says. `npm init` alone gives it a `main`. */
  purposeOf(file: string): Purpose | undefined {
    const { json = {} } = this.packagesOf(file)[0] ?? {};
    if (json.scripts?.start) return 'application';
    const isDescribed = json.files ?? json.exports ?? json.peerDependencies ?? json.keywords?.[0];
    return !json.private && isDescribed ? 'library' : undefined;
  }

  /** A dependency's range of versions, from the nearest package that names it. */
  rangeOf(file: string, name: string): string | undefined {
    for (const { json } of this.packagesOf(file)) {
      const range =
        json.dependencies?.[name] ?? json.peerDependencies?.[name] ?? json.devDependencies?.[name];
      const catalog = /^catalog:(.*)/.exec(String(range))?.[1];
      const version = catalog === undefined ? range : this.inCatalog(file, catalog, name);
      if (/\d/.test(String(version))) return String(version);
    }
    return undefined;
  }

  /** pnpm, Yarn and Bun each keep their catalogs in a file of their own. */
  private inCatalog(file: string, catalog: string, name: string): string | undefined {
    return ancestorsOf(file)
      .flatMap((folder) => CATALOG_FILES.map((holder) => `${folder}/${holder}`))
      .filter((path) => this.settings.has(path))
      .map((path) => this.json<PackageJson>(path))
      .flatMap((json) => [json, json.workspaces])
      .flatMap((holder) => [
        holder?.catalogs?.[catalog || 'default'],
        ['', 'default'].includes(catalog) ? holder?.catalog : undefined,
      ])
      .find((versions) => versions?.[name] !== undefined)?.[name];
  }

  /** The mappings of every tsconfig above a file, nearest first. */
  mappingsOf(file: string): PathMapping[] {
    const folder = folderOf(file);
    if (!folder) return [];
    return cached(this.mappingsOfFolder, folder, () => {
      const own = [`${folder}/tsconfig.json`, `${folder}/jsconfig.json`].filter((path) =>
        this.settings.has(path),
      );
      const referenced = own.flatMap((path) => [this.json<TsConfig>(path).references ?? []].flat());
      const siblings = referenced
        .map((reference) => joinPath(folder, String(reference?.path)))
        .filter((path) => path.endsWith('.json'));
      const inherited = this.mappingsOf(folder);
      const added = [...new Set([...own, ...siblings].map((path) => this.mappingOf(path)))];
      const isNothingNew = added.every((mapping, at) => mapping === inherited[at]);
      return isNothingNew ? inherited : [...new Set([...added, ...inherited])];
    });
  }

  private mappingOf(path: string): PathMapping {
    const chain = [path];
    for (const current of chain) {
      const parents = [this.json<TsConfig>(current).extends ?? []].flat().reverse();
      for (const parent of parents.flatMap((name) => this.extended(current, String(name))))
        if (!chain.includes(parent)) chain.push(parent);
    }
    const optionsIn = (file: string): TsConfig['compilerOptions'] =>
      this.json<TsConfig>(file).compilerOptions;
    const locate = (from: string, written: string): string =>
      written.startsWith(CONFIG_DIR)
        ? joinPath(folderOf(path), `.${written.slice(CONFIG_DIR.length)}`)
        : joinPath(from, written);
    const withBase = chain.find((file) => typeof optionsIn(file)?.baseUrl === 'string');
    const withPaths = chain.find((file) => optionsIn(file)?.paths instanceof Object);
    const baseUrl = withBase && locate(folderOf(withBase), optionsIn(withBase)!.baseUrl!);
    const aliases = withPaths ? aliasesOf(optionsIn(withPaths)!.paths!) : undefined;
    const identity = [baseUrl, withPaths, aliases?.usesConfigDir && path].join('\n');
    return cached(this.mappings, identity, () => ({
      baseUrl,
      targetsOf: (specifier) =>
        aliases
          ?.targetsOf(specifier)
          .map((target) => locate(baseUrl ?? folderOf(withPaths!), target)) ?? [],
    }));
  }

  private extended(from: string, name: string): string[] {
    const [packageName, subpath] = splitSpecifier(name);
    const folder = name.startsWith('.') ? folderOf(from) : this.byName.get(packageName)?.folder;
    if (!folder) return [];
    const path = joinPath(folder, name.startsWith('.') ? name : subpath || 'tsconfig');
    return [path.endsWith('.json') ? path : `${path}.json`];
  }

  private json<T>(path: string): T {
    return cached(this.parsed, path, () => {
      try {
        return (path.endsWith('.json') ? parse : parseYaml)(this.read(path) ?? '') ?? {};
      } catch {
        return {};
      }
    }) as T;
  }
}

/** `@scope/name/deep/file` as the package's name and the rest. */
export function splitSpecifier(specifier: string): [name: string, subpath: string] {
  const parts = specifier.split('/');
  const name = parts.splice(0, specifier.startsWith('@') ? 2 : 1).join('/');
  return [name, parts.join('/')];
}
