// How a file imports others: its module system, its habit with extensions, and where a new import
// goes.
import { posix } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { ts } from 'ts-morph';
import type { Analysis } from '../../model/analysis';
import { cached, perObject } from '../../model/collections';
import type { TextEdit } from '../../model/edit';
import { joinPath } from '../../model/paths';
import { specifierOf } from './bindings';
import { isSaved, isTypeScript, lineEnd, startWithComments, runsOn } from './source';
import { quoted, styleOf } from './style';

export type Format = 'typescript' | 'esm' | 'commonjs';

export interface Package {
  folder: string;
  manifest: { type?: string; dependencies?: Record<string, string>; devDependencies?: object };
}

const settingsFiles = perObject<Analysis, Map<string, string | undefined>>(() => new Map());

/** The nearest file of a name in the folders above `file`. */
export function nearest(
  analysis: Analysis,
  file: string,
  name: string,
): { folder: string; text: string } | undefined {
  for (let folder = file; isSaved(folder) && folder !== posix.dirname(folder);) {
    folder = posix.dirname(folder);
    const text = cached(settingsFiles(analysis), joinPath(folder, name), (path) =>
      analysis.text(path),
    );
    if (text !== undefined) return { folder, text };
  }
  return undefined;
}

const packages = perObject<Analysis, Map<string, Package>>(() => new Map());

export function packageOf(analysis: Analysis, file: string): Package | undefined {
  const found = nearest(analysis, file, 'package.json');
  return (
    found &&
    cached(packages(analysis), found.folder, (folder) => ({
      folder,
      manifest: parseJson(found.text) ?? {},
    }))
  );
}

const importsByFile = perObject<Analysis, Map<string, string[]>>(() => new Map());

/** The files of the workspace that a file imports. It goes by text, and parses nothing. */
export function importsOf(analysis: Analysis, file: string): string[] {
  return cached(importsByFile(analysis), file, () =>
    [
      ...(analysis.text(file) ?? '').matchAll(/\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)/g),
    ].flatMap(([, specifier]) => analysis.resolve(file, specifier) ?? []),
  );
}

export function formatOf(analysis: Analysis, source: ts.SourceFile): Format {
  if (isTypeScript(source)) return 'typescript';
  if (source.fileName.endsWith('.cjs')) return 'commonjs';
  if (source.fileName.endsWith('.mjs') || ts.isExternalModule(source)) return 'esm';
  return packageOf(analysis, source.fileName)?.manifest.type === 'module' ? 'esm' : 'commonjs';
}

/** The extension of a new module that this file will import. */
export function extensionFor(source: ts.SourceFile): string {
  return /\.[cm]?[jt]s/.exec(posix.extname(source.fileName))?.[0] ?? '.js';
}

/** Through an alias if the file imports its neighbours so, and else by a relative path. */
export function specifierFor(analysis: Analysis, source: ts.SourceFile, target: string): string {
  const relative = relativeSpecifier(analysis, source, target);
  const specifiers = source.statements.flatMap(
    (statement) => specifierOf(firstDeclaration(statement)) ?? [],
  );
  if (relative.startsWith('./') && specifiers.some((other) => other.startsWith('./')))
    return relative;
  const path = joinPath(posix.dirname(source.fileName), relative);
  for (const specifier of specifiers) {
    const alias = aliasIn(analysis, source.fileName, specifier);
    if (alias && path.startsWith(alias.folder))
      return alias.prefix + path.slice(alias.folder.length);
  }
  return relative;
}

function firstDeclaration(statement: ts.Statement): ts.Node {
  return ts.isVariableStatement(statement) ? statement.declarationList.declarations[0] : statement;
}

/** `~/server/redis` for `/app/src/server/redis.ts` shows that `~/` stands for `/app/src/`. */
function aliasIn(
  analysis: Analysis,
  from: string,
  specifier: string,
): { prefix: string; folder: string } | undefined {
  const file = specifier.startsWith('.') ? undefined : analysis.resolve(from, specifier);
  const home = packageOf(analysis, from)?.folder;
  if (!file || packageOf(analysis, file)?.folder !== home) return undefined;
  const [first, ...steps] = specifier.replace(/\.[cm]?[jt]sx?$/, '').split('/');
  const stem = file.replace(/(?:\/index)?\.\w+$/, '');
  const settings = ['tsconfig.json', 'jsconfig.json', 'package.json'].map(
    (name) => nearest(analysis, from, name)?.text ?? '',
  );
  for (let prefix = `${first}/`; steps.length > 0; prefix += `${steps.shift()}/`) {
    // An alias with no star names one module, and no new one.
    const isWild = /^[@~]\/$/.test(prefix) && !settings.some((text) => text.includes(`"${prefix}`));
    const rest = steps.join('/');
    if (
      stem.endsWith(`/${rest}`) &&
      (isWild || settings.some((text) => text.includes(`"${prefix}*"`)))
    )
      return { prefix, folder: stem.slice(0, -rest.length) };
  }
  return undefined;
}

export function relativeSpecifier(
  analysis: Analysis,
  source: ts.SourceFile,
  target: string,
): string {
  const extension = posix.extname(target);
  const relative = posix.relative(
    posix.dirname(source.fileName),
    target.slice(0, -extension.length),
  );
  const path = relative.startsWith('../') ? relative : `./${relative}`;
  const emitted = extension.replace('ts', 'js');
  const habits = [...source.text.matchAll(/(?:from |require\()['"]([^'"]*)['"]/g)]
    .map(([, specifier]) => specifier)
    .filter(
      (specifier) =>
        /^(?:\.|[@~]\/)/.test(specifier) || isOwn(analysis, source.fileName, specifier),
    )
    .filter((specifier) => !/\.(json|s?css|svg|png)$/.test(specifier));
  if (habits.some((specifier) => /\.[cm]?ts$/.test(specifier))) return path + extension;
  if (emitted !== '.js' || habits.some((specifier) => /\.[cm]?js$/.test(specifier)))
    return path + emitted;
  const format = formatOf(analysis, source);
  const isModule = packageOf(analysis, source.fileName)?.manifest.type === 'module';
  // With no habit to follow, take what Node needs.
  return habits.length === 0 && (format === 'esm' || isModule) ? path + emitted : path;
}

/** Whether an import names a module of the same package, as an alias does. */
function isOwn(analysis: Analysis, from: string, specifier: string): boolean {
  const file = analysis.resolve(from, specifier);
  return !!file && packageOf(analysis, file) === packageOf(analysis, from);
}

/** `name`, or `name` under another local name. */
export interface Binding {
  name: string;
  local: string;
}

export function importLine(
  format: Format,
  source: ts.SourceFile,
  bindings: Binding[],
  specifier: string,
): string {
  const style = styleOf(source);
  const from = quoted(specifier, style);
  const names = listOf(format, bindings);
  return (
    (format === 'commonjs'
      ? `const { ${names} } = require(${from})`
      : `import { ${names} } from ${from}`) + style.semicolon
  );
}

function listOf(format: Format, bindings: Binding[]): string {
  const separator = format === 'commonjs' ? ': ' : ' as ';
  return bindings
    .map(({ name, local }) => (name === local ? name : name + separator + local))
    .sort()
    .join(', ');
}

type Imported = ts.ImportSpecifier | ts.BindingElement;

/** What a file imports by name from the modules whose specifier passes the test. */
export function importsFrom(
  source: ts.SourceFile,
  matches: (specifier: string) => boolean,
): Imported[] {
  return namedImportsOf(source).filter((element) => matches(specifierOf(element)!));
}

const namedImportsOf = perObject((source: ts.SourceFile) =>
  source.statements.map(firstDeclaration).flatMap((node): readonly Imported[] => {
    if (ts.isImportDeclaration(node)) {
      const bindings = node.importClause?.namedBindings;
      const isValue = bindings && ts.isNamedImports(bindings) && !node.importClause?.isTypeOnly;
      return isValue ? bindings.elements : [];
    }
    const isRequire = ts.isVariableDeclaration(node) && specifierOf(node) !== undefined;
    return isRequire && ts.isObjectBindingPattern(node.name) ? node.name.elements : [];
  }),
);

export function extendImport(format: Format, last: Imported, bindings: Binding[]): TextEdit {
  return { start: last.end, end: last.end, text: `, ${listOf(format, bindings)}` };
}

/** Adds import lines, and then blocks of declarations, below the imports at the top of a file. */
export function addToHead(source: ts.SourceFile, imports: string[], blocks: string[]): TextEdit {
  const { eol } = styleOf(source);
  const bodyStart = source.statements.findIndex((statement) => !isHead(statement));
  const [last, first] = [
    source.statements.at(bodyStart < 0 ? -1 : bodyStart - 1),
    source.statements[bodyStart],
  ];
  const parts = [imports.join(eol), ...blocks.map((block) => block.trimEnd())];
  const isUnguarded = first && runsOn(first) && source.text[first.getStart() - 1] !== ';';
  if (isUnguarded) parts.push(parts.pop()!.replace(/;?$/, ';'));
  if (last && bodyStart !== 0) {
    // In `;(async () => {})()`, the semicolon ends the statement above but guards the one below.
    const end = last.getStart() + last.getText().replace(/\s*\n\s*;$/, '').length;
    const rest = source.text.slice(end, lineEnd(source.text, end));
    const at = end + (/^\s*(\/\/.*)?$/.test(rest) ? rest.length : 0);
    const isFirstImport = ts.isExpressionStatement(last) && ts.isStringLiteral(last.expression);
    const text =
      (imports.length > 0 ? eol.repeat(isFirstImport ? 2 : 1) : '') + parts.join(eol + eol);
    const staysOnLine = at !== lineEnd(source.text, at);
    const needsGap = blocks.length > 0 && !/^\r?\n[ \t]*\r?\n/.test(source.text.slice(at));
    return { start: at, end: at, text: staysOnLine || needsGap ? text + eol : text };
  }
  const at = first ? startWithComments(first) : 0;
  return { start: at, end: at, text: parts.filter(Boolean).join(eol + eol) + eol + eol };
}

function isHead(statement: ts.Statement): boolean {
  if (ts.isImportDeclaration(statement) || ts.isImportEqualsDeclaration(statement)) return true;
  if (ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression)) return true;
  return /^((const|let|var) [^=]+=\s*)?require\([^()]*\)[\w.]*(\([^()]*\))?;?$/.test(
    statement.getText(),
  );
}
