import { range } from '../../support/range';
import type { Target } from '../support/targets';
import { each, hset, IMPORT, list, sorted, times, zadd, type Scenario } from './scenario';

const scanning = (
  name: string,
  add: (target: Target) => string,
  read: (target: Target) => string,
  ordered = true,
): Scenario => ({
  fix: 'scan',
  name,
  rule: 'unbounded-read',
  files: (target) => ({
    'app.ts': `${IMPORT}
export async function add(id: string, score: number) {
  await ${add(target)};
  return score;
}

export async function all() {
  return ${read(target)}; // here
}
`,
  }),
  async seed(app) {
    // Ties, fractions, and names whose UTF-16 order is not their byte order.
    const names = ['😀', '\uff5e', '42', ...range(1000).map((id) => `item-${id}`)];
    await Promise.all(names.map((id, index) => app.add(id, index < 3 ? 7 : (index % 50) / 4)));
  },
  play: (apps) => each(apps, async (app) => (ordered ? app.all() : sorted(await app.all()))),
});

const byLibrary = (ioredis: string, nodeRedis: string, upstash: string) => (target: Target) =>
  ({ ioredis, 'node-redis': nodeRedis, upstash })[target.library];

export const PAGING: Scenario[] = [
  scanning(
    'a hash',
    (target) => hset(target, "'items'", 'id', 'score'),
    () => "redis.hGetAll('items')",
  ),
  scanning(
    'a set',
    () => "redis.sAdd('items', id)",
    () => "redis.sMembers('items')",
    false,
  ),
  scanning(
    'a list pushed at its head',
    () => "redis.lPush('items', id)",
    () => "redis.lRange('items', 0, -1)",
  ),
  scanning(
    'a list pushed at its tail',
    () => "redis.rPush('items', id)",
    () => "redis.lRange('items', 0, -1)",
  ),
  scanning(
    'a sorted set, backwards, with scores',
    (target) => zadd(target, "'items'"),
    byLibrary(
      "redis.zRevRange('items', 0, -1, 'WITHSCORES')",
      "redis.zRangeWithScores('items', 0, -1, { REV: true })",
      "redis.zRange<string[]>('items', 0, -1, { rev: true, withScores: true })",
    ),
  ),
  scanning(
    'a stream',
    ({ library }) => `redis.xAdd('items', '1-*', ${library === 'ioredis' ? "'id', id" : '{ id }'})`,
    () => "redis.xRange('items', '-', '+')",
  ),
  {
    fix: 'scan',
    name: 'KEYS',
    rule: 'keyspace-walk',
    suits: ({ cluster }) => !cluster,
    files: () => ({
      'app.ts': `${IMPORT}
export const save = (id: string) => redis.set(\`draft:\${id}\`, 'text');
export const drafts = () => redis.keys('draft:1*'); // here
`,
    }),
    seed: (app) => times(1500, (id) => app.save(id)),
    play: (apps) => each(apps, async (app) => sorted(await app.drafts())),
  },
  {
    fix: 'scan',
    name: 'KEYS that feeds a DEL',
    rule: 'keyspace-walk',
    suits: ({ cluster }) => !cluster,
    files: (target) => ({
      'app.ts': `${IMPORT}
export const save = (id: string) => redis.set(\`draft:\${id}\`, 'text');
export const has = (id: string) => redis.exists(\`draft:\${id}\`);

export async function clear() {
  const keys = await redis.keys('draft:14*'); // here

  // DEL takes no empty list.
  if (keys.length > 0) {
    await redis.del(${list(target, 'keys')}); // all of them
  }
}
`,
    }),
    seed: (app) => times(2500, (id) => app.save(id)),
    async play([app]) {
      await app.clear();
      await app.clear();
      return times(200, (id) => app.has(1350 + id));
    },
  },
  {
    fix: 'scan',
    name: 'a SCAN of tiny pages',
    suits: ({ cluster }) => !cluster,
    files: (target) => ({
      'app.ts': `${IMPORT}
export const save = (id: string) => redis.set(\`draft:\${id}\`, 'text');

export async function drafts() {
  const found: unknown[] = [];
  ${byLibrary(
    "for await (const page of redis.scanStream({ match: 'draft:1*' })) found.push(page); // here",
    "for await (const page of redis.scanIterator({ MATCH: 'draft:1*' })) found.push(page); // here",
    `let cursor = '0';
  do {
    const [next, page] = await redis.scan(cursor, { match: 'draft:1*', count: 50 }); // here
    found.push(page);
    cursor = next;
  } while (cursor !== '0');`,
  )(target)}
  return [...new Set(found.flat())];
}
`,
    }),
    seed: (app) => times(1500, (id) => app.save(id)),
    play: async ([app]) => sorted(await app.drafts()),
  },
  {
    fix: 'chunk-arguments',
    name: 'an MGET of every member',
    reveals: 'hash-tagged-shards',
    rule: 'unbounded-arguments',
    files: (target) => ({
      'app.ts': `${IMPORT}
export async function save(id: string) {
  await redis.sAdd('sensors', id);
  if (!id.endsWith('7')) await redis.set(\`reading:{all}:\${id}\`, \`at \${id}\`);
}

export async function readings() {
  const ids = await redis.sMembers('sensors');
  const keys = ids.map((id) => \`reading:{all}:\${id}\`);
  const values = await redis.mGet(${list(target, 'keys')}); // here
  return Object.fromEntries(ids.map((id, index) => [id, values[index]]));
}
`,
    }),
    seed: (app) => times(1200, (id) => app.save(`s${id}`)),
    play: (apps) => each(apps, (app) => app.readings()),
  },
  {
    fix: 'chunk-arguments',
    name: 'an SREM whose count is not used',
    rule: 'unbounded-arguments',
    files: (target) => ({
      'app.ts': `${IMPORT}
export const join = (id: string) => redis.sAdd('online', id);

export async function leave(ids: string[]) {
  await redis.sRem('online', ${list(target, 'ids')}); // here
  return redis.sCard('online');
}
`,
    }),
    seed: (app) => times(1500, (id) => app.join(`u${id}`)),
    play: ([app]) => app.leave(range(1001).map((id) => `u${id}`)),
  },
  {
    fix: 'chunk-arguments',
    name: 'an SREM of a parameter',
    rule: 'unbounded-arguments',
    files: (target) => ({
      'app.ts': `${IMPORT}
export const join = (id: string) => redis.sAdd('online', id);

export async function leave(ids: string[]) {
  return redis.sRem('online', ${list(target, 'ids')}); // here
}
`,
    }),
    seed: (app) => times(1500, (id) => app.join(`u${id}`)),
    play: (apps) => each(apps, (app, n) => app.leave(range(700).map((id) => `u${id + n * 700}`))),
  },
];
