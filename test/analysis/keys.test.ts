import { describe, expect, it } from 'vitest';
import { expectCalls, writeFixture } from '../support/fixture';
import { range } from '../support/range';

const CLIENT = `import Redis from 'ioredis'; const redis = new Redis();`;

describe('a key is built', () => {
  it('from locals, enums, tables, joins, formats and conditionals', () =>
    expectCalls(`${CLIENT}
      import { format } from 'node:util';
      enum Area { Cart = 'cart' }
      const KEYS = Object.freeze({ user: { base: 'user', card: (id: string) => \`\${KEYS.user.base}/\${id}/card\`, seen: 'seen:{id}' } } as const);
      const join = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('|');
      export function run(id: string, isOld: boolean) {
        redis.get(Area.Cart + ':' + id); // => GET cart:*
        redis.get(KEYS.user.card(id)); // => GET user/*/card
        redis.get(KEYS.user.seen.replace('{id}', id)); // => GET seen:*
        redis.get(join('a', id, undefined, 'z')); // => GET a|*|z
        redis.get(format('b:%s:c', id)); // => GET b:*:c
        redis.get(isOld ? 'old' : 'new'); // => GET old new
        let key = 'd';
        key += ':' + id.toLowerCase();
        redis.get(key); // => GET d:*
        const parts = ['e'];
        parts.push(id, 'f');
        redis.get(parts.join('.')); // => GET e.*.f
      }
    `));

  it('by a producer class behind an interface', () =>
    expectCalls(`
      //// types.ts
      export interface Producer { queue(org: string): string; limit(org: string): string }
      export type Options = { keys: Producer };
      //// producer.ts
      import type { Producer } from './types';
      const parts = { ORG: 'org', LIMIT: 'limit' };
      abstract class Base { protected section(org: string) { return \`{\${parts.ORG}:\${org}}\`; } }
      export class ShortKeys extends Base implements Producer {
        queue(org: string): string;
        queue(org: string) { return [this.section(org), 'queue'].join(':'); }
        limit = (org: string) => \`\${this.queue(org)}:\${parts.LIMIT}\`;
      }
      //// queue.ts
      import type { Options } from './types';
      ${CLIENT}
      export class Queue {
        constructor(private options: Options) {}
        get keys() { return this.options.keys; }
        size(org: string) { return redis.zcard(this.keys.queue(org)); } // => ZCARD {org:*}:queue
        limit(org: string) { return redis.get(this.keys.limit(org)); } // => GET {org:*}:queue:limit
      }
    `));

  it('from a constructor option, or a parameter that callers fix', () =>
    expectCalls(`${CLIENT}
      class Stream { constructor(private name: string) {} size() { return redis.xlen(this.name); } } // => XLEN clicks
      export const clicks = new Stream('clicks');
      const lock = (name: string) => redis.set(\`lock:\${name}\`, '1'); // => SET lock:* lock:a lock:b:*
      lock('a');
      lock('b:' + id);
    `));

  it('from settings that are loaded at run time', () =>
    expectCalls(`
      //// config/settings.js
      module.exports = { redis: { key_schema: { lines: ({ id }) => \`lines:{\${id}}\` } } };
      //// main.js
      const keys = require('some-settings').redis.key_schema;
      const client = require('redis').createClient();
      exports.load = (id) => client.get(keys.lines({ id })); // => GET lines:{*}
    `));
});

describe('a wrapper', () => {
  it('is seen through, along the branch that its arguments choose', () =>
    expectCalls(`
      //// cache.ts
      ${CLIENT}
      export interface Cache { read(key: string, all?: boolean): Promise<unknown> }
      export class RedisCache implements Cache {
        constructor(private prefix: string) {}
        read(key: string, all = false) { return this.send(this.prefix + key, all); }
        private send(key: string, all: boolean) { if (all) return redis.hgetall(key); return redis.get(key); }
      }
      export const run = (command: string, ...args: string[]) => redis[command](...args);
      //// shared.ts
      import { RedisCache } from './cache';
      export const cache = new RedisCache('c:');
      //// use.ts
      import { cache } from './shared';
      import { run, type Cache } from './cache';
      cache.read('a'); // => GET c:a
      cache.read('b:' + id, true); // => HGETALL c:b:*
      export const injected = (port: Cache) => port.read('d'); // => GET c:d
      run('llen', 'e'); // => LLEN e
    `));

  it('is seen through a factory and a callback adapter', () =>
    expectCalls(`
      //// store.js
      const { callbackify } = require('util');
      const client = require('redis').createClient();
      const createStore = (area) => ({ fetch: (key) => client.get(\`\${area}:\${key}\`) });
      async function drop(key) { await client.del(key); }
      module.exports = { pages: createStore('page'), remove: callbackify(drop) };
      //// use.js
      const { pages, remove: forget } = require('./store');
      pages.fetch('home'); // => GET page:home
      forget('draft', () => {}); // => DEL draft
    `));
});

describe('evaluation ends as unknown', () => {
  it('on import cycles and recursive builders', () =>
    expectCalls(`
      //// a.ts
      export { key } from './b';
      export * from './b';
      //// b.ts
      export { key } from './a';
      export * from './a';
      //// main.ts
      import { key, missing } from './a';
      ${CLIENT}
      const ping = (): string => pong() + pong();
      const pong = (): string => ping() + ping();
      redis.get(key); // => GET *
      redis.get(missing); // => GET *
      redis.get(ping()); // => GET *
    `));

  it('on huge unions and doubling text', () => {
    const doubling = Array.from(
      { length: 60 },
      (_, n) => `const k${n + 1} = (x) => k${n}(x + 'a') + (flag ? k${n}(x) : 'b');`,
    ).join('\n');
    const table = Array.from({ length: 500 }, (_, n) => `n${n}: 'v${n}'`).join();
    return expectCalls(`${CLIENT}
      const k0 = (x) => x;
      ${doubling}
      const table = { ${table} };
      redis.get('a:' + table[name]); // => GET a:*
      redis.exists(k60(id) ? 'b' : 'b'); // => EXISTS b
    `);
  });
});

it('sorts the uses of a key by what they do', async () => {
  const { engine } = writeFixture(`${CLIENT}
    export const add = (id, sku) => redis.multi().lpush('seen:' + id, sku).ltrim('seen:' + id, 0, 9).expire('seen:' + id, 60).exec();
    export const list = (id) => redis.lrange('seen:' + id, 0, -1);
    export const drop = (id, sku) => Promise.all([redis.lrem('seen:' + id, 0, sku), redis.del('seen:' + id)]);
  `);
  const { keyMap } = await engine.analyse();
  const [entry] = keyMap.entries;
  const commands = (uses) => uses.map(({ call }) => call.command).join();
  expect([entry.types, entry.members]).toEqual([['list'], 'runtime']);
  expect(
    [entry.readers, entry.writers, entry.caps, entry.removals, entry.expiries, entry.deletes].map(
      commands,
    ),
  ).toEqual(['LRANGE', 'LPUSH', 'LTRIM', 'LREM', 'EXPIRE', 'DEL']);
  expect(keyMap.matching('seen:42')).toEqual([entry]);
  expect(keyMap.matching('unseen:42')).toEqual([]);
});

it('finds a key wherever it is written', async () => {
  const { engine, root } = writeFixture(`${CLIENT}
    const VIEWS = 'views';
    const cartKey = (id) => \`cart:\${id}\`;
    redis.get(VIEWS); redis.get(cartKey(7 + n));
  `);
  const analysis = await engine.analyse();
  const file = `${root}/main.ts`;
  const globAt = (text) =>
    analysis.keyAt(file, analysis.text(file)!.indexOf(text) + 1)?.entries[0].pattern.glob;
  expect(["'views'", 'VIEWS =', 'VIEWS)', '`cart', 'cartKey(7', 'new Redis'].map(globAt)).toEqual([
    'views',
    'views',
    'views',
    'cart:*',
    'cart:*',
    undefined,
  ]);
});

it('joins a key with `concat` on a setting, and with a Lua format that a variable holds', () =>
  expectCalls(`
    import Redis from 'ioredis';
    const redis = new Redis();
    redis.del(process.env.SPACE.concat('-', 'user').concat(':', id)); // => DEL *-user:*
    redis.eval(\` // => EVAL
      local LIST = 'sessions:%d'
      redis.call('DEL', string.format(LIST, ARGV[1])) // => DEL sessions:*
    \`, 0, id);
  `));

it('finds a key in a table, though the file fills and reads many others by computed names', () =>
  expectCalls(`${CLIENT}
    const names = {}; const other = {}; const rest = {};
    names[kind] = 'feed:all';
    ${range(150)
      .map((at) => `other[a${at}] = rest[b${at}]; rest[c${at}] = ${at};`)
      .join('\n')}
    export function run(which) {
      const unused = other[which];
      redis.get(unused ? names[which] : names[unused]); // => GET feed:all
      redis.get(\`\${other[which]}:\${names[which]}\`); // => GET *:feed:all
    }`));

it('knows that a rest parameter with no arguments is empty', () =>
  expectCalls(`${CLIENT}
    const named = (name, ...parts) => (parts.length ? name + ':' + parts.join(':') : name);
    redis.get(named('settings')); // => GET settings`));
