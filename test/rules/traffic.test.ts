import { expect, it } from 'vitest';
import { Engine } from '../../server/src/engine/engine';
import { expectFindings, writeFixture } from '../support/fixture';
import { tempFolder, writeFiles } from '../support/folders';

const IO = `import Redis from 'ioredis'; export const redis = new Redis();`;
const WHOLE_PROGRAM = IO + "app.get('/a', () => redis.get('a'));".repeat(8);

it('hot-read warns on every request or many routes, and informs on one', () =>
  expectFindings(
    'hot-read',
    `${IO}
    const flags = () => redis.get('flags'); // => warning
    const menu = () => redis.get('menu'); // => warning
    const team = () => redis.get('team'); // => info
    const notes = () => redis.get('notes');
    app.get('/flags', () => flags());
    app.use(() => flags());
    app.get('/team', () => team());
    ${[...'abcdefgh'].map((page) => `app.get('/${page}', () => menu());`).join('\n')}
    ${[...'abcdefgh'].map((page) => `app.get('/admin/${page}', () => [notes(), team()]);`).join('\n')}
  `,
  ));

it('a key is judged by the callers that pass it, and by no others', async () => {
  const { engine } = writeFixture(`${IO}
    const count = (name) => redis.incr(\`hits:\${name}:total\`);
    app.use(() => count('pages'));
    setInterval(() => count('backups'), 86_400_000);
    const counter = (key) => ({ add: (id) => redis.sadd(key, id), all: () => redis.smembers(key) });
    const fans = counter('fans'), critics = counter('critics');
    app.post('/fans', (req) => fans.add(req.user.id));
    app.post('/admin/critics', (req) => critics.add(req.body.id));
    app.get('/critics', () => critics.all());
  `);
  const warnings = (await engine.analyse()).findings().filter((one) => one.severity === 'warning');
  expect(warnings.map(({ at, rule, key }) => `${at.line} ${rule} ${key}`)).toEqual([
    '3 hot-counter hits:pages:total',
    '5 unbounded-growth fans',
  ]);
});

it('KEYS names the pattern of the caller that it cites', async () => {
  const { engine } = writeFixture(`${IO}
    class Cache { constructor(private space) {} clear() { return redis.keys(this.space + ':*'); } }
    const hints = new Cache('hints'), trials = new Cache('trials');
    app.post('/trials', () => trials.clear());
  `);
  const [{ message }] = (await engine.analyse()).findings();
  expect(message).toMatch(/^On POST \/trials, .* `trials:\*`/);
});

it('of a key’s spellings, a message names the plainest', async () => {
  const { engine } = writeFixture(`${IO}
    const prefix = isDemo ? 'shop-demo' : 'shop';
    app.use(() => redis.get(prefix + ':flags'));
  `);
  expect((await engine.analyse()).findings()[0].key).toBe('shop:flags');
});

it('a last resort does not make a key shared', () =>
  expectFindings(
    'hot-counter',
    `${IO}
    function addressOf(req) { if (req.ip) return req.ip; return 'nobody'; }
    app.use((req) => {
      redis.incr('a:' + (req.headers.from ?? req.ip ?? 'anonymous'));
      redis.incr('b:' + addressOf(req));
      redis.incr((process.env.PREFIX ?? 'shop') + ':hits'); // => warning
    });
  `,
  ));

it('hot-read is quiet behind a cache, at start-up and in background work', () =>
  expectFindings(
    'hot-read',
    `${IO}
    redis.mset('a', 1, 'b', 1, 'c', 1, 'd', 1, 'e', 1, 'f', 1, 'g', 1, 'h', 1);
    let loading;
    const a = () => (loading ??= redis.get('a'));
    const b = memoize(() => redis.get('b'), { maxAge: 1000 });
    const fetchC = () => redis.get('c');
    class Holder { async c() { if (Date.now() > this.until) { this.value = await fetchC(); this.until = Date.now() + 99; } return this.value; } }
    const holder = new Holder();
    app.get('/', async (req, res) => {
      await a(); await b(); await holder.c();
      await redis.get('d'); // => info
      if (req.query.rare) await redis.get('e'); // => info
      await redis.get('written-elsewhere'); // => info
    });
    app.get('/status', () => redis.get('f'));
    cron.schedule('* * * * *', () => redis.get('g'));
    export const unreached = () => redis.get('h'); // => info
  `,
  ));

it('hot-read is quiet on a key that a whole word names as a lock', () =>
  expectFindings(
    'hot-read',
    `${IO}
  app.get('/', async (req, res) => {
    await redis.get('importLock');
    await redis.get('jobs:MUTEX');
    await redis.get('jobs:semaphore');
    await redis.get('parcel:lockers');                             // => info
    await redis.get('leader-board');                               // => info
  });
`,
  ));

it('hot-read takes a share of traffic for a warning, and the LFU counter for less', () =>
  expectFindings(
    'hot-read',
    `${IO}
    export const a = (id) => redis.get('a:' + id); // => warning
    export const b = (id) => redis.get('b:' + id); // => info
    export const c = (id) => redis.get('c:' + id);
  `,
    {
      keys: [
        { key: 'a:1', trafficShare: 0.4, measuredAt: 0 },
        { key: 'b:1', freq: 255, measuredAt: 0 },
        { key: 'c:1', freq: 9, measuredAt: 0 },
      ],
    },
  ));

it('hot-counter flags shared counters, also by time bucket', () =>
  expectFindings(
    'hot-counter',
    `${IO}
    const today = () => new Date().toISOString().slice(0, 10);
    app.use(async (req, res, next) => {
      redis.incr('hits:' + today()); // => warning
      redis.incr(\`rate:\${req.ip}:\${today()}\`);
      redis.lpush('jobs', req.url);
      req.id = await redis.incr('order:next-id');
    });
    app.use((req) => redis.pfadd(\`seen:\${Math.floor(Date.now() / 60000)}\`, req.ip)); // => warning
    app.use(() => redis.multi().decr('stock').exec()); // => warning
    redis.brpop('jobs', 0);
  `,
  ));

it('keyspace-walk flags KEYS where it is written, and scans that are repeated', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    const find = (pattern) => redis.keys(pattern); // => warning
    export const named = () => find('a:*');
    const send = (command, ...args) => redis.call(command, ...args);
    export const sent = () => send('KEYS', 'c:*'); // => warning
    app.get('/admin/keys', () => redis.keys('d:*')); // => info
    export const store = { keys: (pattern) => redis.keys(pattern) }; // => info
    app.get('/list', async (req, res) => {
      for await (const page of redis.scanStream({ match: 'b:*' })) res.write(page); // => warning
      res.json(await redis.scan(req.query.cursor));
    });
    async function count() {
      let cursor = '0';
      do { [cursor] = await redis.scan(cursor); } while (cursor !== '0'); // => warning
    }
    setInterval(count, 1000);
    setInterval(() => redis.scanStream(), 3_600_000);
    export async function paced() {
      let cursor = '0';
      do { [cursor] = await redis.scan(cursor); await sleep(9); } while (cursor !== '0');
    }
    redis.scan(0, 'COUNT', 1_000_000); // => warning
  `,
  ));

it('a whole SCAN in a script blocks as KEYS does, and one on an edit is no warning', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    const ALL = "local c = '0' repeat c = redis.call('SCAN', c)[1] until c == '0'"; // => warning
    app.put('/a', () => redis.eval(ALL, 0));
    app.put('/b', () => redis.scanStream()); // => info
  `,
  ));

it('intrusive-command spares test environments', () =>
  expectFindings(
    'intrusive-command',
    `
    import { createClient } from 'redis';
    const redis = createClient();
    redis.flushAll(); // => warning
    redis.flushDb('ASYNC');
    redis.flushDb(RedisFlushModes.ASYNC);
    redis.memoryUsage('a', { SAMPLES: 0 }); // => warning
    redis.configSet('maxmemory-policy', 'allkeys-lfu'); // => warning
    redis.configSet('notify-keyspace-events', 'Ex');
    if (process.env.NODE_ENV === 'test') redis.flushDb();
    export function wipe() { if (!isTest) throw new Error('no'); return redis.flushDb(); }
  `,
  ));

it('a health route is one that is about the service', () =>
  expectFindings(
    'hot-read',
    `${IO}
    redis.set('a', 1);
    app.route({ url: '/health', handler: () => redis.get('a') });
    app.get('/api/status', () => redis.get('a'));
    app.addHook('onReady', () => redis.get('a'));
    app.get('/orders/:id/status', () => redis.get('a')); // => info
  `,
  ));

it('a function that sets a timer for itself polls', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    async function poll() {
      for await (const page of redis.scanStream()) use(page); // => warning
      setTimeout(poll, 500);
    }
  `,
  ));

it.each(['shop', 'api/admin', 'app/import-service', 'setup'])(
  'findings do not depend on a checkout in %s',
  async (folder) => {
    const root = writeFiles(`${tempFolder()}/${folder}`, {
      'main.ts': `${IO} redis.set('flags', '{}');
      app.use(() => redis.get('flags'));
      export const visit = (userId) => redis.rpush('visitors', userId);
      export const all = () => redis.lrange('visitors', 0, -1);`,
    });
    const findings = (await new Engine({ roots: [root], cache: false }).analyse()).findings();
    expect(
      findings.filter(({ severity }) => severity === 'warning').map(({ rule }) => rule),
    ).toEqual(['hot-read', 'unbounded-growth', 'unbounded-read']);
  },
);

it('KEYS is no warning in a slow schedule, or behind a local cache', () =>
  expectFindings(
    'keyspace-walk',
    `import Redis from 'ioredis'; const redis = new Redis();
    setInterval(() => redis.keys('a:*'), 600_000); // => warning
    setInterval(() => redis.keys('b:*'), 3_600_000); // => info
    const once = memoize(() => redis.keys('c:*')); // => info
    app.get('/c', () => once());
  `,
  ));

it('a flush at start-up or under a condition is no warning', () =>
  expectFindings(
    'intrusive-command',
    `import Redis from 'ioredis'; const redis = new Redis();
    redis.flushdb(); // => info
    app.get('/a', (req) => req.query.fresh && redis.flushdb()); // => info
    app.get('/b', () => redis.flushall()); // => warning
  `,
  ));

it('KEYS is reported where it is chosen, and not again in each adapter', () =>
  expectFindings(
    'keyspace-walk',
    `//// wrapped.ts
    import Redis from 'ioredis';
    export const adapter = { keys: (pattern) => new Redis().keys(pattern) };
    //// app.ts
    import Redis from 'ioredis';
    import { adapter } from './wrapped';
    const redis = process.env.DIRECT ? new Redis() : adapter;
    app.get('/rooms', () =>
      redis.keys('room:*')); // => warning
  `,
  ));

it('in a whole program, KEYS with no entry point is no warning', () =>
  expectFindings(
    'keyspace-walk',
    `${WHOLE_PROGRAM}
    bus.on('left', (userId) => redis.keys('cart:' + userId + ':*')); // => info
  `,
  ));

it('a package that is started is a whole program, and one that is published is not', () =>
  expectFindings(
    'keyspace-walk',
    `//// shop/package.json
    { "scripts": { "start": "node main.js" } }
    //// shop/main.js
    ${IO}
    export const carts = () => redis.keys('cart:*'); // => info
    //// kit/package.json
    { "files": ["main.js"] }
    //// kit/main.js
    ${IO}
    export const tags = () => redis.keys('tag:*'); // => warning
    export const destroyAll = () => redis.keys('kit:*'); // => info
  `,
  ));

it('a walk that only endings lead to is no warning', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    const drafts = (id) => redis.keys('draft:' + id + ':*'); // => info
    const pages = (id) => redis.keys('page:' + id + ':*'); // => warning
    app.delete('/books/:id', (req) => [drafts(req.params.id), pages(req.params.id)]);
    app.post('/books/:id/archive', (req) => drafts(req.params.id));
    app.post('/books/:id/pages', (req) => req.body.isLast && pages(req.params.id));
    function cancelLoan(req, res) { return drafts(req.body.id); }
    const unshelve = createRoute({ method: 'delete', path: '/shelves/{id}' });
    app.openapi(unshelve, (c) => drafts(c.req.param('id')));
  `,
  ));

it('in a whole program, a SCAN on a route warns if it is for one entity, for people, or on several routes', () =>
  expectFindings(
    'keyspace-walk',
    `${WHOLE_PROGRAM}
    app.get('/b', (req) => redis.scanStream({ match: 'loan:' + req.params.reader + ':*' })); // => warning
    app.get('/c', () => redis.scanStream({ match: 'user:*' })); // => warning
    app.get('/d', () => redis.scanStream({ match: 'printer:*' })); // => info
    const shelves = () => redis.scanStream({ match: 'shelf:*' }); // => warning
    ${[...'efgh'].map((page) => `app.get('/${page}', () => shelves());`).join('')}
  `,
  ));

it('the counters of one function are one warning, and a limiter is none', () =>
  expectFindings(
    'hot-counter',
    `${IO}
    app.use((req) => {
      redis.incr('hits'); // => warning
      redis.hincrby('paths', req.path, 1); // => info
    });
    app.use(async (req, res, next) => {
      if ((await redis.incr('budget')) > 400) res.sendStatus(429); // => info
    });
  `,
  ));

it('does not warn of a KEYS that uncalled methods only hand down under its own name', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    const driver = { keys: (pattern) => redis.keys(pattern) }; // => info
    export class Store {
      keys(pattern) { return driver.keys(pattern); }
    }
  `,
  ));

it('warns of a KEYS once, and not again where it is retried', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    app.get('/phones', async () => {
      try {
        return await redis.keys('phone:*'); // => warning
      } catch {
        return redis.keys('phone:*'); // => info
      }
    });
  `,
  ));

it('takes a post of settings, and a job named for cleaning, for occasional', () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    app.post('/site/settings', () => redis.keys('page:*')); // => info
    app.get('/site/settings', () => redis.keys('page:*')); // => warning
    @Processor('clean') class CleanStore { process() { return redis.keys('a:*'); } } // => info
    @Processor('send') class SendMail { process() { return redis.keys('a:*'); } } // => warning
  `,
  ));

it('takes a flag that asks for a flush for a branch, though it names Redis', () =>
  expectFindings(
    'intrusive-command',
    `${IO}
    app.post('/run', async ({ body }) => {
      if (body.clear_redis) await redis.flushall(); // => info
    });
  `,
  ));

it("judges a script's SCAN on an error path", () =>
  expectFindings(
    'keyspace-walk',
    `${IO}
    app.get('/page', () => render().catch(() => redis.eval(\`
      local cursor = '0'
      repeat
        cursor = redis.call('SCAN', cursor, 'MATCH', 'page:*')[1] -- // => warning
      until cursor == '0'\`, 0)));
  `,
  ));
