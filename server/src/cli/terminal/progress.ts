import { errorColour } from './colour';
import { safe } from '../../report/safe-text';

const REDRAW_MS = 100;

export interface Progress {
  update(text: string): void;
  /** Erases the line. Call it before printing anything else. */
  stop(): void;
}

/** One line on standard error that says what is going on. It shows only on a terminal. */
export function startProgress(text: string): Progress {
  const terminal = process.stderr;
  if (!terminal.isTTY || process.env.TERM === 'dumb') return { update() {}, stop() {} };

  const draw = (line: string): void => {
    terminal.cursorTo(0);
    terminal.write(errorColour.dim(safe(line, (terminal.columns || 80) - 1)));
    terminal.clearLine(1);
  };
  // Drawn by the caller's updates, not by a timer: analysis holds the thread for as long as it runs.
  let drawnAt = 0;
  draw(text);
  return {
    update(line) {
      if (Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      draw(line);
    },
    stop: () => draw(''),
  };
}

export async function withProgress<T>(text: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  const progress = startProgress(text);
  try {
    return await work(progress);
  } finally {
    progress.stop();
  }
}
