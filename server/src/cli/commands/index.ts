import type { Command } from 'commander';
import { addCheck } from './check';
import { addCompare } from './compare';
import { addExplain } from './explain';
import { addFix } from './fix';
import { addInspect } from './inspect';
import { addKeys } from './keys';
import { addLsp } from './lsp';
import { addScan } from './scan';
import { addTriage } from './triage';

/** In the order of `--help`. Every one is loaded at start-up, so each keeps its heavy code behind `await import()`. */
export const COMMANDS: ((program: Command) => void)[] = [
  addCheck,
  addKeys,
  addFix,
  addExplain,
  addInspect,
  addScan,
  addTriage,
  addCompare,
  addLsp,
];
