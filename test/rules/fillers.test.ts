import { describe, expect, it } from 'vitest';
import { expectFindings, writeFixture } from '../support/fixture';

const IO = `import Redis from 'ioredis'; const redis = new Redis();`;

describe('a whole read is weighed', () => {
  it('by who fills the key', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/likes', (req) => redis.sadd('likes', req.body.songId));
      app.post('/admin/picks', (req) => redis.sadd('picks', req.body.songId));
      function warm() { for (const row of rows) redis.sadd('warmed', row.id); }
      warm();
      cron.schedule('0 * * * *', () => redis.multi().del('chart').sadd('chart', ...ids).exec());
      app.get('/', async () => {
        redis.smembers('likes'); // => warning
        redis.smembers('picks'); // => info
        redis.smembers('warmed'); // => info
        redis.smembers('chart'); // => info
      });
    `,
    ));

  it('by who keeps an index', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/touch', (req) => req.body.changed && redis.sadd('upstreams', req.body.id));
      app.delete('/admin/upstreams', (req) => redis.srem('upstreams', req.body.id));
      app.post('/rooms', (req) => redis.sadd('live', req.body.roomId));
      new Worker('reap', (job) => redis.srem('live', job.data.roomId));
      app.get('/', async () => {
        redis.smembers('upstreams'); // => info
        redis.smembers('live'); // => info
      });
    `,
    ));

  it('by whether a job empties it, unless it is filled in bulk', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.use((req) => redis.sadd('active', req.user.id));
      new Worker('metrics', async () => redis.sadd('touched', ...(await prisma.post.findMany())));
      cron.schedule('0 0 * * *', async () => {
        await report(await redis.smembers('active')); // => info
        await reindex(await redis.smembers('touched')); // => warning
        await redis.del('active', 'touched');
      });
    `,
    ));

  it('by who reads it', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/likes', (req) => redis.sadd('likes', req.body.songId));
      app.get('/admin/likes', () => redis.smembers('likes')); // => info
      app.get('/likes', () => work().catch(() => redis.smembers('likes'))); // => info
      cron.schedule('0 3 * * *', () => redis.smembers('likes')); // => warning
    `,
    ));

  it('by what takes members out, unless the reply is wasted', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/', (req) => {
        redis.sadd('stale', req.body.pageId);
        redis.zadd('online', Date.now(), req.user.id);
        redis.rpush('long', req.body); redis.ltrim('long', -20_000, -1);
        redis.rpush('short', req.body); redis.ltrim('short', -200, -1);
      });
      setInterval(async () => {
        for (const id of await redis.smembers('stale')) await redis.srem('stale', id); // => info
        await redis.zremrangebyscore('online', 0, Date.now() - 60_000);
      }, 1000);
      app.get('/', async () => {
        show(await redis.zrange('online', 0, -1)); // => info
        show((await redis.zrange('online', 0, -1)).slice(0, 20)); // => warning
        redis.lrange('long', 0, -1); // => warning
        redis.lrange('short', 0, -1);
      });
    `,
    ));
});

it('a DEL behind a check of the type, or a RENAME onto a small key, is no warning', () =>
  expectFindings(
    'blocking-delete',
    `${IO}
    export const add = (userId) => redis.sadd('members', userId);
    export async function mend() {
      if ((await redis.type('members')) === 'list') await redis.del('members'); // => info
    }
    export const swap = () => redis.rename('fresh', 'members'); // => warning
    export const publish = () => redis.rename('draft', 'banner');
  `,
  ));

describe('growth', () => {
  it('is a warning once for a key, on its busiest add', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      export const backfill = (userId) => redis.sadd('seen', userId); // => info
      app.get('/', (req) => redis.sadd('seen', req.user.id)); // => warning
    `,
    ));

  it('is not stopped by an expiry that each write renews, or by a rebuild', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      app.use((req) => {
        redis.multi().rpush('trail', req.url).expire('trail', 3600).exec(); // => warning
        redis.multi().rpush('first', req.url).expire('first', 3600, 'NX').exec();
        redis.sadd('buyers', req.user.id); // => warning
      });
      app.post('/admin/rebuild', () => redis.multi().del('buyers').sadd('buyers', 'x').exec());
    `,
    ));

  it('is no warning for the index of records that are kept', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      app.post('/', async ({ body: { orderId } }) => {
        await redis.hset('order:' + orderId, { paid: 0 });
        await redis.sadd('orders', orderId); // => info
      });
    `,
    ));

  it('says less where a call on an unknown key may trim it', async () => {
    const { engine } = writeFixture(`${IO}
      app.post('/', (req) => redis.sadd('todo', req.body.taskId));
      new Worker('drain', (job) => redis.spop(lookUp(job)));
    `);
    const [finding] = (await engine.analyse())
      .findings()
      .filter(({ rule }) => rule === 'unbounded-growth');
    expect(finding.severity).toBe('info');
    expect(finding.message).not.toContain('Nothing');
  });
});

it('what nothing calls is library code in a small workspace, and dead in an application', async () => {
  const routes = [...'abcdefgh'].map((page) => `app.get('/${page}', () => redis.get('${page}'));`);
  const unused = (severity) =>
    `${IO}\nexport const all = () => redis.keys('x:*'); // => ${severity}\n`;
  await expectFindings('keyspace-walk', unused('warning'));
  await expectFindings('keyspace-walk', unused('info') + routes.join('\n'));
});

describe('a measurement by pattern raises', () => {
  const rates = { callsPerSecond: 900, cpu: 0.2, bytesPerSecond: 1e6 };
  const traffic = (total) => ({
    ...{ method: 'MONITOR', node: 'a:1', measuredAt: 0, seconds: 5, total, covered: 1 },
    flows: [
      { ...total, command: 'SMEMBERS', pattern: 'tags:*', share: 0.6 },
      { ...total, command: 'SMEMBERS', pattern: 'notes:*', share: 0.02 },
    ],
  });
  const reads = (severity) => `${IO}
    export const tags = (id) => redis.smembers('tags:' + id); // => ${severity}
    export const notes = (id) => redis.smembers('notes:' + id); // => info
  `;

  it('the read that makes the load', () =>
    expectFindings('unbounded-read', reads('warning'), { keys: [], traffic: traffic(rates) }));

  it('nothing on an idle node', () =>
    expectFindings('unbounded-read', reads('info'), {
      keys: [],
      traffic: traffic({ callsPerSecond: 1, cpu: 0, bytesPerSecond: 9 }),
    }));

  it('the add that holds the memory, beyond the margin', () => {
    const held = (pattern, margin) => ({
      pattern,
      origin: 'code',
      keys: 9,
      bytes: 1e9,
      share: 0.3,
      margin,
    });
    const patterns = [held('tags:*', 0.05), held('notes:*', 0.25)];
    return expectFindings(
      'unbounded-growth',
      `${IO}
      app.post('/admin/a', (req) => redis.sadd('tags:' + req.id, req.body.id)); // => warning
      app.post('/admin/b', (req) => redis.sadd('notes:' + req.id, req.body.id)); // => info
    `,
      {
        keys: [],
        memory: { measuredAt: 0, sampled: 500, total: 9000, bytes: 3e9, unexplained: 0, patterns },
      },
    );
  });
});

it('in a program whose entry points are found, a call with none needs plainly many members', () =>
  expectFindings(
    'unbounded-read',
    `${IO}
    ${"app.get('/a', (req) => redis.get('a:' + req.id));\n".repeat(8)}
    bus.on('visit', (userId, colour) => {
      redis.sadd('visitors', userId);
      redis.sadd('colours', colour);
      redis.smembers('visitors'); // => warning
      redis.smembers('colours'); // => info
    });
  `,
  ));

it('a script that reads all and stops at a limit is a warning, and one that goes in batches is not', () =>
  expectFindings(
    'unbounded-read',
    `${IO}
    export const some = (key, most) => redis.eval(\`
      local ids = redis.call('LRANGE', KEYS[1], 0, -1) // => warning
      local done = 0
      for _, id in ipairs(ids) do
        if done >= tonumber(ARGV[1]) then break end
        done = done + redis.call('DEL', id)
      end\`, 1, key, most);
    export const all = (key) => redis.eval(\`
      local ids = redis.call('LRANGE', KEYS[1], 0, -1) // => info
      for at = 1, #ids, 500 do redis.call('DEL', unpack(ids, at, at + 499)) end\`, 1, key);
  `,
  ));

it.each([
  ['{ "files": ["dist"] }', 'warning'],
  ['{ "files": ["dist"], "private": true }', 'info'],
])('a function that nothing calls, in a package like %s', (manifest, severity) =>
  expectFindings(
    'keyspace-walk',
    `//// package.json
    ${manifest}
    //// index.ts
    ${IO}
    export const load = (id) => [${"redis.get('a:' + id),".repeat(25)}];
    export const list = () => redis.keys('a:*'); // => ${severity}
  `,
  ),
);

it('a hash with a field for each user is a warning in an application before anything calls it', () =>
  expectFindings(
    'unbounded-read',
    `${IO}
    ${"app.get('/a', (req) => redis.get('a:' + req.id));\n".repeat(8)}
    export const score = (userId) => redis.hincrby('scores', userId, 1);
    export const scores = () => redis.hgetall('scores'); // => warning
  `,
  ));

describe('growth is not reported', () => {
  it('where a script with a varying number of keys sweeps the index', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      function drop(key, index) {
        const keys = index ? [key, index] : [key];
        return redis.eval("redis.call('SREM', KEYS[2], KEYS[1])", keys.length, ...keys);
      }
      app.post('/notes', (req) => {
        redis.set('note:' + req.body.noteId, req.body.text, 'EX', 60);
        redis.sadd('notes', 'note:' + req.body.noteId);
      });
      setInterval(() => drop(oldest(), 'notes'), 1000);
    `,
    ));

  it('where the names that callers choose are each drained', () =>
    expectFindings(
      'unbounded-growth',
      `${IO}
      const hand = (task, id) => redis.rpush('work:' + task, id);
      app.post('/a', (req) => [hand('print', req.body.id), hand('bind', req.body.id)]);
      redis.blpop('work:print', 'work:bind', 0);
    `,
    ));
});

it('in a whole program, a member for each user and a list with no reader are no warning', () =>
  expectFindings(
    'unbounded-growth',
    `${IO}${"app.get('/a', () => redis.get('a'));".repeat(8)}
    app.post('/b', (req) => redis.sadd('tried-beta', req.body.userId)); // => info
    app.post('/c', (req) => redis.rpush('to-print', req.body.text)); // => info
    app.post('/d', (req) => redis.sadd('paid', req.body.orderId)); // => warning
  `,
  ));

describe('a whole read is no warning', () => {
  it("of one entity's cached rows, unless they are a history that only grows", () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.get('/seen', async ({ userId }) => {
        const known = await redis.smembers('seen:' + userId); // => warning
        const rows = await prisma.view.findMany({ where: { userId } });
        await redis.sadd('seen:' + userId, rows.map((row) => row.id));
        await redis.expire('seen:' + userId, 600);
      });
      app.post('/seen', ({ userId, postId }) => redis.sadd('seen:' + userId, postId));
      app.get('/friends', async ({ userId }) => {
        const known = await redis.smembers('friends:' + userId); // => info
        const rows = await prisma.friend.findMany({ where: { userId } });
        await redis.sadd('friends:' + userId, rows.map((row) => row.id));
        await redis.expire('friends:' + userId, 600);
      });
    `,
    ));

  it('of a key that a schedule finds by a pattern and deletes', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/like', ({ postId, ip }) => redis.sadd('likes:' + postId, ip));
      app.post('/view', ({ postId, ip }) => redis.sadd('views:' + postId, ip));
      app.get('/likes', ({ postId }) => redis.smembers('likes:' + postId)); // => info
      app.get('/views', ({ postId }) => redis.smembers('views:' + postId)); // => warning
      //// nightly.ts
      ${IO}
      setInterval(async () => {
        for (const key of await redis.keys('likes:*')) await redis.del(key);
      }, 86_400_000);
    `,
    ));

  it("of a day's key that expires, or of those who are connected", () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      const today = () => new Date().toISOString().slice(0, 10);
      app.post('/search', async ({ text }) => {
        await redis.zincrby('searches:' + today(), 1, text);
        await redis.expire('searches:' + today(), 86_400);
      });
      app.get('/searches', () => redis.zrange('searches:' + today(), 0, -1)); // => info
      app.post('/join', ({ userId }) => redis.hset('online', userId, 1));
      app.post('/leave', ({ userId }) => redis.hdel('online', userId));
      app.get('/online', () => redis.hgetall('online')); // => info
    `,
    ));

  it('of a list that only a script filters and writes back', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.get('/waiting', () => redis.lrange('line', 0, -1)); // => info
      app.post('/thin', () => redis.eval(\`
        local all = redis.call('LRANGE', KEYS[1], 0, -1) -- // => info
        redis.call('DEL', KEYS[1])
        redis.call('RPUSH', KEYS[1], unpack(all, 2))\`, 1, 'line'));
    `,
    ));

  it('in a script that then deletes what it has read', () =>
    expectFindings(
      'unbounded-read',
      `${IO}
      app.post('/use', ({ tokenId }) => redis.hincrby('usage', tokenId, 1));
      app.get('/usage', () => redis.eval(\`
        local all = redis.call('HGETALL', KEYS[1]) -- // => info
        redis.call('DEL', KEYS[1])
        return all\`, 1, 'usage'));
    `,
    ));
});

it('in a whole program, a DEL that no entry point leads to is no warning', () =>
  expectFindings(
    'blocking-delete',
    `${IO}${"app.get('/a', () => redis.get('a'));".repeat(8)}
    app.post('/bet', (req) => redis.sadd('bettors', req.body.userId));
    app.post('/settle', () => redis.del('bettors')); // => warning
    export const restart = () => redis.del('bettors'); // => info
  `,
  ));
