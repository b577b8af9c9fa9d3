import { ts } from 'ts-morph';
import type { Analysis } from '../../model/analysis';
import { cached, groupBy, perObject } from '../../model/collections';
import { cite, lineStartsOf, locate } from '../../model/location';

/** Offers are worked out on every cursor move, mostly for the same few files. */
const MAX_KEPT = 24;
const OPTIONS = {
  languageVersion: ts.ScriptTarget.Latest,
  jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
};
const kept = new Map<string, ts.SourceFile>();

export function parse(file: string, text: string): ts.SourceFile {
  let source = kept.get(file);
  if (source?.text !== text) {
    source = ts.createSourceFile(
      file,
      text,
      OPTIONS,
      true,
      isSaved(file) ? undefined : ts.ScriptKind.TS,
    );
    source.fileName = file;
  }
  kept.delete(file);
  kept.set(file, source);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
  return source;
}

const sources = perObject<Analysis, Map<string, ts.SourceFile>>(() => new Map());

/** One tree for each file of an analysis, so that nodes can be compared. */
export function sourceOf(analysis: Analysis, file: string): ts.SourceFile {
  return cached(sources(analysis), file, () => parse(file, analysis.text(file) ?? ''));
}

/** False for the URI of a buffer that has no file. */
export function isSaved(file: string): boolean {
  return /^(\/|[a-z]:\/)/i.test(file);
}

export const isTypeScript = perObject((source: ts.SourceFile): boolean =>
  isSaved(source.fileName)
    ? /\.[cm]?tsx?$/.test(source.fileName)
    : find(source, ts.isTypeNode).length > 0,
);

export function firstSyntaxError(source: ts.SourceFile): number | undefined {
  const [error] = (source as { parseDiagnostics?: ts.Diagnostic[] }).parseDiagnostics ?? [];
  return error?.start;
}

/** The innermost node that starts at or spans an offset. */
export function nodeAt(root: ts.Node, offset: number): ts.Node {
  const spanning = (node?: ts.Node): ts.Node | undefined =>
    node && offset < node.end && node.getStart() <= offset ? node : undefined;
  const child = ts.forEachChild(root, spanning, (list) => spanning(list[firstAfter(list, offset)]));
  return child ? nodeAt(child, offset) : root;
}

/** The index of the first of some nodes, in source order, that ends after an offset. */
export function firstAfter(nodes: readonly ts.Node[], offset: number): number {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function nodeSpanning(
  source: ts.SourceFile,
  span: { start: number; end: number },
): ts.Node | undefined {
  return ts.findAncestor(
    nodeAt(source, span.start),
    (node) => node.getStart() === span.start && node.end === span.end,
  );
}

/** The matching nodes at and under `root`, in source order. */
export function find<T extends ts.Node>(root: ts.Node, matches: (node: ts.Node) => node is T): T[];
export function find(root: ts.Node, matches: (node: ts.Node) => boolean): ts.Node[];
export function find(root: ts.Node, matches: (node: ts.Node) => boolean): ts.Node[] {
  const found: ts.Node[] = [];
  const stack = [root];
  const push = (child: ts.Node): void => void stack.push(child);
  while (stack.length > 0) {
    const node = stack.pop()!;
    if (matches(node)) found.push(node);
    ts.forEachChild(node, push);
  }
  return found.sort((a, b) => a.pos - b.pos || b.end - a.end);
}

/** The identifiers of a file by their text, each list in source order. */
export const identifiersIn = perObject((source: ts.SourceFile) =>
  groupBy(find(source, ts.isMemberName), ({ text }) => text),
);

type Wrapping =
  ts.ParenthesizedExpression | ts.NonNullExpression | ts.AsExpression | ts.SatisfiesExpression;

function isWrapping(node: ts.Node): node is Wrapping {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isSatisfiesExpression(node)
  );
}

/** An expression without its parentheses and type assertions. */
export function unwrapped(node: ts.Expression): ts.Expression {
  return isWrapping(node) ? unwrapped(node.expression) : node;
}

/** An expression with them. */
export function wrapped(node: ts.Expression): ts.Expression {
  return isWrapping(node.parent) ? wrapped(node.parent) : node;
}

/** The text of a literal string, number or boolean. */
export function constantOf(expression: ts.Expression | undefined): string | undefined {
  const node = expression && unwrapped(expression);
  if (!node) return undefined;
  if (ts.isStringLiteralLike(node)) return node.text;
  return /^([+-]?(\d+|Infinity)|true|false)$/.exec(node.getText())?.[0];
}

/** Whether a statement would be read as a part of the line above, if that has no semicolon. */
export function runsOn(statement: ts.Node): boolean {
  return /^[([`]/.test(statement.getText());
}

/** The statement that holds a node, if others can be put before and after it. */
export function statementOf(node: ts.Node): ts.Node {
  return ts.findAncestor(node, ({ parent }) => !parent || 'statements' in parent)!;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const found = text.indexOf('\n', offset);
  return found < 0 ? text.length : found - Number(text[found - 1] === '\r');
}

export function startsLine(node: ts.Node): boolean {
  return node.getSourceFile().text.slice(node.pos, node.getStart()).includes('\n');
}

export function indentationOf(node: ts.Node): string {
  const { text } = node.getSourceFile();
  return /^[ \t]*/.exec(text.slice(lineStart(text, node.getStart()), node.getStart()))![0];
}

/** Where the comments that stand directly above a node begin, or else the node. */
export function startWithComments(node: ts.Node): number {
  const { text } = node.getSourceFile();
  let start = node.getStart();
  for (const comment of (ts.getLeadingCommentRanges(text, node.pos) ?? []).toReversed()) {
    const isFileHeader =
      /@ts-(no)?check|@flow|@jsx|<reference|eslint-(disable(?!-next)|env)|ignore-file|copyright|licen[cs]e/i;
    if (
      /\n\s*\n/.test(text.slice(comment.end, start)) ||
      isFileHeader.test(text.slice(comment.pos, comment.end))
    )
      break;
    start = comment.pos;
  }
  return start;
}

/** The comments between two offsets. */
export function commentsIn(source: ts.SourceFile, start: number, end: number): string[] {
  if (!/\/[/*]/.test(source.text.slice(start, end))) return [];
  // What looks like a comment inside a literal is none.
  const literals = find(nodeAround(source, start, end), isLiteralText).filter(
    (node) => node.end > start && node.getStart() < end,
  );
  const gapStarts = [start, ...literals.map((node) => node.end)];
  const gaps = gapStarts.map((from, index) =>
    source.text.slice(from, literals[index]?.getStart() ?? end),
  );
  return gaps.flatMap((gap) => gap.match(/\/\/.*|\/\*[^]*?\*\//g) ?? []);
}

function nodeAround(source: ts.SourceFile, start: number, end: number): ts.Node {
  return ts.findAncestor(nodeAt(source, start), (node) => node.end >= end) ?? source;
}

function isLiteralText({ kind }: ts.Node): boolean {
  return kind >= ts.SyntaxKind.FirstLiteralToken && kind <= ts.SyntaxKind.LastTemplateToken;
}

const lineStartsIn = perObject(({ text }: ts.SourceFile) => lineStartsOf(text));

/** `views.ts:14`. */
export function citeNode(node: ts.Node, offset = node.getStart()): string {
  const source = node.getSourceFile();
  return cite(
    locate({
      module: { file: source.fileName, lineStarts: lineStartsIn(source) },
      start: offset,
      end: offset,
    }),
  );
}

/** After a statement and the comment that ends its line. */
export function endOfLine(statement: ts.Node): number {
  const { text } = statement.getSourceFile();
  const end = lineEnd(text, statement.end);
  return /^\s*(\/\/.*)?$/.test(text.slice(statement.end, end)) ? end : statement.end;
}
