import { describe, it } from 'vitest';
import { expectFindings } from '../support/fixture';

const IO = `import Redis from 'ioredis'; const redis = new Redis();`;
const NODE = `import { createClient } from 'redis'; const redis = createClient();`;
const measured = (...keys) => ({ keys: keys.map((key) => ({ measuredAt: 0, ...key })) });

describe('unbounded-read', () => {
  it('knows every form of a whole range', () =>
    expectFindings(
      'unbounded-read',
      `${NODE}
      import { Redis } from '@upstash/redis';
      const up = new Redis({});
      export const add = (id) => redis.zAdd('rank', { score: 1, value: id });
      redis.zRange('rank', '-inf', '+inf', { BY: 'SCORE' }); // => warning
      redis.zRange('rank', '-inf', '+inf', { BY: 'SCORE', LIMIT: { offset: 0, count: 10 } });
      redis.zRangeByScore('rank', -Infinity, Number.POSITIVE_INFINITY); // => warning
      redis.zRangeByScore('rank', 0, Date.now()); // => info
      redis.zRange('rank', -10, -1);
      redis.zRange('rank', -size, -1);
      redis.sendCommand(['ZRANGE', 'rank', '0', '-1']); // => warning
      redis.multi().zRangeWithScores('rank', 0, -1).exec(); // => warning
      up.zrange('rank', '-inf', '+inf', { byScore: true, offset: 0, count: 5 });
      up.zrange('rank', 0, -1, { rev: true }); // => warning
      redis.eval("return redis.call('ZRANGE', KEYS[1], 0, -1)", { keys: ['rank'] }); // => warning
    `,
    ));

  it('weighs a per-entity key by how it is filled and read', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      export async function fill(id, itemId, itemIds: string[]) {
        await redis.sadd('plain:' + id, itemId); await redis.srem('plain:' + id, itemId);
        await redis.sadd('bulk:' + id, ...itemIds); await redis.expire('bulk:' + id, 60);
        for (const rowId of itemIds) await redis.rpush('looped:' + id, rowId);
        await redis.expire('looped:' + id, 60);
        await redis.sadd('polled:' + id, jobId); await redis.expire('polled:' + id, 60);
        await redis.rpush('grows:' + id, itemId);
        if ((await redis.llen('checked:' + id)) < 50) await redis.rpush('checked:' + id, itemId);
      }
      export async function read(id) {
        redis.smembers('plain:' + id); // => info
        redis.smembers('bulk:' + id); // => info
        redis.lrange('looped:' + id, 0, -1); // => info
        redis.lrange('grows:' + id, 0, -1); // => warning
        redis.lrange('checked:' + id, 0, -1);
        while (true) { await redis.smembers('polled:' + id); await sleep(100); } // => warning
      }
    `,
    ));

  it('tells records from maps', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      export async function save(user, prices, rows, status: 'a' | 'b') {
        await redis.hset('record', user);
        await redis.hset('spread', { ...user, seen: 1 });
        await redis.hincrby('tally', status, 1);
        await redis.hset('computed', { [user.id]: 1 });
        await redis.hset('entries', Object.fromEntries(rows.map((row) => [row.id, 1])));
        const built = {};
        for (const row of rows) built[row.id] = row.price;
        await redis.hmset('built', built);
      }
      redis.hgetall('record'); redis.hgetall('spread'); redis.hgetall('tally');
      redis.hgetall('computed'); // => warning
      redis.hgetall('entries'); // => warning
      redis.hgetall('built'); // => warning
    `,
    ));

  it('is raised by a big measurement, and cleared by a small one only without evidence', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      export const add = (id) => redis.sadd('shown', id);
      redis.hgetall('big:' + id); // => warning
      redis.hgetall('huge'); // => error
      redis.hgetall('small');
      redis.smembers('shown'); // => warning
    `,
      measured(
        { key: 'big:7', type: 'hash', length: 6000 },
        { key: 'huge', type: 'hash', length: 50_000 },
        { key: 'small', type: 'hash', length: 3 },
        { key: 'shown', type: 'set', length: 3 },
      ),
    ));
});

describe('blocking-delete', () => {
  const code = (mark) => `${IO}
    export const add = (id) => redis.sadd('all', id);
    redis.pipeline().del('other', 'all').exec(); ${mark}
    redis.set('text', 'a'); redis.del('text'); redis.del('job:lock');
  `;
  it('flags collections alone', () => expectFindings('blocking-delete', code('// => warning')));
  it('is quiet on a server that frees lazily', () =>
    expectFindings('blocking-delete', code(''), { keys: [], lazyDelete: true }));
});

describe('unbounded-growth', () => {
  it('accepts a bound anywhere, but not a method that clears everything', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      export function add(id, itemId) {
        redis.rpush('lua', itemId); redis.rpush('queue', itemId); redis.zadd('aged', 1, itemId); redis.sadd('life:' + id, itemId);
        redis.xadd('minid', 'MINID', '~', 5, '*', 'a', 1); redis.sadd('fixed', 'a', 'b'); redis.rpush('moved', itemId);
        redis.sadd('cleared', itemId); // => warning
        redis.sadd('swept:' + id, itemId); // => warning
      }
      redis.eval("redis.call('LTRIM', KEYS[1], 0, 99)", 1, 'lua');
      redis.blpop('queue', 0); redis.zremrangebyscore('aged', 0, now); redis.rpoplpush('moved', 'queue');
      export const close = (id) => redis.del('life:' + id);
      export const clearAll = (ids) => redis.del('cleared', ...ids.map((id) => 'swept:' + id));
    `,
    ));

  it('flags an index whose entries expire while their members stay', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      export async function open(userId, sessionId) {
        await redis.set('session:' + sessionId, userId, 'EX', 600);
        await redis.sadd('sessions:' + userId, sessionId); // => warning
        await redis.zadd('pruned', Date.now(), sessionId);
      }
      export const close = (userId, sessionId) => redis.srem('sessions:' + userId, sessionId);
      export const prune = () => redis.zremrangebyscore('pruned', 0, Date.now());
    `,
    ));

  it('does not take a removal of any key, in a file of its own, for the sweep of an index', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      app.post('/notes', (req) => {
        redis.set('note:' + req.body.noteId, req.body.text, 'EX', 60);
        redis.sadd('notes', req.body.noteId); // => warning
      });
      //// tags.ts
      ${IO}
      app.post('/untag', (req) => redis.srem(req.body.list, req.body.tag));
    `,
    ));
});

it('unbounded-arguments follows a list to its source', () =>
  expectFindings(
    'unbounded-arguments',
    `${IO}
    import { chunk } from 'lodash';
    export async function run(given: string[]) {
      const keys = await redis.keys('a:*');
      await redis.del(...keys); // => info
      for (const part of chunk(keys, 100)) await redis.del(part);
      const rows = await prisma.user.findMany();
      await redis.sadd('users', rows.map((row) => row.id)); // => info
      await redis.mget((await prisma.user.findMany({ take: 9 })).map((row) => 'u:' + row.id));
      await redis.hdel('h', ...Object.keys(await redis.hgetall('h'))); // => info
      await redis.mget(given);
      redis.scanStream().on('data', (page) => redis.del(page));
      redis.keys('b:*', (err, found) => redis.del(found)); // => info
    }
  `,
  ));

it('big-value needs a measurement', () =>
  expectFindings(
    'big-value',
    `${IO}
    redis.get('page:' + id); // => warning
    redis.mget('blob', 'other'); // => error
    redis.get('small'); redis.get('unmeasured');
  `,
    measured(
      { key: 'page:1', type: 'string', length: 20_000 },
      { key: 'blob', type: 'string', bytes: 900_000 },
      { key: 'small', type: 'string', length: 9 },
    ),
  ));

it('a list that is replaced by a slice, and a hash by hour of the day, stay small', () =>
  expectFindings(
    'unbounded-read',
    `${IO}
    export const publish = (rows) => redis.multi().del('top').rpush('top', ...rows.slice(0, 10)).exec();
    export const count = () => redis.hincrby('by-hour', String(new Date().getUTCHours()), 1);
    redis.lrange('top', 0, -1);
    redis.hgetall('by-hour');
  `,
  ));

it('takes the default of a cap that is a setting', () =>
  expectFindings(
    'unbounded-read',
    `${IO}
    const keep = (list, line, most) => redis.multi().rpush(list, line).ltrim(list, -most, -1).exec();
    app.use((req) => keep('long', req.url, req.app.limits.lines ?? 50_000));
    app.use((req) => keep('short', req.url, req.app.limits.lines ?? 50));
    app.get('/long', () => redis.lrange('long', 0, -1)); // => warning
    app.get('/short', () => redis.lrange('short', 0, -1));
  `,
  ));

it('where Redis is the main database, growth is no warning', () => {
  const writes = (expiry) =>
    Array.from({ length: 100 }, (_, n) => `redis.set('kind${n}:' + id, 1${expiry});`).join('\n');
  const code = (expiry, severity) =>
    `${IO}\n${writes(expiry)}\nredis.sadd('posts', postId); // => ${severity}`;
  return Promise.all([
    expectFindings('unbounded-growth', code('', 'info')),
    expectFindings('unbounded-growth', code(", 'EX', 9", 'warning')),
  ]);
});
