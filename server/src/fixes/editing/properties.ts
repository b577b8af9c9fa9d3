import { ts } from 'ts-morph';
import type { Draft } from './draft';
import { staysOnItsLine } from './site';
import { indentationOf, startsLine, unwrapped } from './source';
import { styleOf } from './style';

/** Adds to an object literal in its own layout. Any other object is spread into a new one. */
export function addProperties(draft: Draft, object: ts.Expression, added: string[]): void {
  const literal = unwrapped(object);
  if (!ts.isObjectLiteralExpression(literal))
    return draft.wrap(object, '{ ...', `, ${added.join(', ')} }`);
  const source = literal.getSourceFile();
  const last = literal.properties.at(-1);
  if (!last) return draft.replace(literal, `{ ${added.join(', ')} }`);
  const isFlat = !literal.getText().includes('\n');
  if (isFlat && !staysOnItsLine(literal, added.join(', '))) {
    const { eol, indent } = styleOf(source);
    const margin = eol + indentationOf(literal);
    const lines = [...literal.properties.map((property) => property.getText()), ...added];
    return draft.replace(
      literal,
      `{${lines.map((line) => `${margin}${indent}${line},`).join('')}${margin}}`,
    );
  }
  // After the last property's comment, which belongs to it.
  const [rest] = /^(?: *,)?(?:[ \t]*\/\/[^\r\n]*)?/.exec(source.text.slice(last.end))!;
  const { eol, indent } = styleOf(source);
  const newLine = eol + indentationOf(last) + (startsLine(last) ? '' : indent);
  const gap = startsLine(last) || rest.includes('//') ? newLine : ' ';
  const { hasTrailingComma } = literal.properties;
  if (!hasTrailingComma) draft.insert(source, last.end, ',');
  const text = added.map((property) => gap + property).join(',');
  draft.insert(source, last.end + rest.length, hasTrailingComma ? `${text},` : text);
}
