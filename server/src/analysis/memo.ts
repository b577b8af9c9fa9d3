/** Something that answers depend on: an input, or an answer itself. */
export class Cell<T = unknown> {
  value?: T;
  state: 'stale' | 'running' | 'settled' | 'provisional' = 'stale';
  /** How many questions deep its computation went. */
  height = 0;
  /** Its computation followed a parameter to its callers, or would have with a hop left. */
  needsHops = false;
  /** Its computation met a cycle or the depth limit. */
  isCutShort = false;
  /** For a provisional answer: the outermost question that it holds for, and the least depth at which it does. */
  root = 0;
  depth = 0;
  /** What its computation read. */
  sources?: Set<Cell>;
  dependents?: Set<Cell>;

  /** Where an answer is filed, so that one that is forgotten leaves nothing behind. */
  constructor(
    readonly table?: Table,
    readonly question = '',
  ) {}

  begin(root: number, depth: number): void {
    this.state = 'running';
    this.height = 1;
    this.needsHops = this.isCutShort = false;
    this.root = root;
    this.depth = depth;
    this.sources = undefined;
  }
}

/** The answers to each question about one thing, by the number of hops that were left when it was asked. */
export type Table = Map<string, (Cell | undefined)[]>;

/** A `hop` follows a parameter to its callers. That widens the search most, so only a few may rest on one another. */
export type QuestionKind = 'look-up' | 'hop';

const MAX_HOPS = 3;
const MAX_DEPTH = 40;

/**
 * Remembers answers, and forgets them when an input that they read changes.
 *
 * An answer that met a cycle or the depth limit depends on where the question came from. It is kept only until the outermost
 * question is answered. So what is remembered never changes a result: cold, warm and edited runs agree.
 */
export class Memo {
  /** The answer being computed, and how many rest on one another to that point. */
  private asker?: Cell;
  private depth = 0;
  private hopsLeft = MAX_HOPS;
  private root = 0;

  /** Where no input will change, what answers read need not be noted. */
  constructor(readonly followsChanges: boolean) {}

  /** Notes that the answer being computed reads an input. */
  read(input: Cell): void {
    if (this.followsChanges && this.asker) (this.asker.sources ??= new Set()).add(input);
  }

  /** `unknown` is the answer for a cycle, or beyond a limit. */
  answer<T>(table: Table, question: string, kind: QuestionKind, unknown: T, compute: () => T): T {
    const { asker } = this;
    if (!asker) this.root++;
    else if (kind === 'hop') asker.needsHops = true;
    if (kind === 'hop' && this.hopsLeft === 0) return unknown;

    let answers = table.get(question) as (Cell<T> | undefined)[] | undefined;
    if (!answers) table.set(question, (answers = new Array(MAX_HOPS + 1)));
    for (let hops = 0; kind !== 'hop' && hops <= MAX_HOPS; hops++) {
      const known = answers[hops];
      if (known && !known.needsHops && this.fits(known)) return this.use(known);
    }
    const cell = (answers[this.hopsLeft] ??= new Cell(table, question));
    const holdsHere = cell.state === 'provisional' && cell.root === this.root && this.depth >= cell.depth;
    return holdsHere || this.fits(cell) ? this.use(cell) : this.run(cell, kind, unknown, compute);
  }

  invalidate(input: Cell): void {
    const pending = [input];
    for (let cell = pending.pop(); cell; cell = pending.pop()) {
      if (cell.state === 'settled') for (const source of cell.sources ?? []) source.dependents?.delete(cell);
      cell.state = 'stale';
      cell.value = cell.sources = undefined;
      for (const dependent of cell.dependents ?? []) pending.push(dependent);
      cell.dependents = undefined;
      if (cell.table?.get(cell.question)?.every((answer) => answer?.state !== 'settled')) cell.table.delete(cell.question);
    }
  }

  private fits(cell: Cell): boolean {
    return cell.state === 'settled' && this.depth + cell.height <= MAX_DEPTH;
  }

  private run<T>(known: Cell<T>, kind: QuestionKind, unknown: T, compute: () => T): T {
    const { asker, depth, hopsLeft } = this;
    if (known.state === 'running' || depth >= MAX_DEPTH) {
      // An answer that refers only to itself comes out the same wherever it is asked for.
      if (asker && asker !== known) asker.isCutShort = true;
      return unknown;
    }
    // A settled answer that goes too deep for this place stays good for others.
    const cell = known.state === 'settled' ? new Cell<T>() : known;
    cell.begin(this.root, depth);
    this.asker = cell;
    this.depth++;
    if (kind === 'hop') this.hopsLeft--;
    try {
      cell.value = compute();
    } catch (error) {
      // The limits keep real code far from the end of the stack. Past it, the outermost question goes unanswered.
      if (asker || !(error instanceof RangeError)) throw error;
      return unknown;
    } finally {
      this.hopsLeft = hopsLeft;
      this.asker = asker;
      this.depth = depth;
      cell.state = 'stale';
    }
    cell.state = cell.isCutShort && asker ? 'provisional' : 'settled';
    if (cell.state === 'settled' && cell.sources) for (const source of cell.sources) (source.dependents ??= new Set()).add(cell);
    return this.use(cell);
  }

  private use<T>(cell: Cell<T>): T {
    const { asker } = this;
    if (!asker) return cell.value as T;
    asker.needsHops ||= cell.needsHops;
    asker.height = Math.max(asker.height, cell.height + 1);
    if (cell.state === 'settled') {
      this.read(cell);
    } else {
      asker.isCutShort = true;
      if (cell.sources) for (const source of cell.sources) this.read(source);
    }
    return cell.value as T;
  }
}
