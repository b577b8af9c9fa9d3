// The sharded hash, while its fields are on the move.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { ShardedHash } from '../../server/runtime/sharded-hash';
import { bundle, type Deployments, start, startDeployments } from './support/deployments';
import { Project } from './support/project';
import { IOREDIS_CLUSTER, spell, TARGETS } from './support/targets';

const FIELDS = 4000;

/** It dies, with moves at every stage in flight, on the command whose number it is given. */
const MIGRATE = `
const app = module.exports;
let left = Number(process.argv[2]);
const client = new Proxy(app.redis, {
  get(redis, name) {
    if (typeof redis[name] !== 'function') return redis[name];
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return redis[name].bind(redis);
  },
});
app.open().then(() => (console.log('started'), app.playsHash.migrate(client, 'plays'))).then(app.close);
`;

let deployments: Deployments;

beforeAll(async () => void (deployments = await startDeployments()));
beforeEach(() => deployments.flush());
afterAll(() => deployments.stop());

it.each([IOREDIS_CLUSTER, TARGETS.find(({ name }) => name === 'node-redis 6 cluster')])(
  'loses nothing when the migration is killed halfway through a rolling deploy ($name)',
  async (target) => {
    const app = `import { redis } from './redis';
export const add = (id: string) => redis.hIncrBy('plays', id, 1);
export const all = () => redis.hGetAll('plays'); // here
`;
    const admin =
      "import { redis } from './redis';\nexport const drop = (id: string) => redis.hDel('plays', id);\nexport const size = () => redis.hLen('plays');\n";
    const project = new Project(
      { 'app.ts': spell(app, target), 'admin.ts': spell(admin, target) },
      target,
    );
    await project.fix('shard-hash');
    const off = bundle(project);
    project.turnSwitchesOn();
    const on = bundle(project);
    project.write('migrate.cjs', on + MIGRATE);

    const { client, url } = deployments.cluster;
    const expected = new Map(Array.from({ length: FIELDS }, (_, id) => [`f${id}`, 5]));
    await client.hset('plays', expected);
    const apps = await Promise.all([off, on, on].map((script) => start(project, script, url)));

    const migrate = (commands) =>
      spawn(process.execPath, [project.path('migrate.cjs'), commands], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
    const first = migrate(FIELDS * 2 - 700);
    const killed = once(first, 'exit');
    await once(first.stdout, 'data');

    // Every process increments the same fields. Each deletes fields of its own, and sometimes writes them again.
    let writing = true;
    const writers = apps.map(async ({ add, drop }, own) => {
      for (let turn = 0; writing; turn++) {
        const [shared, mine] = [`f${(turn * 28) % FIELDS}`, `f${(turn * 44 + own + 1) % FIELDS}`];
        await Promise.all([add(shared), drop(mine)]);
        expected.set(shared, expected.get(shared) + 1).delete(mine);
        if (turn % 3 === 0)
          expected.set(mine, await add(mine).then((count) => (expect(count).toBe(1), count)));
      }
    });

    expect(await killed).toEqual([null, 'SIGKILL']);
    expect(await client.hlen('plays')).toBeGreaterThan(1);
    expect(await once(migrate(Infinity), 'exit')).toEqual([0, null]);
    writing = false;
    await Promise.all(writers);

    const stored = Object.fromEntries(
      [...expected].map(([field, count]) => [field, String(count)]),
    );
    for (const { all } of apps) expect(await all()).toEqual(stored);
    expect(await client.hkeys('plays')).toEqual(['__sharded__']);
    expect(await apps[0].size()).toBe(expected.size);
    for (const primary of deployments.cluster.primaries)
      expect(await primary.client.dbsize()).toBeGreaterThan(12);

    await apps[1].playsHash.merge(apps[1].redis, 'plays');
    expect(await client.hgetall('plays')).toEqual(stored);
    await Promise.all(apps.map(({ close }) => close()));
  },
);

it('neither loses an update nor revives a deleted field, in whatever order the steps reach the server', async () => {
  const { client } = deployments.server;
  const property = fc.asyncProperty(fc.scheduler(), fc.boolean(), async (scheduler, deletes) => {
    await client.multi().flushall().hset('plays', 'f', 10).exec();
    // The commands are real; only the moment at which each is sent is chosen.
    const delayed = () => ({
      eval: (...args) => scheduler.schedule(Promise.resolve()).then(() => client.eval(...args)),
      hscan: (...args) => client.hscan(...args),
    });
    const [on, off] = [new ShardedHash(1, true), new ShardedHash(1, false)];
    const steps = deletes
      ? [
          on.migrate(delayed(), 'plays'),
          on.get(delayed(), 'plays', 'f'),
          off.get(delayed(), 'plays', 'f'),
          on.remove(delayed(), 'plays', 'f'),
        ]
      : [
          on.migrate(delayed(), 'plays'),
          ...[on, on, off].map((hash) => hash.increment(delayed(), 'plays', 'f', 1)),
        ];
    let running = true;
    const done = Promise.all(steps).finally(() => (running = false));
    while (running) {
      if (scheduler.count() > 0) await scheduler.waitNext(1);
      await client.ping();
    }
    await done;
    expect(await on.getAll(client, 'plays')).toEqual(deletes ? {} : { f: '13' });
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

it('moves binary values unchanged', async () => {
  const { client } = deployments.server;
  const bytes = Buffer.from([0, 255, 128, 10]);
  await client.hset('plays', 'f', bytes, 'empty', '');
  const hash = new ShardedHash(48, true);
  await hash.migrate(client, 'plays');
  await hash.merge(client, 'plays');
  expect(await client.hgetallBuffer('plays')).toEqual({ f: bytes, empty: Buffer.alloc(0) });
});

it('comes with a router test that passes', async () => {
  const project = new Project({
    'app.js':
      "const Redis = require('ioredis');\nconst redis = new Redis();\nexports.add = (id) => redis.hincrby('plays', id, 1); // here\n",
  });
  expect(await project.fix('shard-hash')).toEqual([
    'redis-sharded-hash.js',
    'redis-sharded-hash.test.js',
  ]);
  const test = spawn(process.execPath, ['--test', project.path('redis-sharded-hash.test.js')]);
  expect(await once(test, 'exit')).toEqual([0, null]);
});

it('sends one command for many fields while the switch is off', async () => {
  const { client } = deployments.server;
  const hash = new ShardedHash(48, false);
  const fields = Array.from({ length: 200 }, (_, id) => `f${id}`);
  await client.config('RESETSTAT');
  expect(await hash.set(client, 'plays', ...fields.flatMap((field) => [field, field]))).toBe(200);
  expect(await hash.getMany(client, 'plays', [...fields, 'none'])).toEqual([...fields, null]);
  expect(await hash.remove(client, 'plays', fields)).toBe(200);
  expect(await client.info('commandstats')).toContain('cmdstat_eval:calls=3,');
});

it('gives each package of a migration its own switch', async () => {
  const project = new Project({
    'app.ts': `import { redis } from './redis';\nexport async function count() {\n  await redis.incr('visits'); // here\n}\n`,
    'worker/package.json': '{}',
    'worker/report.ts':
      "import { redis } from '../redis';\nexport const total = () => redis.get('visits');\n",
  });
  expect(await project.fix('shard-counter')).toEqual([
    'redis-sharded-counter.ts',
    'worker/redis-sharded-counter.ts',
  ]);
  for (const file of ['app.ts', 'worker/report.ts'])
    expect(project.read(file)).toContain('const SHARD_VISITS = false;');
});

it.each([
  ['scan', 'hgetall', /HSCAN|earlier fix/],
  ['select-fields', 'hgetall', /earlier fix/],
])(
  'still sees a use that %s has rewritten, and will not shard around it',
  async (first, marker, reason) => {
    const project = new Project({
      'app.ts': `import { redis } from './redis';
export async function play(id: string) {
  await redis.hincrby('plays', id, 1);
}
export const top = async () => (await redis.hgetall('plays')).top;
`,
      'admin.ts':
        "import { redis } from './redis';\nexport const size = () => redis.hlen('plays'); // here\n",
    });
    await project.fix(first, marker);
    expect((await project.offer('shard-hash')).refusal).toMatch(reason);
  },
);
