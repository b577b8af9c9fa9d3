import { existsSync, realpathSync } from 'node:fs';
import { Engine } from '../engine/engine';
import { projectRoot } from '../engine/project-root';
import type { Analysis } from '../model/analysis';
import { UserError } from '../model/errors';
import type { Measurements } from '../model/measurement';
import { safe } from '../report/safe-text';
import { isWithin, shownPath, withForwardSlashes } from './paths';
import { printNote } from './terminal/output';
import { withProgress } from './terminal/progress';

/** The analysis of a whole project, of which the user asked for a part. */
export interface Project {
  root: string;
  analysis: Analysis;
  isAsked(file: string): boolean;
}

export interface AnalyseOptions {
  cache?: boolean;
  measurements?: Measurements;
}

/** A path from the command line as the engine names it. */
export function existingPath(path: string): string {
  if (!existsSync(path)) throw new UserError(`There is no file or folder \`${path}\`.`);
  return withForwardSlashes(realpathSync.native(path));
}

/** Each project is analysed whole and by itself, so a file's results never depend on which paths were asked for. */
export async function analyseProjects(paths: string[], options: AnalyseOptions = {}): Promise<Project[]> {
  const all = [...new Set((paths.length > 0 ? paths : ['.']).map(existingPath))];
  const outermost = all.filter((path) => !all.some((other) => other !== path && isWithin(other, path)));
  const askedByRoot = new Map<string, string[]>();
  for (const path of outermost) {
    const root = projectRoot(path);
    askedByRoot.set(root, [...(askedByRoot.get(root) ?? []), path]);
  }

  const projects: Project[] = [];
  for (const [root, asked] of askedByRoot) {
    const engine = new Engine({ roots: [root], cache: options.cache ?? true });
    if (options.measurements) engine.setMeasurements(options.measurements);
    const analysis = await withProgress(`Analysing ${root}`, () => engine.analyse());
    const isAsked = (file: string): boolean => asked.some((path) => isWithin(path, withForwardSlashes(file)));
    for (const { file, message } of analysis.problems) {
      if (isAsked(file)) printNote(safe(`${shownPath(file)}: ${message}`));
    }
    projects.push({ root, analysis, isAsked });
  }
  return projects;
}
