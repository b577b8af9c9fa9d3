// The tests of the code that a fix changes must go on passing.
import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { globsOverlap } from '../../keymap/globs';
import { isOneTestName, mentionsRedis } from '../../knowledge/names';
import type { Analysis } from '../../model/analysis';
import type { Call } from '../../model/call';
import { attempt } from '../fix';
import type { Helper } from '../helpers/link';
import { canShare } from '../helpers/placement';
import { importsOf } from './modules';
import type { Spot } from './site';
import { citeNode, constantOf, find } from './source';
import { styleOf } from './style';

export function isOneTest(file: string): boolean {
  return isOneTestName(posix.parse(file).name);
}

export function mayBeRedis(analysis: Analysis, file: string): boolean {
  return mentionsRedis(file + analysis.text(file));
}

/** A test that is named after the call's module, or that imports it and names its function. */
export function isTestOf(analysis: Analysis, file: string, { at, within }: Call): boolean {
  if (!isOneTest(file)) return false;
  const [own, tested] = [
    posix.parse(file).name.replace(/[^.-]+$/, ''),
    posix.parse(at.file).name,
  ].map((stem) => stem.replace(/[\W_]/g, '').toLowerCase());
  const name = within?.name.split('.').at(-1);
  return (
    own === tested ||
    (!!name &&
      analysis.text(file)!.includes(`${name}(`) &&
      importsOf(analysis, file).includes(at.file))
  );
}

/** The tests of a call that import its module. A trial that needs no title gets none. */
export function testsOf({ draft, call }: Spot): ts.SourceFile[] {
  const { analysis, options } = draft;
  return [...(options.isUntitled ? [] : analysis.files)]
    .filter(
      (file) => isTestOf(analysis, file, call) && importsOf(analysis, file).includes(call.at.file),
    )
    .map((file) => attempt(() => draft.source(file)))
    .filter((source): source is ts.SourceFile => !('refusal' in source));
}

/** State that a helper keeps would pass from one test to the next. */
export function resetInTests(spot: Spot, helper: Helper, reset: string): void {
  const { draft, call } = spot;
  for (const test of testsOf(spot)) {
    const first = test.statements.find((statement) =>
      /^(?:describe|it|test|beforeEach)\b/.test(statement.getText()),
    );
    // Without the hook in the file, it is not known where that comes from.
    if (
      !first ||
      !test.text.includes('beforeEach(') ||
      !canShare(draft.analysis, call.at.file, test.fileName)
    ) {
      draft.caveat = `${posix.basename(test.fileName)} may need \`${reset}()\` between tests`;
      continue;
    }
    const hook = `beforeEach(${draft.use(test, helper, reset)})`;
    if (!test.text.includes(hook)) draft.insertAbove(first, `${hook}${styleOf(test).semicolon}\n`);
  }
}

/** Adds to `expect(client.method).toHaveBeenCalledWith(...)` what was added to the call's arguments. */
export function extendAssertions(spot: Spot, addedIn: (test: ts.SourceFile) => string): void {
  const { draft, call, args } = spot;
  const matcher = new RegExp(`\\b${call.method}\\)\\s*\\.toHaveBeen(?:Last)?CalledWith$`);
  const assertions = testsOf(spot)
    .flatMap((test) => find(test, ts.isCallExpression))
    .filter(
      (node) => node.arguments.length === args.length && matcher.test(node.expression.getText()),
    );
  for (const assertion of assertions) {
    const test = assertion.getSourceFile();
    const key = constantOf(assertion.arguments[0]);
    if (key === undefined)
      draft.caveat = `the test at ${citeNode(assertion)} may need to expect that`;
    else if (
      call.keys.some(({ pattern }) => globsOverlap(pattern.glob, key)) &&
      draft.isFirst(`assertion ${test.fileName} ${assertion.pos}`)
    )
      draft.insert(test, assertion.arguments.at(-1)!.end, `, ${addedIn(test)}`);
  }
}
