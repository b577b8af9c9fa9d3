// Constants that a fix leaves for the user to set. Each has a finding until then.
import type { ts } from 'ts-morph';
import { cached, perPair } from '../../model/collections';
import { UNFINISHED_MARK } from '../../model/unfinished';
import type { Draft } from './draft';
import type { Amount } from './follow-up';
import { comment } from './style';

export interface Limit {
  /** Such as `LOG_MAX_LENGTH`. */
  name: string;
  /** The next step, as a sentence that starts in lower case. */
  step: string;
  /** A value that loses nothing, so that the user need not choose. */
  harmless?: string;
}

/**
 * Declares a constant, and gives the means to name it in each of some files. Several import it from
 * a module of its own. It is 0 until the user sets it, and at 0 nothing may be lost.
 */
export function declareLimit(
  draft: Draft,
  files: string[],
  { name: wanted, step, harmless }: Limit,
): (source: ts.SourceFile) => Amount {
  const home = draft.source(files[0]);
  const value = draft.options.limit ?? harmless;
  const isSet = !!value;
  const note = value === undefined ? `${comment(`${UNFINISHED_MARK} ${step}`)}\n` : '';
  const codeFor = (declaration: string): string => `${note}${declaration} = ${value ?? 0};\n`;
  if (new Set(files).size > 1) {
    const stem = wanted.toLowerCase().replaceAll('_', '-');
    const module = { stem, home, code: codeFor(`export const ${wanted}`) };
    return (source) => ({ text: draft.use(source, module, wanted), isSet });
  }
  const text = draft.freeName(home, wanted);
  draft.declare(home, codeFor(`const ${text}`));
  return () => ({ text, isSet });
}

const constantsOf = perPair<Draft, ts.SourceFile, Map<string, string>>(() => new Map());

/** The name of a new top-level constant, which one edit declares once for each value. */
export function sharedConstant(
  draft: Draft,
  source: ts.SourceFile,
  wanted: string,
  value: string,
): string {
  return cached(constantsOf(draft, source), value, () => {
    const name = draft.freeName(source, wanted);
    draft.declare(source, `const ${name} = ${value};\n`);
    return name;
  });
}
