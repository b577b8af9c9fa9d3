/** Something that answers depend on: an input, or an answer itself. */
export class Cell<T = unknown> {
  value?: T;
  state: 'stale' | 'running' | 'settled' | 'provisional' = 'stale';
  /** How many questions deep its computation went. */
  height = 0;
  /** Its computation followed a parameter to its callers, or would have with a hop left. */
  needsHops = false;
  /** For a provisional answer: the outermost question that it holds for, and the least depth at which it does. */
  root = 0;
  depth = 0;
  sources: Cell[] = [];
  dependents?: Set<Cell>;

  /** Where an answer is filed, so that one that is forgotten leaves nothing behind. */
  constructor(
    readonly table?: Table,
    readonly question = '',
  ) {}
}

/** The answers to each question about one thing, by the number of hops that were left when it was asked. */
export type Table = Map<string, (Cell | undefined)[]>;

/** A `hop` follows a parameter to its callers. That widens the search most, so only a few may rest on one another. */
export type QuestionKind = 'look-up' | 'hop';

interface Run {
  cell: Cell;
  sources: Set<Cell>;
  height: number;
  needsHops: boolean;
  cutShort: boolean;
}

const MAX_HOPS = 3;
const MAX_DEPTH = 40;

/**
 * Remembers answers, and forgets them when an input that they read changes.
 *
 * An answer that met a cycle or the depth limit depends on where the question came from. It is kept only until the outermost
 * question is answered. So what is remembered never changes a result: cold, warm and edited runs agree.
 */
export class Memo {
  private readonly stack: Run[] = [];
  private hopsLeft = MAX_HOPS;
  private root = 0;

  /** Notes that the answer being computed reads an input. */
  read(input: Cell): void {
    this.stack.at(-1)?.sources.add(input);
  }

  /** `unknown` is the answer for a cycle, or beyond a limit. */
  answer<T>(table: Table, question: string, kind: QuestionKind, unknown: T, compute: () => T): T {
    const asker = this.stack.at(-1);
    const depth = this.stack.length;
    if (!asker) this.root++;
    else if (kind === 'hop') asker.needsHops = true;
    if (kind === 'hop' && this.hopsLeft === 0) return unknown;

    let answers = table.get(question) as (Cell<T> | undefined)[] | undefined;
    if (!answers) table.set(question, (answers = []));
    const fits = (known: Cell<T> | undefined): boolean => known?.state === 'settled' && depth + known.height <= MAX_DEPTH;
    const anyHops = answers.find((known) => fits(known) && !known!.needsHops && kind !== 'hop');
    const cell = anyHops ?? (answers[this.hopsLeft] ??= new Cell(table, question));
    if (fits(cell) || (cell.state === 'provisional' && cell.root === this.root && depth >= cell.depth))
      return this.use(cell, asker);
    return this.run(cell, asker, kind, unknown, compute);
  }

  invalidate(input: Cell): void {
    const pending = [input];
    for (let cell = pending.pop(); cell; cell = pending.pop()) {
      if (cell.state === 'settled') for (const source of cell.sources) source.dependents?.delete(cell);
      cell.state = 'stale';
      cell.value = undefined;
      cell.sources = [];
      for (const dependent of cell.dependents ?? []) pending.push(dependent);
      cell.dependents = undefined;
      if (cell.table?.get(cell.question)?.every((answer) => answer?.state !== 'settled')) cell.table.delete(cell.question);
    }
  }

  private run<T>(known: Cell<T>, asker: Run | undefined, kind: QuestionKind, unknown: T, compute: () => T): T {
    const depth = this.stack.length;
    if (known.state === 'running' || depth >= MAX_DEPTH) {
      // An answer that refers only to itself comes out the same wherever it is asked for.
      if (asker && asker.cell !== known) asker.cutShort = true;
      return unknown;
    }
    // A settled answer that goes too deep for this place stays good for others.
    const cell = known.state === 'settled' ? new Cell<T>() : known;
    const run: Run = { cell, sources: new Set(), height: 0, needsHops: false, cutShort: false };
    const { hopsLeft } = this;
    cell.state = 'running';
    this.stack.push(run);
    if (kind === 'hop') this.hopsLeft--;
    try {
      cell.value = compute();
    } catch (error) {
      // The limits keep real code far from the end of the stack. Past it, the outermost question goes unanswered.
      if (asker || !(error instanceof RangeError)) throw error;
      return unknown;
    } finally {
      this.hopsLeft = hopsLeft;
      this.stack.pop();
      cell.state = 'stale';
    }
    cell.height = run.height + 1;
    cell.needsHops = run.needsHops;
    cell.sources = [...run.sources];
    cell.root = this.root;
    cell.depth = depth;
    cell.state = run.cutShort && asker ? 'provisional' : 'settled';
    if (cell.state === 'settled') for (const source of run.sources) (source.dependents ??= new Set()).add(cell);
    return this.use(cell, asker);
  }

  private use<T>(cell: Cell<T>, asker: Run | undefined): T {
    if (!asker) return cell.value as T;
    asker.needsHops ||= cell.needsHops;
    asker.height = Math.max(asker.height, cell.height);
    if (cell.state === 'settled') {
      asker.sources.add(cell);
    } else {
      asker.cutShort = true;
      for (const source of cell.sources) asker.sources.add(source);
    }
    return cell.value as T;
  }
}
