import { expect, it } from 'vitest';
import { Project } from './support/project';
import { IOREDIS, IOREDIS_CLUSTER, NODE_REDIS, type Target } from './support/targets';

type Case = [fix: string, reason: RegExp, code: string, target?: Target];

const INCR = "export async function count() {\n  await redis.incr('visits'); // here\n}\n";
const PLAYS =
  "export const play = (id: string) => redis.hincrby('plays', id, 1);\nexport const all = () => redis.hgetall('plays'); // here\n";
const read = (key: string) => `export const read = (id: string) => redis.get(${key}); // here\n`;
const inFunction = (body: string) =>
  `export async function run(id: string, ids: string[]) {\n${body}\n}\n`;

const CASES: Case[] = [
  [
    'local-cache',
    /finds the key for deletion/,
    `${read("'settings:mode'")}export const reset = async () => redis.del(await redis.keys('settings:*'));`,
  ],
  [
    'local-cache',
    /finds the key for deletion/,
    `${read("'settings:mode'")}async function drop(pattern: string) {
  const [, keys] = await redis.scan('0', 'MATCH', pattern);
  await redis.unlink(...keys);
}
export const reset = () => drop('settings:*');`,
  ],
  [
    'unlink',
    /patches `del`/,
    "redis.del = async () => 0;\nexport const reset = () => redis.del('scores'); // here",
  ],
  [
    'unlink',
    /has no `unlink`/,
    "interface Store { del(key: string): Promise<number> }\nconst store: Store = redis;\nexport const reset = () => store.del('scores'); // here",
  ],
  [
    'unlink',
    /Lua/,
    "export const reset = () => redis.eval(`\nredis.call('DEL', KEYS[1]) -- // here\n`, 1, 'scores');",
  ],

  [
    'select-fields',
    /whole result is used/,
    inFunction("const all = await redis.hgetall('plays'); // here\nreturn [all.one, all];"),
  ],
  [
    'select-fields',
    /whole result is used/,
    inFunction(
      "const { one, ...rest } = await redis.hgetall('plays'); // here\nreturn [one, rest];",
    ),
  ],
  [
    'select-fields',
    /whole result is used/,
    inFunction("const all = await redis.hgetall('plays'); // here\nreturn all.hasOwnProperty(id);"),
  ],
  [
    'select-fields',
    /may not have its value/,
    inFunction(
      "const all = await redis.hgetall('plays'); // here\nreturn ids.map((one) => all[one]);",
    ),
  ],

  [
    'local-cache',
    /lock/,
    `${read("'job:owner'")}export const take = () => redis.set('job:owner', '1', 'EX', 5, 'NX');`,
  ],
  [
    'local-cache',
    /WATCH/,
    inFunction("await redis.watch('price');\nreturn redis.get('price'); // here"),
  ],
  [
    'local-cache',
    /decide a write/,
    inFunction(
      "const old = await redis.get('price'); // here\nawait redis.set('price', `${old}0`);",
    ),
  ],
  [
    'local-cache',
    /decide a write/,
    inFunction(
      "const seen = await redis.get('seen'); // here\nif (seen) return;\nawait redis.setex('seen', 9, id);",
    ),
  ],
  [
    'local-cache',
    /decide a write/,
    `${read("'price'")}${inFunction("await redis.set('price', `${await read(id)}0`);")}`,
  ],
  ['local-cache', /session or a revocation/, read('`session:${id}`')],
  [
    'local-cache',
    /session or a revocation/,
    "export const read = (id: string) => redis.sismember('revokedKeys', id); // here",
  ],
  ['local-cache:tracking', /node-redis 5/, read("'banner'")],

  [
    'replicate-key',
    /counter/,
    `${read("'visits'")}export const count = () => redis.incr('visits');`,
  ],
  ['replicate-key', /lock/, read("'import:lock'")],
  ['replicate-key', /hash tag/, read("'{site}:banner'")],
  [
    'replicate-key',
    /also find the new keys/,
    `${read("'site:banner'")}export const list = () => redis.keys('site:*');`,
  ],

  [
    'scan',
    /LPOP .* shifts the list/,
    "export const add = (id: string) => redis.rpush('jobs', id);\nexport const next = () => redis.lpop('jobs');\nexport const all = () => redis.lrange('jobs', 0, -1); // here",
  ],
  [
    'scan',
    /writers are not in the workspace/,
    "export const all = () => redis.lrange('jobs', 0, -1); // here",
  ],
  [
    'scan',
    /transaction/,
    "export const all = () => redis.multi().hgetall('plays').del('plays').exec(); // here",
  ],
  [
    'scan',
    /pipeline/,
    "export const all = () => redis.pipeline().smembers('users').exec(); // here",
  ],
  [
    'scan',
    /callback/,
    "redis.hgetall('plays', (error, plays) => console.log(error, plays)); // here",
  ],
  [
    'scan',
    /binary/,
    "redis.hlen('plays');\nexport const all = () => redis.hgetallBuffer('plays'); // here",
  ],

  ['chunk-arguments', /MSETNX cannot be split/, inFunction('await redis.msetnx(...ids); // here')],
  ['chunk-arguments', /SINTER cannot be split/, inFunction('return redis.sinter(...ids); // here')],
  [
    'chunk-arguments',
    /SUNIONSTORE cannot be split/,
    inFunction("return redis.sunionstore('all', ...ids); // here"),
  ],
  ['chunk-arguments', /transaction/, inFunction('await redis.multi().del(...ids).exec(); // here')],
  ['chunk-arguments', /only the first/, inFunction('await redis.del(...ids); // here'), NODE_REDIS],

  [
    'coalesce-writes',
    /result is used/,
    "export const next = () => redis.incr('order:id'); // here",
  ],
  [
    'coalesce-writes',
    /would not see this write/,
    "await redis.incr('visits'); // here\nconsole.log(await redis.get('visits'));",
  ],
  ['coalesce-writes', /expiry/, `${INCR}export const age = () => redis.expire('visits', 60);`],
  [
    'coalesce-writes',
    /SREM/,
    `${inFunction("await redis.sadd('online', id); // here")}export const leave = (id: string) => redis.srem('online', id);`,
  ],

  [
    'bound-growth',
    /pipeline/,
    inFunction(
      "const batch = redis.pipeline();\nbatch.lpush('log', id); // here\nreturn batch.exec();",
    ),
  ],

  [
    'bound-growth',
    /queued/,
    inFunction(
      "let batch = redis.pipeline();\nfor (const one of ids) {\nbatch.hset('rates', one, 1); // here\nif (one === id) {\nconsole.log(await batch.exec());\nbatch = redis.pipeline();\n}\n}",
    ),
  ],

  ['shard-counter', /result of the INCR/, `${INCR}export const next = () => redis.incr('visits');`],
  ['shard-counter', /expiry/, `${INCR}export const age = () => redis.expire('visits', 60);`],
  ['shard-counter', /is SET/, `${INCR}export const reset = () => redis.set('visits', 0);`],
  [
    'shard-counter',
    /Lua/,
    `${INCR}export const take = () => redis.eval("return redis.call('GET', KEYS[1])", 1, 'visits');`,
  ],
  [
    'shard-counter',
    /transaction/,
    `${INCR}export const take = () => redis.multi().get('visits').del('visits').exec();`,
  ],
  [
    'shard-counter',
    /may name the same key/,
    `${INCR.replace('visits', 'visits:home')}export const of = (page: string) => redis.get(\`visits:\${page}\`);`,
  ],
  ['shard-counter', /MGET/, `${INCR}export const both = () => redis.mget('visits', 'sales');`],
  [
    'shard-counter',
    /more than one key/,
    `${INCR}export const reset = () => redis.del('visits', 'sales');`,
  ],
  [
    'shard-counter',
    /also passed to `chart`/,
    `import { chart } from 'dashboards';\nconst KEY = 'visits';\n${INCR.replace("'visits'", 'KEY')}chart({ counters: [KEY] });`,
  ],
  [
    'shard-counter',
    /pipeline/,
    inFunction(
      "const batch = redis.pipeline();\nbatch.incr('visits'); // here\nbatch.incr(id);\nawait batch.exec();",
    ),
    IOREDIS_CLUSTER,
  ],

  [
    'shard-hash',
    /Lua/,
    `${PLAYS}export const top = () => redis.eval("return redis.call('HLEN', KEYS[1])", 1, 'plays');`,
  ],
  [
    'shard-hash',
    /transaction/,
    `${PLAYS}export const put = (id: string) => redis.multi().hset('plays', id, 1).exec();`,
  ],
  ['shard-hash', /HRANDFIELD/, `${PLAYS}export const any = () => redis.hrandfield('plays');`],
  [
    'shard-hash',
    /more than one key/,
    `${PLAYS}export const size = (old: boolean) => redis.hlen(old ? 'archive' : 'plays');`,
  ],
  ['shard-hash', /syntax error/, `${PLAYS}export const half = (`],

  [
    'drop-hash-tag',
    /multi-key MGET/,
    `${read('`{views}:${id}`')}export const two = (a: string, b: string) => redis.mget(\`{views}:\${a}\`, \`{views}:\${b}\`);`,
  ],
  [
    'drop-hash-tag',
    /same text/,
    `const TAG = '{shop}';\n${read('`${TAG}:views:${id}`')}export const cart = (id: string) => redis.get(\`\${TAG}:cart:\${id}\`);`,
  ],
  [
    'drop-hash-tag',
    /could name the same key/,
    `${read('`{views}:${id}`')}export const other = (id: string) => redis.get(\`views:\${id}\`);`,
  ],

  [
    'floor-mod',
    /in another way/,
    `declare function hash(id: string): number;
export const put = (id: string) => redis.hset(\`stars:\${Math.abs(hash(id)) % 8}\`, id, 1); // here
export const get = (id: string) => redis.hget(\`stars:\${(hash(id) >>> 0) % 8}\`, id);`,
  ],

  [
    'compress-value',
    /APPEND/,
    `${read("'page'")}export const grow = () => redis.append('page', '!');`,
  ],
  ['compress-value', /writers are not in the workspace/, read("'page'")],
];

it.each(CASES)('%s refuses: %s', async (fix, reason, code, target = IOREDIS) => {
  const project = new Project({ 'app.ts': `import { redis } from './redis';\n${code}\n` }, target);
  expect((await project.offer(fix)).refusal).toMatch(reason);
  await expect(project.fix(fix)).rejects.toThrow(reason);
});

it('disables a fix for a client that it is not written for, and keeps those that hold', async () => {
  const project = new Project({
    'app.ts': `import { redis } from 'bun';
export const all = () => redis.hgetall('plays'); // here
export const reset = () => redis.del('plays'); // there
`,
  });
  expect((await project.offer('scan')).refusal).toMatch(/not for Bun's client/);
  expect((await project.offer('local-cache')).refusal).toBeUndefined();
  expect((await project.offer('unlink', '// there')).refusal).toBeUndefined();
});

it('does not take a leader board for the lock of a leader', async () => {
  const refusalFor = async (key: string) =>
    (
      await new Project({ 'app.ts': `import { redis } from './redis';\n${read(key)}` }).offer(
        'local-cache',
      )
    ).refusal;
  expect(await refusalFor("'jobs:leader'")).toMatch(/lock/);
  expect(await refusalFor("'weeklyLeaderBoard'")).toBeUndefined();
});
