import { cached } from '../model/collections';
import type { Config } from '../model/config';
import { hasTrait, type Trait } from './traits';

/** More than the longest name that is searched for, with the text around it that decides a match. */
const WORD_MARGIN = 120;
const SEARCHES_BEFORE_INDEXING = 24;

interface FileList {
  question: string;
  files: string[];
  holds: (file: string) => boolean;
}

interface Search {
  question: string;
  word: string;
  /** The whole words in it. */
  names: string[];
  test: (text: string) => boolean;
}

/** Answers questions about the plain text of files, and tells which answers an edit has changed. */
export class TextIndex {
  private readonly texts = new Map<string, string>();
  /** A file's words, or how often it has been searched without them. */
  private readonly words = new Map<string, Set<string> | number>();
  private readonly traits = new Map<Trait, Map<string, boolean>>();
  private readonly lists = new Map<string, FileList>();
  private readonly searches = { 'in use': new Map<string, Search>(), anywhere: new Map<string, Search>() };

  constructor(private readonly configOf: (file: string) => Config) {}

  textOf(file: string): string | undefined {
    return this.texts.get(file);
  }

  /** Sets or removes a file's text. Returns the questions whose answers may differ now. */
  update(file: string, text: string | undefined): string[] {
    const before = this.texts.get(file);
    if (text === undefined) this.texts.delete(file);
    else this.texts.set(file, text);
    this.words.delete(file);
    const changed: string[] = [];
    for (const [trait, known] of this.traits) {
      const had = known.get(file);
      if (known.delete(file) && text !== undefined && had !== this.has(file, trait)) changed.push(trait);
    }
    for (const list of this.lists.values()) {
      const belongs = text !== undefined && list.holds(file);
      if (belongs === list.files.includes(file)) continue;
      list.files = belongs ? [...list.files, file].sort() : list.files.filter((other) => other !== file);
      changed.push(list.question);
    }
    if (before === undefined || text === undefined) return changed;
    const edited = changedText(before, text);
    for (const { question, word, test } of [...this.searches['in use'].values(), ...this.searches.anywhere.values()]) {
      if (edited.includes(word) && test(before) !== test(text)) changed.push(question);
    }
    return changed;
  }

  has(file: string, trait: Trait): boolean {
    const known = cached(this.traits, trait, () => new Map<string, boolean>());
    let holds = known.get(file);
    if (holds === undefined) known.set(file, (holds = hasTrait(trait, this.texts.get(file) ?? '', this.configOf(file))));
    return holds;
  }

  list(trait: Trait, among?: Trait): FileList {
    const question = `files: ${trait} ${among}`;
    return cached(this.lists, question, () => {
      const holds = (file: string): boolean => (!among || this.has(file, among)) && this.has(file, trait);
      return { question, holds, files: [...this.texts.keys()].filter(holds).sort() };
    });
  }

  /** Searches are for whole words. An everyday one is `in use` only as a member, a call or an item of a list. */
  search(word: string, where: 'in use' | 'anywhere'): Search {
    return cached(this.searches[where], word, () => {
      const whole = word.replace(/[^\w ]/g, '\\$&').replace(/^(?=\w)|(?<=\w)$/g, '\\b');
      const isEveryday = where === 'in use' && /^[a-z]+$/.test(word);
      const source = isEveryday ? `\\.${whole}|${whole}(?:\\s{0,20}[(,}:)<]| as )` : whole;
      let pattern: RegExp | undefined;
      const test = (text: string): boolean => text.includes(word) && (pattern ??= new RegExp(source)).test(text);
      return { question: `${where}: ${word}`, word, names: word.match(/\w+/g) ?? [], test };
    });
  }

  keepSearches(isWanted: (question: string) => boolean): void {
    for (const searches of Object.values(this.searches)) {
      for (const [word, { question }] of searches) if (!isWanted(question)) searches.delete(word);
    }
  }

  /** A file that is searched often gets a set of its words, which answers most searches at once. */
  finds({ names, test }: Search, file: string): boolean {
    const text = this.texts.get(file) ?? '';
    const words = this.words.get(file) ?? 0;
    if (typeof words === 'number')
      this.words.set(file, words < SEARCHES_BEFORE_INDEXING ? words + 1 : new Set(text.match(/\w+/g)));
    else if (!names.every((name) => words.has(name))) return false;
    return test(text);
  }
}

/** The stretch that differs between two texts, as it was and as it is, with some text on each side. */
function changedText(before: string, after: string): string {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++;
  let tail = 0;
  while (tail < shorter - head && before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail))
    tail++;
  return [before, after].map((text) => text.slice(Math.max(0, head - WORD_MARGIN), text.length - tail + WORD_MARGIN)).join('\n');
}
