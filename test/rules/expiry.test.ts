import { describe, expect, it } from 'vitest';
import { expectFindings, writeFixture } from '../support/fixture';

const HEAD = `
  import express from 'express';
  import Redis from 'ioredis';
  const redis = new Redis();
  const app = express();`;

const expiry = (code: string) => expectFindings('missing-expiry', HEAD + code);
const stampede = (code: string, measurements?) =>
  expectFindings('cache-stampede', HEAD + code, measurements);

describe('missing-expiry', () => {
  const cache = (name: string, part: string) => `app.get('/${name}', async (req) => {
    const key = '${name}:' + req.query.${part};
    const hit = await redis.get(key);
    if (hit) return hit;
    const row = await db.find(req);
    await redis.set(key, row);`;

  it('warns of a key for each record, and not of one for any other value', () =>
    expiry(`
      ${cache('book', 'bookId')} // => warning
      });
      ${cache('isbn', 'publisher')} // => info
      });
    `));

  it('says less where keys are deleted by names that a database holds', () =>
    expiry(`
      ${cache('book', 'bookId')} // => info
      });
      app.post('/books', async () => {
        const rows = await prisma.cached.findMany();
        await redis.del(rows.map((row) => row.name));
      });
    `));

  it('knows a cache by its miss, however that is written', () =>
    expiry(`
      export async function early(id) {
        try {
          const hit = await redis.get(\`a:\${id}\`);
          if (hit !== null) return JSON.parse(hit);
        } catch {}
        const row = await db.find(id);
        await redis.set(\`a:\${id}\`, JSON.stringify(row)); // => warning
        return row;
      }
      export async function reassigned(id) {
        let row = await redis.hgetall(\`b:\${id}\`);
        if (Object.keys(row).length === 0) {
          row = await db.find(id);
          await redis.hset(\`b:\${id}\`, 'name', row.name); // => warning
          await redis.hset(\`b:\${id}\`, 'age', row.age);
        }
        return row;
      }
      export function withCallbacks(id, done) {
        redis.get(\`c:\${id}\`, (error, hit) => {
          if (hit) return done(null, hit);
          db.load(id, (error, row) => redis.set(\`c:\${id}\`, row, () => done(null, row))); // => warning
        });
      }
      async function through(key, load) {
        const hit = await redis.get(key);
        if (hit) return hit;
        const fresh = await load();
        await redis.set(key, fresh);
        return fresh;
      }
      export const wrapped = (id) => through(\`d:\${id}\`, () => db.find(id)); // => warning
    `));

  it('follows a batch of misses to the method that stores them', () =>
    expiry(`
      const has = (id) => redis.exists(\`stats:\${id}\`);
      const store = (id, row) => redis.hset(\`stats:\${id}\`, row); // => warning
      export async function warm(ids) {
        const found = await Promise.all(ids.map((id) => has(id)));
        let missing = ids;
        if (!isForced) missing = ids.filter((_, index) => !found[index]);
        if (missing.length === 0) return;
        for (const row of await db.query(missing)) await store(row.id, row);
      }
      export async function names(ids) {
        const found = await redis.mget(ids.map((id) => \`name:\${id}\`));
        const missing = [];
        ids.forEach((id, index) => {
          if (found[index] === null) missing.push(id);
        });
        if (missing.length > 0)
          for (const row of await db.query(missing)) redis.set(\`name:\${row.id}\`, row.name); // => warning
      }
    `));

  it('leaves records alone', () =>
    expiry(`
      export async function customerOf(userId) {
        const known = await redis.get(\`customer:\${userId}\`);
        if (known) return known;
        const user = await db.find(userId);
        const customer = await billing.createCustomer(user);
        await redis.set(\`customer:\${userId}\`, customer.id);
        return customer.id;
      }
      export async function claim(name, userId) {
        const taken = await redis.get(\`name:\${name}\`);
        if (taken) throw new Error('taken');
        await redis.set(\`name:\${name}\`, await db.find(userId));
      }
      export async function touch(id) {
        const old = await redis.get(\`doc:\${id}\`);
        if (!old) return null;
        await redis.set(\`doc:\${id}\`, await merge(old));
      }
      export const like = (postId) => redis.incr(\`likes:\${postId}\`);
      export const unlike = (postId) => redis.decr(\`likes:\${postId}\`);
    `));

  it('is quiet where keys end, and says less where they may', () => {
    const cache = (name: string, write: string, mark = '') => `
      export async function ${name}(id, options) {
        const hit = await redis.get(\`${name}:\${id}\`);
        if (hit) return hit;
        await redis.set(\`${name}:\${id}\`, await db.find(id)${write});${mark}
      }`;
    return expiry(`
      ${cache('expiring', ", 'EX', 60")}
      ${cache('deleted', '')}
      export const forget = (id) => redis.del(\`deleted:\${id}\`);
      ${cache('busted', '', ' // => info')}
      export const invalidate = (id) => redis.del(\`busted:\${id}\`);
      ${cache('unseen', ', ...options', ' // => info')}
      ${cache('swept', '', ' // => info')}
      export const sweep = async () => redis.del(await redis.keys('swept:*'));
    `);
  });

  it('warns of a cache that requests fill, and that only a change empties', () =>
    expiry(`
      export const invalidate = (postId) => redis.del(\`post:\${postId}\`);
      app.put('/posts/:id', (req) => invalidate(req.params.id));
      app.get('/posts/:id', async ({ params: { postId } }) => {
        const hit = await redis.get(\`post:\${postId}\`);
        if (hit) return hit;
        await redis.set(\`post:\${postId}\`, await db.find(postId)); // => warning
      });
    `));

  it('warns of counters by period or by visitor, and notes the others', () =>
    expiry(`
      app.use((req) => {
        const day = new Date().toISOString().slice(0, 10);
        redis.incr(\`calls:\${req.user.id}:\${day}\`); // => warning
        redis.incr(\`seen:\${req.ip}\`); // => warning
        redis.incr(\`views:\${req.params.postId}\`); // => info
        redis.incr(\`total:\${day}\`);
      });
    `));

  it('says less of what staff cache, and of keys with few names', () =>
    expiry(`
      app.get('/admin/users/:id', requireAdmin, async (req, res) => {
        const hit = await redis.get(\`audit:\${req.params.id}\`);
        if (hit) return res.send(hit);
        await redis.set(\`audit:\${req.params.id}\`, await db.find(req.params.id)); // => info
      });
      export async function menu(locale) {
        const hit = await redis.get(\`menu:\${locale}\`);
        if (hit) return hit;
        await redis.set(\`menu:\${locale}\`, await db.find(locale)); // => info
      }
    `));

  it("reads a TTL from a cache library's call or options", () =>
    expiry(`
      import { createKeyv } from '@keyv/redis';
      import { createCache } from 'cache-manager';
      const lasting = createCache({ stores: [createKeyv(url)] });
      const timed = createCache({ stores: [createKeyv(url)], ttl: 60_000 });
      app.get('/:id', async ({ params: { id } }) => {
        await lasting.set(\`a:\${id}\`, 1); // => warning
        await lasting.wrap(\`b:\${id}\`, load); // => warning
        await lasting.set(\`c:\${id}\`, 1, 5000);
        await timed.set(\`d:\${id}\`, 1);
      });
    `));

  it('notes a TTL that is lost', () =>
    expiry(`
      export const begin = (id) => redis.set(\`job:\${id}\`, '0', 'EX', 60);
      export const finish = (id) => redis.set(\`job:\${id}\`, '100'); // => info
      export const step = (id) => redis.incr(\`job:\${id}\`); // => info
      export const keep = (id) => redis.set(\`job:\${id}\`, '50', 'KEEPTTL');
      export async function count(ip) {
        if ((await redis.incr(\`hits:\${ip}\`)) === 1) await redis.expire(\`hits:\${ip}\`, 60);
      }
      export const atOnce = (ip) => redis.multi().set(\`n:\${ip}\`, 0, 'EX', 9, 'NX').incr(\`n:\${ip}\`).exec();
    `));

  it('leads with the witness', async () => {
    const { engine } = writeFixture(`${HEAD}
      app.get('/feed', async (req, res) => {
        const hit = await redis.get(\`feed:\${req.userId}\`);
        if (hit) return res.send(hit);
        const response = await feeds.fetchFor(req.userId);
        await redis.set(\`feed:\${req.userId}\`, await response.text());
      });`);
    expect((await engine.analyse()).findings().map(({ message }) => message)).toEqual([
      'On GET /feed, SET caches `feeds.fetchFor()` in `feed:*` with no TTL. Nothing deletes it, so a key per `userId` stays for good.',
    ]);
  });
});

describe('cache-stampede', () => {
  const cached = (key: string, { mark = '', lock = '', ttl = ", 'EX', 60" } = {}) => `
    app.get('/', async (req, res) => {
      const hit = await redis.get(${key});${mark && ` // => ${mark}`}
      if (hit) return res.send(hit);
      ${lock}
      await redis.set(${key}, await rank()${ttl});
    });`;

  it('notes a shared key that expires', () =>
    stampede(
      cached("'top'", { mark: 'info' }) +
        cached('`top:${req.userId}`') +
        cached("'all'", { ttl: '' }),
    ));

  it('is not silenced by one flight for each process', () =>
    stampede(`
      let flight;
      export const menu = () =>
        (flight ??= (async () => {
          const hit = await redis.get('menu'); // => info
          if (hit) return hit;
          const fresh = await rank();
          await redis.setex('menu', 60, fresh);
          return fresh;
        })());
    `));

  it('warns once the key is measured hot', () =>
    stampede(cached("'top'", { mark: 'warning' }), {
      keys: [{ key: 'top', trafficShare: 0.4, measuredAt: Date.now() }],
    }));

  it('is quiet behind a lock, or with a refresh in the background', () =>
    stampede(`
      ${cached("'a'", { lock: "if (!(await redis.set('busy', 1, 'PX', 900, 'NX'))) return;" })}
      ${cached("'b'", { lock: "await redlock.acquire(['b'], 900);" })}
      ${cached("'c'")}
      setInterval(async () => redis.set('c', await rank(), 'EX', 60), 30_000);
    `));

  it("is reported at a wrapper's callers", () =>
    stampede(`
      async function through(key, load) {
        const hit = await redis.get(key);
        if (hit) return hit;
        const fresh = await load();
        await redis.setex(key, 60, fresh);
        return fresh;
      }
      export const top = () => through('top', rank); // => info
      export const own = (userId) => through(\`top:\${userId}\`, rank);
    `));

  it('takes a key for shared when its function is given nothing', () =>
    stampede(`
      const cache = new Proxy({} as Cache, { get: (_, name) => instance()[name] });
      class Cache {
        read = (key: string) => redis.get(key);
        write = (key: string, value: string) => redis.setex(key, 60, value);
      }
      export async function licence() {
        const key = \`licence:\${digest(secrets.licence)}\`;
        const hit = await cache.read(key); // => info
        if (hit) return hit;
        await cache.write(key, await ask());
      }
    `));
});
