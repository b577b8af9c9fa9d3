// The text that fixes produce, and where it goes.
import { describe, expect, it } from 'vitest';
import { offerFixes, resolveFix } from '../../server/src/engine/fixing';
import { commentsIn, parse } from '../../server/src/fixes/editing/source';
import { applyEdits } from '../../server/src/model/edit';
import { Project } from './support/project';
import { IOREDIS_CLUSTER, UPSTASH } from './support/targets';
import { typeErrors } from './support/type-errors';

const IMPORT = "import { redis } from './redis';\n";
const checked: Project[] = [];

async function fixed(id: string, code: string, target?) {
  const project = new Project({ 'app.ts': IMPORT + code }, target);
  await project.fix(id);
  checked.push(project);
  return project.read('app.ts');
}

const body = (lines: string) =>
  `export async function run(id: string, ids: string[]) {\n${lines}\nreturn [id, ids];\n}\n`;

describe('rewrites', () => {
  it.each([
    ['unlink', "await redis.call('DEL', 'scores'); // here", "redis.call('UNLINK', 'scores')"],
    [
      'unlink',
      "await redis.multi().del('scores').exec(); // here",
      "redis.multi().unlink('scores').exec()",
    ],
    [
      'select-fields',
      "console.log(Object.keys(await redis.hgetall('plays')).length); // here",
      "console.log(await redis.hlen('plays'))",
    ],
    [
      'select-fields',
      "console.log((await redis.hgetall('plays')).intro ?? '0'); // here",
      "(await redis.hget('plays', 'intro')) ?? '0'",
    ],
    [
      'select-fields',
      "(await redis.zrangebyscore('top', 5, '+inf')).length.toFixed(); // here",
      "(await redis.zcount('top', 5, '+inf')).toFixed()",
    ],
    [
      'select-fields',
      "const log = await redis.lrange('log', 0, -1); // here\nif (log.length > 9) return;",
      'if (logCount > 9)',
    ],
    [
      'scan',
      "await redis // all of them\n  .smembers(/* big */ 'users'); // here",
      "scanSet(redis/* all of them */ , /* big */ 'users')",
    ],
    [
      'scan',
      "await redis.zrangebyscore('top', -Infinity, '+inf'); // here",
      "scanSortedSet(redis, 'top')",
    ],
    [
      'scan',
      "const scanSet = await redis.smembers('users'); // here\nconsole.log(scanSet);",
      '{ scanSet as scanSet2 }',
    ],
    [
      'chunk-arguments',
      'console.log(await redis.del(...new Set(ids))); // here',
      'sumInBatches([...new Set(ids)], (batch) => redis.del(...batch))',
    ],
    [
      'chunk-arguments',
      'await redis.del(...new Set(ids)); // here',
      'const keys = [...new Set(ids)];\nfor (let i = 0; i < keys.length; i += 500) {\n  await redis.del(...keys.slice(i, i + 500));\n}',
    ],
    [
      'scan',
      "const client = id ? redis : undefined;\nconst all = await client?.keys('a:*'); // here\nconsole.log(all);",
      "all = client ? await scanKeys(client, 'a:*') : undefined;",
    ],
    [
      'coalesce-writes',
      "await redis.incr('hits'); // here\nawait redis.expireat('hits', Date.now());",
      'const expiry = Date.now();',
    ],
    [
      'coalesce-writes',
      "await redis.incr('a'); // here\nawait redis.incr('b');\nawait redis.expire('a', 9);\nawait redis.expire('b', 9);",
      "    redis.expire('a', 9),\n  ])\n); // here\ngatherCount(redis, ['incr', 'b'], 1, (total) =>",
    ],
    [
      'coalesce-writes',
      "await redis.decrby('stock', ids.length).catch(console.error); // here",
      "redis.decrby('stock', total).catch(console.error)",
    ],
    [
      'bound-growth',
      'await redis.rpush(`log:${Date.now()}`, id); // here',
      'await redis.ltrim(key, -LOG_MAX_LENGTH, -1);',
    ],
    [
      'bound-growth',
      "try {\nreturn redis.rpush('log', id); // here\n} catch {\nids.pop();\n}",
      "return redis.rpush('log', id).finally(",
    ],
    [
      'shard-counter',
      "const batch = redis.pipeline();\nbatch.incr('hits'); // here\nawait batch.exec();",
      "batch.incr(hitsCounter.pick('hits'))",
    ],
    [
      'floor-mod',
      'await redis.incr(`hits:${Math.round(Math.random() * 8)}`); // here',
      'Math.floor(Math.random() * 8)',
    ],
  ])('%s: %s', async (id, code, expected) => {
    expect(await fixed(id, body(code))).toContain(expected);
  });

  it('sends a few keys of several slots one by one, with no helper', async () => {
    const code = await fixed(
      'chunk-arguments',
      body('await redis.del(`a:${id}`, `b:${id}`); // here'),
      IOREDIS_CLUSTER,
    );
    expect(code).toContain('Promise.all([\n  redis.del(`a:${id}`),\n  redis.del(`b:${id}`),\n])');
  });

  it('reads a list of untagged keys one by one on a cluster, with no helper', async () => {
    const lines =
      'const keys = ids.map((one) => `seen:${one}`);\nconsole.log(await redis.mget(keys)); // here';
    expect(await fixed('chunk-arguments', body(lines), IOREDIS_CLUSTER)).toContain(
      'await Promise.all(keys.map((key) => redis.get(key)))',
    );
  });

  it('keeps what a condition has shown about the client', async () => {
    const code = `export class Store {
  client?: typeof redis;
  async drop(ids: string[]) {
    if (!this.client) return;
    await this.client.del(...ids); // here
  }
}
`;
    expect(await fixed('chunk-arguments', code)).toMatch(
      /const (client\d?) = this\.client;\n {4}await .* => \1\.del/,
    );
  });

  it('keeps an untyped reply untyped', async () => {
    const code = `const cache: any = redis;
export const read = async (ids: string[]) => parseInt((await cache.mget(ids))[0], 10); // here\n`;
    expect(await fixed('chunk-arguments', code)).toContain('readInBatches');
  });

  it("keeps Upstash's type argument", async () => {
    const code = `export const add = (id: number) => redis.rpush('log', { id });
export const ids = async () => (await redis.lrange<{ id: number }>('log', 0, -1)).map(({ id }) => id); // here\n`;
    expect(await fixed('scan', code, UPSTASH)).toContain('as Promise<Array<{ id: number }>>');
  });

  it('evicts in pipelines and wrappers, and caches a read that refills its own key', async () => {
    const code = await fixed(
      'local-cache',
      `const put = (key: string, value: string) => redis.set(key, value);
export const reset = () => put('menu', '');
export const clear = () => redis.multi().del('menu').incr('clears').exec();
export async function menu() {
  const held = await redis.get('menu'); // here
  if (held) return held;
  await redis.setex('menu', 60, 'fresh');
  return 'fresh';
}
`,
    );
    expect(code.match(/evicting\('menu', [\w.]+/g)).toEqual([
      "evicting('menu', put",
      "evicting('menu', redis.multi",
      "evicting('menu', redis.setex",
    ]);
  });

  it('type-checks', () => expect(typeErrors(checked)).toEqual([]), 120_000);
});

describe('helpers', () => {
  it('are reused by a second fix in another folder', async () => {
    const project = new Project({
      'a/one.ts':
        "import { redis } from '../redis';\nexport const one = () => redis.smembers('a'); // one\n",
      'b/two.ts':
        "import { redis } from '../redis';\nexport const two = () => redis.hkeys('b'); // two\nredis.hvals('b'); // three\n",
    });
    expect(await project.fix('scan', '// one')).toEqual(['redis-scan.ts']);
    expect(await project.fix('scan', '// two')).toEqual([]);
    expect(await project.fix('scan', '// three')).toEqual([]);
    expect(project.read('redis-scan.ts').match(/(?<=^export async function )\w+/gm)).toEqual([
      'scanSet',
      'scanHashFields',
      'scanHashValues',
    ]);
    expect(typeErrors([project])).toEqual([]);
    expect(project.read('b/two.ts')).toContain(
      "import { scanHashFields, scanHashValues } from '../redis-scan';",
    );
  });

  it('are written anew where one of an earlier release would not do', async () => {
    const project = new Project({
      'app.ts': `${IMPORT}await redis.incr('hits'); // here\n`,
      'redis-sharded-counter.ts':
        '// Written by Keyheat for ioredis. Yours to change; later fixes add to it.\nexport class ShardedCounter {}\n',
    });
    expect(await project.fix('shard-counter')).toEqual(['redis-sharded-counter-2.ts']);
  });

  it('never replace a file', async () => {
    const project = new Project({
      'app.ts': `${IMPORT}redis.smembers('a'); // here\n`,
      'redis-scan.js': '// mine\n',
    });
    expect(await project.fix('scan')).toEqual(['redis-scan-2.ts']);
  });

  it('stay inside the package of the file that imports them', async () => {
    const project = new Project({
      'web/package.json': '{ "type": "module" }',
      'web/src/pages/api/list.ts':
        "import { redis } from '../../../../redis.js';\nredis.smembers('a'); // here\n",
    });
    expect(await project.fix('scan')).toEqual(['web/src/redis-scan.ts']);
    expect(project.read('web/src/pages/api/list.ts')).toContain("from '../../redis-scan.js'");
  });

  it('go into a buffer that has no file', async () => {
    const { engine } = new Project({});
    const [file, text] = [
      'untitled:Untitled-1',
      "import Redis from 'ioredis';\nconst redis: Redis = new Redis();\nredis.hgetall('wishlist');\n",
    ];
    engine.setBuffer(file, text, 'typescript');
    const analysis = await engine.analyse();
    const { edit } = resolveFix(
      analysis,
      (await offerFixes(analysis, { file, start: 0, end: text.length })).find(
        ({ id }) => id === 'scan',
      ),
    );
    expect(edit.created).toEqual([]);
    expect(applyEdits(text, edit.changed[0].edits)).toMatch(
      /^async function scanHash\([^]*^scanHash\(redis, 'wishlist'\);/m,
    );
  });

  it('are imported below a shebang, directives and other imports, in a file with a byte-order mark', async () => {
    const head = "#!/usr/bin/env node\n'use strict';\nconst Redis = require('ioredis'); // 😀\n";
    const project = new Project({
      'app.js': `\uFEFF${head}const redis = new Redis();\nredis.smembers('a'); // here\n`,
    });
    await project.fix('scan');
    expect(project.read('app.js')).toBe(
      `${head}const { scanSet } = require('./redis-scan');\nconst redis = new Redis();\nscanSet(redis, 'a'); // here\n`,
    );
  });

  it('keep a key name from breaking out of a comment', async () => {
    const code = await fixed(
      'shard-counter',
      body("await redis.incr('a\\nthrow 1;\\u2028throw 2;'); // here"),
    );
    expect(code).not.toMatch(/^throw/m);
  });
});

it('finds the comments in a stretch, and none inside its literals', () => {
  const text =
    "// before\nf(/* one */ 'a // b', `/* ${x /* two */} */`, /\\/*/, // three\n); // after";
  const comments = commentsIn(
    parse('/comments.ts', text),
    text.indexOf('f('),
    text.lastIndexOf(';'),
  );
  expect(comments).toEqual(['/* one */', '/* two */', '// three']);
});

it('names a cached key by the constant that the code already has', async () => {
  const project = new Project({
    'app.ts': `${IMPORT}const BANNER = 'site:banner';
export const banner = () => redis.get(BANNER); // here
export const change = (text: string) => redis.set(BANNER, text);\n`,
  });
  await project.fix('local-cache');
  expect(project.read('app.ts')).toContain("cachedLocally([BANNER, 'banner']");
  expect(project.read('app.ts')).toContain('evicting(BANNER, redis.set(BANNER, text))');
});

it.each([
  ['./a ./redis ./z', './a ./redis ./redis-scan ./z'],
  ['./z ./redis ./a', './z ./redis ./a ./redis-scan'],
])('keeps imports in order if they are: %s', async (before, after) => {
  const names = { './a': 'a', './redis': 'redis', './z': 'z' };
  const imports = before.split(' ').map((path) => `import { ${names[path]} } from '${path}';\n`);
  const project = new Project({
    'app.ts': `${imports.join('')}\nexport const all = () => redis.keys('a:*'); // here\n`,
  });
  await project.fix('scan');
  expect(project.read('app.ts').match(/\.\/[\w-]+/g)).toEqual(after.split(' '));
});

it.each(["'use strict'\n\n;(", '('])(
  'adds no line that runs on into a parenthesis, after %j',
  async (start) => {
    const project = new Project({
      'app.js': `${start}async () => {
  const Redis = require('ioredis')
  const redis = new Redis()
  console.log(await redis.keys('a:*')) // here
})()\n`,
    });
    await project.fix('scan');
    expect(project.read('app.js')).toMatch(/redis-scan[.\w]*'\)?\s*;\s*\(async/);
  },
);

it('keeps apart the cached replies of clients that differ only by their prefix', async () => {
  const reader = (prefix) => `import Redis from 'ioredis';
const redis = new Redis({ keyPrefix: '${prefix}:' });
export const banner = () => redis.get('banner'); // ${prefix} reads\n`;
  const project = new Project({ 'a.ts': reader('a'), 'b.ts': reader('b') });
  await project.fix('local-cache', '// a reads');
  await project.fix('local-cache', '// b reads');
  expect(project.read('a.ts')).toContain("['banner', 'banner']");
  expect(project.read('b.ts')).toContain("['banner', 'banner 2']");
});
