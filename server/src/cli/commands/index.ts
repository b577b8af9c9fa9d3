import type { Command } from 'commander';
import { addLsp } from './lsp';

/** In the order of `--help`. Every one is loaded at start-up, so each keeps its heavy code behind `await import()`. */
export const COMMANDS: ((program: Command) => void)[] = [
  addLsp,
];
