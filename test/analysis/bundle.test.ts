import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { ts } from 'ts-morph';
import { expect, it } from 'vitest';

const SOURCES = 'server/src';

it('the parser-only bundle has every function and enum that the source uses', () => {
  const used = new Set<string>();
  const visit = (node) => {
    if (ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === 'ts')
      used.add(node.name.text);
    ts.forEachChild(node, visit);
  };
  for (const file of readdirSync(SOURCES, { recursive: true }).filter((path) => path.endsWith('.ts')))
    visit(ts.createSourceFile(file, readFileSync(`${SOURCES}/${file}`, 'utf8'), ts.ScriptTarget.Latest));
  const bundled = createRequire(import.meta.url)(resolve('dist/syntax.js')).ts;
  expect(used.size).toBeGreaterThan(20);
  expect([...used].filter((name) => !bundled[name])).toEqual([]);
});
