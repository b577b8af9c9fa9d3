import { cached } from '../model/collections';
import type { Problem } from '../model/finding';
import { ImportGraph } from '../workspace/import-graph';
import type { Workspace } from '../workspace/workspace';
import { Cell, Memo, type Answers } from './memo';
import type { SummaryStore } from './summary-store';
import type { Summary } from './summary/types';
import { hasTrait, type Trait } from './traits';

/** More than the longest name that is searched for, with the text around it that decides a match. */
const WORD_MARGIN = 120;

/** The workspace as the analysis reads it. Every read is noted, so that an edit undoes only the answers that it touches. */
export class Program {
  readonly memo = new Memo();
  private readonly graph: ImportGraph;
  private readonly texts = new Map<string, string>();
  private readonly traits = new Map<Trait, Map<string, boolean>>();
  private readonly lists = new Map<string, Answers<string[]>>();
  private readonly inputs = { summary: new Map<string, Cell>(), imports: new Map<string, Cell>(), word: new Map<string, Cell>(), trait: new Map<string, Cell>() };
  private readonly searches = new Map<string, { word: string; test: (text: string) => boolean }>();

  constructor(
    readonly workspace: Workspace,
    private readonly store: SummaryStore,
  ) {
    this.graph = new ImportGraph(workspace.resolver);
  }

  /** Takes in a file's current text. */
  update(file: string): void {
    const before = this.texts.get(file);
    const text = this.workspace.text(file) ?? '';
    if (text === before) return;
    this.texts.set(file, text);
    const relinked = this.graph.update(file, text);
    if (before === undefined) return;

    this.invalidate('summary', file);
    if (relinked.length > 0) for (const other of [file, ...relinked]) this.invalidate('imports', other);
    for (const [trait, known] of this.traits) {
      const had = known.get(file);
      if (known.delete(file) && had !== this.has(file, trait)) this.invalidate('trait', trait);
    }
    const edited = changedText(before, text);
    for (const [question, { word, test }] of this.searches) {
      if (edited.includes(word) && test(before) !== test(text)) this.invalidate('word', question);
    }
  }

  summary(file: string): Summary {
    this.touch(file);
    return this.store.summaryOf(file, this.texts.get(file) ?? '', this.workspace.syntaxOf(file));
  }

  /** Notes a dependency on a file whose summary is already at hand. */
  touch(file: string): void {
    this.note('summary', file);
  }

  importersOf(file: string): string[] {
    this.note('imports', file);
    return this.graph.importersOf(file);
  }

  importsOf(file: string): string[] {
    this.note('imports', file);
    return this.graph.importsOf(file);
  }

  has(file: string, trait: Trait): boolean {
    this.note('trait', trait);
    const known = cached(this.traits, trait, () => new Map<string, boolean>());
    return cached(known, file, () => hasTrait(trait, this.texts.get(file) ?? '', this.workspace.configs.of(file)));
  }

  /** The files with a trait, among all or among those with another. */
  filesWith(trait: Trait, among?: Trait): string[] {
    const answers = cached(this.lists, `${trait} ${among}`, () => []);
    return this.memo.answer(answers, 'look-up', [], () => (among ? this.filesWith(among) : [...this.workspace.files]).filter((file) => this.has(file, trait)));
  }

  /** Whether a file's text has `word` as a name in code. It may be in a comment: this only decides what is worth parsing. */
  mentions(file: string, word: string, where: 'in use' | 'anywhere' = 'in use'): boolean {
    // An everyday word counts only where it stands as a member, a call or an item of a list.
    const isEveryday = where === 'in use' && /^[a-z]+$/.test(word);
    const question = isEveryday ? `${word}()` : word;
    this.note('word', question);
    const { test } = cached(this.searches, question, () => {
      const pattern = isEveryday ? new RegExp(`\\.${word}\\b|\\b${word}(?:\\s{0,20}[(,}:)<]| as )`) : undefined;
      return { word, test: (text: string) => text.includes(word) && (pattern?.test(text) ?? true) };
    });
    return test(this.texts.get(file) ?? '');
  }

  /** The files that could not be read, or that bear on Redis and could not be analysed. */
  problems(): Problem[] {
    const miscoded = this.filesWith('not-utf8').map((file) => ({ file, message: 'The file is not UTF-8 text, so it was left out. Save it as UTF-8.' }));
    const unparsed = this.filesWith('mentions-redis').flatMap((file) => this.store.problemOf(file, this.texts.get(file)!) ?? []);
    return [...this.workspace.problems(), ...miscoded, ...unparsed];
  }

  private note(kind: keyof Program['inputs'], key: string): void {
    this.memo.read(cached(this.inputs[kind], key, () => new Cell()));
  }

  private invalidate(kind: keyof Program['inputs'], key: string): void {
    const input = this.inputs[kind].get(key);
    if (input) this.memo.invalidate(input);
  }
}

/** The stretch that differs between two texts, as it was and as it is, with some text on each side. */
function changedText(before: string, after: string): string {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++;
  let tail = 0;
  while (tail < shorter - head && before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)) tail++;
  return [before, after].map((text) => text.slice(Math.max(0, head - WORD_MARGIN), text.length - tail + WORD_MARGIN)).join('\n');
}
