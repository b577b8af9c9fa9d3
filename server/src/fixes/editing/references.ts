// Where in the whole workspace a function, a constant or a member is used. It errs on the side of
// more. Text narrows the search to a few files, and bindings decide within them.
import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { callsAt } from '../../keymap/senders';
import { isCommand } from '../../knowledge/commands';
import type { Analysis } from '../../model/analysis';
import { append, cached, perObject, perPair } from '../../model/collections';
import { isPropertyName, named, specifierOf, usesOf } from './bindings';
import { importsOf } from './modules';
import { isAssigned, isExported, nameOfFunction } from './scope';
import { find, identifiersIn, sourceOf, unwrapped, wrapped } from './source';

/** A name in more files than this is an everyday word, and proves nothing by itself. */
const MANY_FILES = 30;
const LONG_LINE = 500;

/** Minified bundles are left out: they are most of the text, and import nothing of the project. */
const productionFiles = perObject((analysis: Analysis) =>
  [...analysis.files].filter((file) => {
    const text = analysis.roleOf(file) === 'test' ? undefined : analysis.text(file);
    return (
      text &&
      (text.length < LONG_LINE * 10 || text.lastIndexOf('\n', LONG_LINE * 10) > LONG_LINE * 5)
    );
  }),
);

/** By local name, what the top of a file imports or requires. */
const importedNames = perObject((source: ts.SourceFile) => {
  const declarations = source.statements.flatMap((statement): readonly ts.Node[] =>
    ts.isVariableStatement(statement)
      ? statement.declarationList.declarations
      : ts.isImportDeclaration(statement)
        ? [statement]
        : [],
  );
  const names = declarations
    .filter((node) => specifierOf(node))
    .flatMap((node) => find(node, ts.isIdentifier));
  return new Map(names.map((name) => [name.text, name.parent]));
});
const searches = perObject<Analysis, Map<string, string[]>>(() => new Map());

/** The files, tests aside, that hold some text. */
export function filesWith(analysis: Analysis, text: string): string[] {
  return cached(searches(analysis), text, () =>
    productionFiles(analysis).filter((file) => analysis.text(file)?.includes(text)),
  );
}

const wordSearches = perObject<Analysis, Map<string, string[]>>(() => new Map());

/** Those in which a name is a member, or stands in a list such as that of an import. */
function filesWithWord(analysis: Analysis, word: string): string[] {
  // A few files are parsed sooner than they are searched for name after name.
  if (productionFiles(analysis).length <= MANY_FILES) return productionFiles(analysis);
  return cached(wordSearches(analysis), word, () => {
    const escaped = word.replaceAll('$', '\\$');
    const pattern = new RegExp(`\\.${escaped}\\b|\\b${escaped}(?:\\s*[,}:]| as )`);
    return filesWith(analysis, word).filter((file) => pattern.test(analysis.text(file)!));
  });
}

/** Imports, exports and destructuring are followed, and are not among the uses. */
export const usesAnywhere = perPair((analysis: Analysis, name: ts.Node): ts.Node[] =>
  ts.isMemberName(name) ? (readsOfMember(analysis, name) ?? new Search(analysis, name).run()) : [],
);

/**
 * The calls of a function, in one file or in all. A callback has one: the call that it is passed to.
 */
export function callersOf(analysis: Analysis, fn: ts.Node, file?: string): ts.CallExpression[] {
  return cached(callersByFile(analysis, fn), file, () => findCallers(analysis, fn, file));
}

const callersByFile = perPair<Analysis, ts.Node, Map<string | undefined, ts.CallExpression[]>>(
  () => new Map(),
);

function findCallers(analysis: Analysis, fn: ts.Node, file?: string): ts.CallExpression[] {
  const name = nameOfFunction(fn);
  const isInFile = (node: ts.Node): boolean => !file || node.getSourceFile().fileName === file;
  const uses = !name
    ? [fn]
    : file && ts.isMemberName(name)
      ? new Search(analysis, name, file).run()
      : usesAnywhere(analysis, name);
  // A client's own `get` is not the project's function of that name.
  const isSent = (use: ts.Node): boolean =>
    callsAt(analysis.keyMap, { file: use.getSourceFile().fileName, start: use.getStart() }).some(
      ({ form }) => form === 'method',
    );
  return uses
    .filter((use) => isInFile(use) && !isSent(use))
    .flatMap((use) => {
      const outer = ts.findAncestor(
        use.parent,
        (node) => ts.isCallExpression(node) || ts.isStatement(node) || ts.isFunctionLike(node),
      );
      return outer && ts.isCallExpression(outer) ? outer : [];
    });
}

/** An object that is only ever asked for its members has no other name to be reached by. */
function readsOfMember(analysis: Analysis, name: ts.MemberName): ts.Node[] | undefined {
  const object = name.parent.parent;
  const holder = ts.isObjectLiteralExpression(object) && wrapped(object).parent;
  if (!holder || !ts.isVariableDeclaration(holder) || /\bthis\b/.test(object.getText()))
    return undefined;
  const members = usesAnywhere(analysis, holder.name).map((use) => {
    const { parent } = isPropertyName(use as ts.MemberName) ? use.parent : use;
    return ts.isPropertyAccessExpression(parent) ? parent.name : undefined;
  });
  if (members.length === 0 || members.includes(undefined)) return undefined;
  return members.filter((member): member is ts.MemberName => member!.text === name.text);
}

const renamers = perObject<Analysis, Map<string, Map<string, string[]>>>(() => new Map());

/** By name, the modules that a file imports and that export it under another. */
function renamersFor(analysis: Analysis, file: string): Map<string, string[]> {
  return cached(renamers(analysis), file, () => {
    const byName = new Map<string, string[]>();
    for (const other of importsOf(analysis, file))
      for (const [list] of analysis.text(other)?.matchAll(/\bexport \{[^{}]*\}/g) ?? [])
        for (const [, name] of list.matchAll(/([\w$]+) as /g)) append(byName, name, other);
    return byName;
  });
}

class Search {
  private readonly found = new Set<ts.Node>();
  private readonly seen = new Set<ts.Node | string>();
  private readonly hinted = new Map<string, boolean>();
  private readonly home: string;
  /** What other files must call the module or its class to reach it. */
  private readonly marks: string[];

  constructor(
    private readonly analysis: Analysis,
    private readonly origin: ts.MemberName,
    /** The one file to look in. By default, all. */
    private readonly within?: string,
  ) {
    this.home = origin.getSourceFile().fileName;
    const { dir, name } = posix.parse(this.home);
    const owner = ts.findAncestor(origin, (node) => !!node.parent && ts.isSourceFile(node.parent));
    const declared =
      owner && ts.isVariableStatement(owner) ? owner.declarationList.declarations[0] : owner;
    const ownerName = (declared as { name?: ts.Node } | undefined)?.name;
    this.marks = [name === 'index' ? posix.basename(dir) : name];
    if (ownerName && ownerName !== origin) this.marks.push(ownerName.getText());
  }

  run(): ts.Node[] {
    if (isPropertyName(this.origin)) this.followMember(this.origin);
    else this.followVariable(this.origin);
    return [...this.found];
  }

  private followVariable(name: ts.MemberName): void {
    if (this.seen.size === this.seen.add(name).size) return;
    for (const use of usesOf(name)) {
      const { parent } = use;
      if (ts.isExportSpecifier(parent)) this.followExport(parent.name);
      else if (ts.isExportAssignment(parent) || isModuleValue(use)) this.followDefault(use);
      else if (!ts.isTypeQueryNode(parent) && !ts.isQualifiedName(parent)) this.found.add(use);
      if (ts.isShorthandPropertyAssignment(parent)) this.followMember(use);
    }
    if (!isExported(name.parent)) return;
    const flags = ts.getCombinedModifierFlags(name.parent as ts.Declaration);
    if (flags & ts.ModifierFlags.Default) this.followDefault(name);
    else this.followMember(name);
  }

  private followExport(name: ts.ModuleExportName): void {
    if (name.text === 'default') this.followDefault(name);
    else if (ts.isIdentifier(name)) this.followMember(name);
  }

  private followDefault(place: ts.Node): void {
    const { fileName } = place.getSourceFile();
    for (const file of this.within ? [this.within] : filesWith(this.analysis, this.marks[0])) {
      for (const statement of sourceOf(this.analysis, file).statements) {
        const declaration = ts.isImportDeclaration(statement)
          ? statement.importClause
          : ts.isVariableStatement(statement) && statement.declarationList.declarations[0];
        if (!declaration || !declaration.name || !ts.isIdentifier(declaration.name)) continue;
        const specifier = specifierOf(declaration);
        if (specifier && this.analysis.resolve(file, specifier) === fileName)
          this.followVariable(declaration.name);
      }
    }
  }

  /** A member of an object, or an export. */
  private followMember({ text }: ts.MemberName): void {
    if (this.seen.size === this.seen.add(text).size) return;
    const all = this.filesNear(text) ?? filesWithWord(this.analysis, text);
    const isEveryday = all.length > MANY_FILES || isCommand(text) || text in Map.prototype;
    const files =
      all.length > MANY_FILES ? all.filter((file) => this.mayReachHome(file, text)) : all;
    for (const file of files) {
      for (const use of identifiersIn(sourceOf(this.analysis, file)).get(text) ?? []) {
        const { parent } = use;
        const { name, propertyName } = parent as { name?: ts.Node; propertyName?: ts.Node };
        if ((propertyName ?? name) !== use) continue;
        if (ts.isPropertyAccessExpression(parent)) {
          if (!isAssigned(parent) && this.mayHold(parent.expression, isEveryday))
            this.found.add(use);
        } else if (ts.isExportSpecifier(parent)) {
          if (propertyName && this.isFromHome(parent, text)) this.followExport(parent.name);
        } else if (ts.isImportSpecifier(parent) || ts.isBindingElement(parent)) {
          const from = (parent.parent.parent as { initializer?: ts.Expression }).initializer;
          const isOurs = specifierOf(parent)
            ? this.isFromHome(parent, text)
            : from
              ? this.mayHold(from, isEveryday)
              : !isEveryday;
          if (isOurs && ts.isIdentifier(parent.name)) this.followVariable(parent.name);
        }
      }
    }
  }

  private filesNear(word: string): string[] | undefined {
    if (!this.within) return undefined;
    const isUsed = identifiersIn(sourceOf(this.analysis, this.within)).has(word);
    return [
      ...(isUsed ? [this.within] : []),
      ...(renamersFor(this.analysis, this.within).get(word) ?? []),
    ];
  }

  /** Saves parsing the many files that only share an everyday word. */
  private mayReachHome(file: string, name: string): boolean {
    const text = this.analysis.text(file)!;
    const [stem, owner] = this.marks;
    return (
      file === this.home ||
      (owner !== undefined && text.includes(owner)) ||
      [`'`, '"', '.'].some((end) => text.includes(`/${stem}${end}`)) ||
      new RegExp(`\\b${name.replaceAll('$', '\\$')}\\b[^{}()=;]*\\}\\s*(?:from|= require)`).test(
        text,
      )
    );
  }

  /** Whether an import is of the home module, or of one that may pass its names on. */
  private isFromHome(declaration: ts.Node, name?: string): boolean {
    const specifier = specifierOf(declaration);
    if (specifier === undefined) return false;
    const file = this.analysis.resolve(declaration.getSourceFile().fileName, specifier);
    if (file === undefined) return name !== undefined && /^[.~#$]|^@\//.test(specifier);
    if (file === this.home) return true;
    const source = sourceOf(this.analysis, file);
    if (name === undefined) return this.marks.some((mark) => source.text.includes(mark));
    const isOwn = (statement: ts.Statement): boolean =>
      ts.isVariableStatement(statement)
        ? statement.declarationList.declarations.some(
            (one) => one.name.getText() === name && !specifierOf(one),
          )
        : (statement as ts.FunctionDeclaration).name?.text === name;
    return !source.statements.some(isOwn);
  }

  /** Whether an expression may be the object or module that has the member. */
  private mayHold(holder: ts.Expression, isEveryday: boolean): boolean {
    const node = unwrapped(holder);
    if (node.kind === ts.SyntaxKind.ThisKeyword)
      return !isEveryday || node.getSourceFile().fileName === this.home;
    if (ts.isCallOrNewExpression(node) || ts.isAwaitExpression(node))
      return this.mayHold(node.expression, isEveryday);
    const name = ts.isPropertyAccessExpression(node) ? node.name : node;
    if (!ts.isMemberName(name)) return !isEveryday;
    const imported = name === node && importedNames(node.getSourceFile()).get(name.text);
    if (imported) return this.isFromHome(imported);
    if (!isEveryday)
      return name !== node || !(name.text in globalThis) || name.text.startsWith('global');
    // With an everyday member, the holder's own name or its declaration must point here.
    return cached(this.hinted, `${name.getSourceFile().fileName} ${name.text}`, () => {
      const hints = named(name.getSourceFile(), name.text)
        .map(({ parent }) => parent as ts.NamedDeclaration)
        .filter(
          (parent) =>
            parent.name?.getText() === name.text && !ts.isPropertyAccessExpression(parent),
        )
        .map((parent) => parent.getText().slice(0, 200));
      const text = [name.text, ...hints].join().toLowerCase();
      return this.marks.some((mark) => text.includes(mark.toLowerCase()));
    });
  }
}

function isModuleValue({ parent }: ts.Node): boolean {
  return ts.isBinaryExpression(parent) && parent.left.getText() === 'module.exports';
}
