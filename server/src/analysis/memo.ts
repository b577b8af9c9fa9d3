/** Something that answers depend on: an input, or an answer itself. */
export class Cell<T = unknown> {
  value?: T;
  state: 'stale' | 'running' | 'settled' | 'provisional' = 'stale';
  /** How much depth its computation took. */
  height = 0;
  /** For a provisional answer: the question that it holds for, and the least depth at which it does. */
  root = 0;
  depth = 0;
  sources: Cell[] = [];
  dependents?: Set<Cell>;
}

interface Run {
  cell: Cell;
  sources: Cell[];
  height: number;
  cutShort: boolean;
}

/** How deep answers may rest on one another. */
const MAX_DEPTH = 40;

/**
 * Remembers answers, and forgets them when an input that they read changes.
 *
 * An answer that met a cycle or the depth limit depends on where the question came from. It is kept only until the outermost
 * question is answered. So what is remembered never changes a result: cold, warm and edited runs agree.
 */
export class Memo {
  private readonly stack: Run[] = [];
  private depth = 0;
  private root = 0;

  /** Notes that the answer being computed reads an input. */
  read(input: Cell): void {
    const sources = this.stack.at(-1)?.sources;
    if (sources && sources.at(-1) !== input) sources.push(input);
  }

  /** `weight` is how much of the depth limit this step uses up. `unknown` is the answer for a cycle, or beyond that limit. */
  answer<T>(cell: Cell<T>, weight: number, unknown: T, compute: () => T): T {
    const asker = this.stack.at(-1);
    if (!asker) this.root++;
    if (cell.state === 'settled' && this.depth + cell.height <= MAX_DEPTH) return this.use(cell, asker);
    if (cell.state === 'provisional' && cell.root === this.root && this.depth >= cell.depth) return this.use(cell, asker);
    if (cell.state === 'running' || this.depth + weight > MAX_DEPTH) {
      // An answer that refers only to itself comes out the same wherever it is asked for.
      if (asker && asker.cell !== cell) asker.cutShort = true;
      return unknown;
    }

    const run: Run = { cell, sources: [], height: 0, cutShort: false };
    if (cell.state === 'settled') this.invalidate(cell);
    cell.state = 'running';
    this.stack.push(run);
    this.depth += weight;
    try {
      cell.value = compute();
    } finally {
      this.depth -= weight;
      this.stack.pop();
      cell.state = 'stale';
    }
    cell.height = run.height + weight;
    cell.sources = run.sources;
    cell.root = this.root;
    cell.depth = this.depth;
    cell.state = run.cutShort && weight > 0 ? 'provisional' : 'settled';
    if (cell.state === 'settled') for (const source of run.sources) (source.dependents ??= new Set()).add(cell);
    return this.use(cell, asker);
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
    }
  }

  private use<T>(cell: Cell<T>, asker: Run | undefined): T {
    if (asker && cell.state === 'provisional') {
      asker.cutShort = true;
      asker.sources = [...new Set([...asker.sources, ...cell.sources])];
    } else if (asker) {
      asker.height = Math.max(asker.height, cell.height);
      this.read(cell);
    }
    return cell.value as T;
  }
}
