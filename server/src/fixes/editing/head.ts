// The imports and declarations that a fix adds at the top of a file.
import { ts } from 'ts-morph';
import type { Analysis } from '../../model/analysis';
import type { TextEdit } from '../../model/edit';
import type { Helper } from '../helpers/link';
import type { NewModules, OwnModule, ProjectModule } from '../helpers/new-modules';
import {
  addToHead,
  type Binding,
  extendImport,
  formatOf,
  importLine,
  importsFrom,
  specifierFor,
} from './modules';
import { isSaved, startsLine, startWithComments } from './source';
import { restyle, styleOf } from './style';

export type Module = Helper | OwnModule | ProjectModule;

export interface Head {
  source: ts.SourceFile;
  /** By the module's stem. */
  imports: Map<string, { module: Module; bindings: Binding[]; needs: Set<string> }>;
  blocks: string[];
}

export function headEdits(
  analysis: Analysis,
  { source, imports, blocks }: Head,
  modules: NewModules,
): TextEdit[] {
  const format = formatOf(analysis, source);
  const edits: TextEdit[] = [];
  const lines: string[] = [];
  const inlined: string[] = [];
  for (const { module, bindings, needs } of imports.values()) {
    if (!isSaved(source.fileName)) {
      inlined.push(...modules.inline(source, module as Helper, [...needs]));
      continue;
    }
    const specifier = specifierFor(analysis, source, modules.place(source, module, [...needs]));
    const present = importsFrom(source, (other) => other === specifier);
    const missing = bindings.filter(
      ({ local }) => !importsFrom(source, () => true).some(({ name }) => name.getText() === local),
    );
    if (missing.length === 0) continue;
    const line = importLine(format, source, missing, specifier);
    // The project's own module goes last, as loading it sooner could change what it sees.
    const next = 'file' in module ? undefined : importAfter(source, specifier);
    if (present.length > 0) edits.push(extendImport(format, present.at(-1)!, missing));
    else if (next) {
      const start = startWithComments(next);
      edits.push({ start, end: start, text: line + styleOf(source).eol });
    } else lines.push(line);
  }
  const code = [...inlined, ...blocks.map((block) => restyle(block, styleOf(source)))];
  return lines.length + code.length > 0 ? [...edits, addToHead(source, lines, code)] : edits;
}

/** The import that a new one goes above, where a file keeps those of its kind in order. */
function importAfter(source: ts.SourceFile, specifier: string): ts.Statement | undefined {
  const pathOf = ({ moduleSpecifier }: ts.ImportDeclaration): string =>
    (moduleSpecifier as ts.StringLiteral).text;
  const kin = source.statements
    .filter(ts.isImportDeclaration)
    .filter((one) => one.importClause && !one.importClause.isTypeOnly)
    .filter((one) => pathOf(one).split('/')[0] === specifier.split('/')[0]);
  const isSorted = kin.every((one, at) => at === 0 || pathOf(kin[at - 1]) <= pathOf(one));
  const next = kin.find((one) => pathOf(one) > specifier);
  return isSorted && next && next !== source.statements[0] && startsLine(next) ? next : undefined;
}
