import type { Command } from 'commander';
import { addCompare } from './compare';
import { addInspect } from './inspect';
import { addLsp } from './lsp';
import { addScan } from './scan';
import { addTriage } from './triage';

/** In the order of `--help`. Every one is loaded at start-up, so each keeps its heavy code behind `await import()`. */
export const COMMANDS: ((program: Command) => void)[] = [
  addInspect,
  addScan,
  addTriage,
  addCompare,
  addLsp,
];
