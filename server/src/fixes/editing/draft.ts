import { ts } from 'ts-morph';
import { COMPONENT_FILE } from '../../knowledge/components';
import { LUA_FILE } from '../../knowledge/lua';
import type { Analysis } from '../../model/analysis';
import { cached, perPair } from '../../model/collections';
import { applyEdits, type TextEdit, type WorkspaceEdit } from '../../model/edit';
import { attempt, refuse } from '../fix';
import { NewModules, stemOf } from '../helpers/new-modules';
import { named } from './bindings';
import { type Head, headEdits, type Module } from './head';
import { merged } from './merged';
import { importsFrom } from './modules';
import { outermostOf } from './scope';
import {
  citeNode,
  commentsIn,
  endOfLine,
  firstSyntaxError,
  indentationOf,
  isSaved,
  sourceOf,
  startWithComments,
  runsOn,
} from './source';
import { styleOf } from './style';

interface FileDraft extends Head {
  edits: TextEdit[];
  /** Whole lines, which go before any other insertion at their offset. */
  lines: TextEdit[];
  /** By the file, or by the outermost function that they are local to. */
  newNames: Map<ts.Node, Set<string>>;
}

export interface DraftOptions {
  /** It only finds out whether the fix refuses, and is never finished. */
  isTrial?: boolean;
  /** A trial whose title nobody reads, so it need find no caveat. */
  isUntitled?: boolean;
  /** Its fix is graded safe, which any caveat takes back. */
  isSafe?: boolean;
  /** What the user chose for a limit that the fix would leave unset. */
  limit?: number;
}

/** By analysis, subject and name, why a step refuses. */
const verdicts = perPair<Analysis, object, Map<string, string | undefined>>(() => new Map());

/** The changes of a fix. Noting them is cheap; `finish` writes the helpers and the imports. */
export class Draft {
  /** A risk of this one use, which makes a safe fix a trade-off. It joins the title. */
  caveat?: string;
  /** How many findings it mends. */
  places = 1;
  private readonly files = new Map<string, FileDraft>();
  private readonly textChanges: WorkspaceEdit['changed'] = [];
  private readonly taken = new Set<string>();
  private readonly hoisted = new Map<ts.Node, string>();
  private readonly lateSteps: ((modules: NewModules) => void)[] = [];

  constructor(
    readonly analysis: Analysis,
    readonly options: DraftOptions = {},
  ) {}

  titled(title: string): string {
    const [, action, tradeOff] = /^(.*?)(?: \((.*)\))?$/.exec(title)!;
    const notes = [tradeOff, this.caveat].filter(Boolean).join('; ');
    return (
      action + (this.places > 1 ? `, in ${this.places} places` : '') + (notes && ` (${notes})`)
    );
  }

  /** Whether this is the first time that a step is asked for. */
  isFirst(step: string): boolean {
    return this.taken.size < this.taken.add(step).size;
  }

  /** A step that is the same from every use of a key, so that trials need take it only once. */
  oncePer(subject: object, name: string, step: () => void): void {
    if (!this.options.isTrial) return step();
    const refusal = cached(
      verdicts(this.analysis, subject),
      name,
      () => attempt(() => (step(), this.check()))?.refusal,
    );
    if (refusal) refuse(refusal);
  }

  source(file: string): ts.SourceFile {
    const known = this.files.get(file);
    if (known) return known.source;
    if (LUA_FILE.test(file) || COMPONENT_FILE.test(file))
      refuse(`Keyheat does not rewrite code in ${file.slice(file.lastIndexOf('.'))} files.`);
    const source = sourceOf(this.analysis, file);
    if (source.text !== this.text(file)) refuse(`${file} has changed.`);
    const error = firstSyntaxError(source);
    if (error !== undefined) refuse(`There is a syntax error at ${citeNode(source, error)}.`);
    this.files.set(file, {
      source,
      edits: [],
      lines: [],
      imports: new Map(),
      blocks: [],
      newNames: new Map(),
    });
    return source;
  }

  text(file: string): string {
    return this.analysis.text(file) ?? refuse(`${file} cannot be read.`);
  }

  /** Changes a file as plain text, so it may be in any language. */
  editText(file: string, edit: TextEdit): void {
    this.textChanges.push({ file, before: this.text(file), edits: [edit] });
  }

  insert(source: ts.SourceFile, offset: number, text: string): void {
    this.of(source).edits.push({ start: offset, end: offset, text });
  }

  /**
   * Comments in the replaced stretch are kept. Its text must already name what was hoisted from it.
   */
  replaceRange(source: ts.SourceFile, start: number, end: number, text: string): void {
    const { edits } = this.of(source);
    const isHoisting = ({ start: from, end: to, text: name }: TextEdit): boolean =>
      start <= from &&
      to <= end &&
      to - from < end - start &&
      [...this.hoisted.values()].includes(name);
    while (edits.length > 0 && isHoisting(edits.at(-1)!)) edits.pop();
    const comments = commentsIn(source, start, end).filter((found) => !text.includes(found));
    const kept = comments.map((found) =>
      found.startsWith('//') ? `/*${found.slice(2).replaceAll('*/', '* /')} */` : found,
    );
    edits.push({ start, end, text: [...kept, text].join(' ') });
  }

  replace(node: ts.Node, text: string): void {
    this.replaceRange(node.getSourceFile(), node.getStart(), node.end, text);
  }

  /** Takes out a statement, with the comments above it and the blank lines before those. */
  remove(statement: ts.Node): void {
    const source = statement.getSourceFile();
    const start = source.text.slice(0, startWithComments(statement)).trimEnd().length;
    const end =
      start === 0 && !ts.isImportDeclaration(statement)
        ? source.text.length - source.text.slice(statement.end).trimStart().length
        : statement.end;
    this.of(source).edits.push({ start, end, text: '' });
  }

  /** Takes out a statement's lines, with the comment that ends them. */
  cut(statement: ts.Node): void {
    const source = statement.getSourceFile();
    const start = source.text.slice(0, statement.getStart()).trimEnd().length;
    this.of(source).edits.push({ start, end: endOfLine(statement), text: '' });
  }

  wrap(node: ts.Node, before: string, after: string): void {
    this.insert(node.getSourceFile(), node.getStart(), before);
    this.insert(node.getSourceFile(), node.end, after);
  }

  /** Puts lines above a statement and its comments. */
  insertAbove(statement: ts.Node, lines: string): void {
    const source = statement.getSourceFile();
    const lineBreak = styleOf(source).eol + indentationOf(statement);
    const start = startWithComments(statement);
    this.of(source).lines.push({
      start,
      end: start,
      text: lines.split(/\r?\n/).join(lineBreak) + lineBreak,
    });
  }

  /** Moves an expression to a constant above a statement, once, and gives the constant's name. */
  hoist(expression: ts.Expression, statement: ts.Node, wanted: string): string {
    return cached(this.hoisted, expression, () => {
      const name = this.freeName(expression, wanted);
      const semicolon = runsOn(statement) ? ';' : styleOf(expression.getSourceFile()).semicolon;
      this.insertAbove(statement, `const ${name} = ${expression.getText()}${semicolon}`);
      this.replace(expression, name);
      return name;
    });
  }

  /**
   * Adds top-level code below the imports. It is written in this project's style, and gets the
   * file's.
   */
  declare(source: ts.SourceFile, code: string): void {
    this.of(source).blocks.push(code);
  }

  /** The first name that nothing in a file uses. For a local one, give a node of its function. */
  freeName(within: ts.Node, ...wanted: string[]): string {
    const name = this.innerName(within, ...wanted);
    this.newNamesIn(outermostOf(within)).add(name);
    return name;
  }

  /** The same for a new callback or loop, so that the next one may have it too. */
  innerName(within: ts.Node, ...wanted: string[]): string {
    const scope = outermostOf(within);
    const taken = [scope, within.getSourceFile()].map((one) => this.newNamesIn(one));
    for (let count = 0; ; count++) {
      const name = wanted[count] ?? wanted[0] + (count - wanted.length + 2);
      if (!taken.some((names) => names.has(name)) && named(scope, name).length === 0) return name;
    }
  }

  private newNamesIn(scope: ts.Node): Set<string> {
    return cached(this.of(scope.getSourceFile()).newNames, scope, () => new Set<string>());
  }

  /**
   * Imports a name from a helper or a new module, and gives the name that it has in this file.
   * Of a class, the helper gets only the `methods` that are named.
   */
  use(source: ts.SourceFile, module: Module, name: string, methods: string[] = []): string {
    const stem = stemOf(module);
    const entry = cached(this.of(source).imports, stem, () => ({
      module,
      bindings: [],
      needs: new Set<string>(),
    }));
    for (const need of [name, ...methods.map((method) => `${name}.${method}`)])
      entry.needs.add(need);
    let binding = entry.bindings.find((other) => other.name === name);
    if (!binding) {
      const imported = importsFrom(source, (specifier) => specifier.includes(`/${stem}`));
      const existing = imported.find(
        (element) => (element.propertyName ?? element.name).getText() === name,
      );
      const local =
        existing?.name.getText() ?? (isSaved(source.fileName) ? this.freeName(source, name) : name);
      entry.bindings.push((binding = { name, local }));
    }
    return binding.local;
  }

  /**
   * Adds a copy of a statement or a member after it. What `change` does there, it does to the copy.
   */
  copy(original: ts.Node, change: () => void): void {
    const source = original.getSourceFile();
    const { edits, lines } = this.of(source);
    const counts = [lines.length, edits.length];
    change();
    const changes = [...lines.splice(counts[0]), ...edits.splice(counts[1])];
    const text = applyEdits(source.text.slice(0, original.end), merged(changes)).slice(
      original.getStart(),
    );
    const { eol } = styleOf(source);
    const comma = ts.isObjectLiteralExpression(original.parent) ? ',' : '';
    this.insert(source, original.end, comma + eol + eol + indentationOf(original) + text);
  }

  /** Defers a step that needs to know where helpers go. */
  whenPlacing(step: (modules: NewModules) => void): void {
    this.lateSteps.push(step);
  }

  edits(): (TextEdit & { file: string })[] {
    return [...this.files].flatMap(([file, { edits }]) => edits.map((edit) => ({ ...edit, file })));
  }

  /** Refuses wherever `finish` would. */
  check(): void {
    for (const { source, lines, edits } of this.files.values()) {
      if (!isSaved(source.fileName)) return void this.finish();
      merged([...lines, ...edits]);
    }
  }

  finish(): WorkspaceEdit {
    const modules = new NewModules(this.analysis);
    for (const step of this.lateSteps) step(modules);
    const changed = [...this.files.values()].flatMap((draft) => {
      const edits = [...headEdits(this.analysis, draft, modules), ...draft.lines, ...draft.edits];
      return edits.length === 0
        ? []
        : [{ file: draft.source.fileName, before: draft.source.text, edits: merged(edits) }];
    });
    const helpers = modules.edit();
    return {
      created: helpers.created,
      changed: [...helpers.changed, ...changed, ...this.textChanges],
    };
  }

  private of(source: ts.SourceFile): FileDraft {
    return this.files.get(this.source(source.fileName).fileName)!;
  }
}
