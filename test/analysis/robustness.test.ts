import { symlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { summarise } from '../../server/src/analysis/summary/summarise';
import { Engine } from '../../server/src/engine/engine';
import { globMatches, globsOverlap } from '../../server/src/keymap/globs';
import { writeFixture } from '../support/fixture';

const SEEDED = { seed: 20270102, numRuns: 400 };
const soup = (...tokens) =>
  fc
    .array(fc.constantFrom(...tokens), { maxLength: 30, size: 'max' })
    .map((parts) => parts.join(''));

async function analyseText(text) {
  const engine = new Engine({ roots: [] });
  engine.setBuffer('untitled:1', text, 'typescript');
  return engine.analyse();
}

it('one bad file never stops the rest, and is named', async () => {
  const { root, engine } = writeFixture(`
    //// good.ts
    redis.keys('a');
    //// deep.ts
    redis.keys(${'[\n'.repeat(20_000)});
    //// huge.ts
    ${`redis.keys('a');\n`.repeat(130_000)}
    //// generated.ts
    // @generated
    redis.keys('a');
    //// minified.js
    ${`redis.keys('a');`.repeat(2000)}
    //// ignored/a.ts
    redis.keys('a');
    //// src/a.ts
    //// dist/a.js
    redis.keys('a');
  `);
  writeFileSync(`${root}/wide.ts`, Buffer.from(`\uFEFFredis.keys('a');`, 'utf16le'));
  writeFileSync(`${root}/.gitignore`, 'ignored/');
  symlinkSync(root, `${root}/loop`);
  symlinkSync('nowhere', `${root}/dangling.ts`);
  const analysis = await engine.analyse();
  expect(
    analysis.findings().map(({ at, rule }) => `${at.file.slice(root.length)} ${rule}`),
  ).toEqual([
    '/deep.ts unanalysed-code',
    '/good.ts keyspace-walk',
    '/huge.ts unanalysed-code',
    '/wide.ts unanalysed-code',
  ]);
  expect(
    analysis.problems.map(({ file, message }) => `${file.slice(root.length)}: ${message}`),
  ).toEqual([
    expect.stringMatching(/^\/wide.ts: .*not UTF-8/),
    expect.stringMatching(/^\/deep.ts: .*nested too deeply/),
    expect.stringMatching(/^\/huge.ts: .*two million characters/),
  ]);
});

it('a half-typed statement anywhere leaves the calls before it as they were', async () => {
  const whole = `import Redis from 'ioredis';\nconst redis = new Redis();\nredis.keys('first');\n`;
  const rest = `export class Cart<T> extends Base implements Port { #keys = { all: \`cart:\${id}\`, ...more }; @Get('/') async *list({ a = 1 }: Options, ...ids: string[]) {
    for (let i = 0; i < 4; i++) switch (i) { case 1: yield await redis.multi().hset(this.#keys.all, { [a]: ids.map((x) => x % 2) }).eval("redis.call('GET', KEYS[1])", 1, 'k').exec(); }
    try { ({ a: this.b, c } = require('./x' + y)); } catch ({ message }) { redis.sendCommand(['ZADD', ...ids]) } } }
    enum E { A } namespace N { export type T = keyof typeof E | import('ioredis').Redis[] } export { a as default } from './b'; import c = require('c');`;
  await fc.assert(
    fc.asyncProperty(fc.nat(rest.length), fc.nat(12), fc.boolean(), async (at, dropped, isCut) => {
      const analysis = await analyseText(
        whole + rest.slice(0, at) + (isCut ? '' : rest.slice(at + dropped)),
      );
      expect(analysis.problems.filter(({ kind }) => kind === 'skipped')).toEqual([]);
      expect(
        analysis
          .findings()
          .map(({ message }) => message)
          .join(),
      ).not.toContain('not parse');
      expect(analysis.findings()[0]).toMatchObject({
        rule: 'keyspace-walk',
        at: { line: 3, column: 7 },
      });
    }),
    { ...SEEDED, numRuns: 1200 },
  );
});

it('Lua extraction takes any text, and points inside it', () => {
  const lua = soup(
    'redis.call(',
    'redis.pcall (',
    "'GET'",
    '"',
    "'",
    'KEYS[',
    '1',
    ']',
    ')',
    '(',
    ',',
    ' .. ',
    'local k = ',
    'k',
    '--',
    '--[[',
    '\n',
    '${x}',
    'ipairs(KEYS)',
  );
  fc.assert(
    fc.property(lua, (text) => {
      for (const [code, syntax] of [
        [text, '.lua'],
        [`run(\`${text}\`)`, '.ts'],
      ]) {
        const sites = summarise('/script', code, syntax).luaScripts.flatMap(({ sites }) =>
          [...sites.values()].flat(),
        );
        for (const { name, start, end } of sites)
          if (/^p?call$/.test(name)) expect(code.slice(start, end)).toMatch(/^p?call/);
      }
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

it('a suppression silences only the rule that it names', () =>
  fc.assert(
    fc.asyncProperty(
      soup('keyheat-ignore', '-file', ' ', ',', ':', 'hot-read', 'keyspace', '\t', 'é', '*', '`'),
      fc.constantFrom('//', '/*'),
      async (text, opener) => {
        const analysis = await analyseText(
          `${opener} keyheat-ignore${text} ${opener === '/*' ? '*/' : ''}\nredis.keys('a');`,
        );
        expect(analysis.findings().map(({ rule }) => rule)).toContain('keyspace-walk');
      },
    ),
    SEEDED,
  ));

it('globs match as the equivalent regular expression does, and overlap if one name fits both', () => {
  const [glob, name] = [
    soup('a', 'b', ':', '*').map((text) => text.slice(0, 6)),
    soup('a', 'b', ':').map((text) => text.slice(0, 6)),
  ];
  fc.assert(
    fc.property(glob, glob, name, (a, b, text) => {
      expect(globMatches(a, text)).toBe(new RegExp(`^${a.replaceAll('*', '.*')}$`).test(text));
      if (globMatches(a, text) && globMatches(b, text)) expect(globsOverlap(a, b)).toBe(true);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

it('gives up on a tangle of cycles with a note, and on nothing else', async () => {
  const names = Array.from({ length: 250 }, (_, index) => `v${index}`);
  const tangle = names
    .map((name) => names.map((other) => `${name} = ${other};`).join('\n'))
    .join('\n');
  const { root, engine } = writeFixture(`//// tangle.js
    let ${names.join(', ')};
    function mix() { ${tangle} }
    redis.hgetall(v0);
    //// browser.js
    let ${names.join(', ')};
    function mix() { ${tangle} }
    v0.redisplay.get(v1);
    v2.get(process.env.UPSTASH_REDIS_REST_URL);
    //// plain.js
    redis.keys('a');`);
  const { problems, keyMap } = await engine.analyse();
  expect(problems).toEqual([
    {
      kind: 'skipped',
      file: `${root}/tangle.js`,
      message: expect.stringContaining('too many cycles'),
    },
  ]);
  expect(keyMap.callsIn(`${root}/plain.js`)).toHaveLength(1);
  engine.setBuffer(`${root}/tangle.js`, `redis.hgetall('b');`);
  expect((await engine.analyse()).problems).toEqual([]);
});

it('leaves out a large minified file whose lines are broken', async () => {
  const { engine } = writeFixture(
    `${'// a licence\n'.repeat(2000)}${`${'a.hget(b,c);'.repeat(40)}\n`.repeat(1000)}`,
  );
  expect((await engine.analyse()).keyMap.calls).toEqual([]);
});

it('leaves out a large bundle that a formatter has laid out', async () => {
  const body = 'a.hget(\n  b,\n  c,\n);\n'.repeat(25_000);
  const { engine } = writeFixture(`var Qe = Object.create;\n${body}`);
  expect((await engine.analyse()).keyMap.calls).toEqual([]);
});
