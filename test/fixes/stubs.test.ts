// What a fix does about the stand-ins for a client that a project's tests have.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { fixAll } from '../../server/src/engine/fixing';
import { bundle, type Deployments, start, startDeployments } from './support/deployments';
import { Project } from './support/project';
import { IOREDIS, NODE_REDIS, spell, TARGETS } from './support/targets';
import { typeErrors } from './support/type-errors';

const RESET = `import { redis } from './redis';
export const add = (id: string) => redis.sadd('seen', id);
export const reset = () => redis.del('seen'); // here`;
const MOCK = "vi.mock('./redis', () => ({ redis: { del: vi.fn() } }));";

let deployments: Deployments;
const fixed: Project[] = [];

beforeAll(async () => void (deployments = await startDeployments()));
afterAll(() => deployments.stop());

it('refuses where a test of this code spies on the method', async () => {
  const test = "import { reset } from './app';\nvi.spyOn(redis, 'del');\nreset();";
  const project = new Project({ 'app.ts': RESET, 'app.test.ts': test });
  expect((await project.offer('unlink')).refusal).toMatch(/patches `del` at app\.test\.ts/);
});

it('is a trade-off, and stays out of fix-all, where a mock that may be reached lacks the method', async () => {
  const project = new Project({
    'app.ts': RESET,
    'web.ts': "export * from './app';",
    'web.test.ts': `import './web';\n${MOCK}`,
  });
  expect(await project.offer('unlink')).toMatchObject({
    grade: 'trade-off',
    title: expect.stringContaining('web.test.ts'),
  });
  expect(fixAll(await project.engine.analyse(), [project.path('app.ts')]).changed).toEqual([]);
});

it('stays safe where no test with a mock imports the code', async () => {
  const project = new Project({ 'app.ts': RESET, 'other.test.ts': MOCK });
  expect((await project.offer('unlink')).grade).toBe('safe');
});

it.each([
  ...TARGETS.filter(({ cluster }) => !cluster).flatMap((target) => [
    ['scan', 'keys', '[name]', target.name, target],
    ['scan', 'sMembers', '[name]', target.name, target],
  ]),
  ['scan', 'hGetAll', '({ name })', IOREDIS.name, IOREDIS],
  ['unlink', 'del', 'name.length', IOREDIS.name, IOREDIS],
])(
  "%s keeps the module's own test passing, with its stub of %s (%s, %s)",
  async (id, name, reply, _, target) => {
    const call = spell(`redis.${name}(`, target);
    const method = call.slice('redis.'.length, -1);
    const project = new Project(
      {
        'store.ts': `import { redis as real } from './redis';
export const use = (redis: typeof real = real) => ${call}'a:b'); // here\n`,
        'store.spec.ts': `import { use } from './store';
export async function run() {
  const asked: string[] = [];
  const redis: { ${method}: (name: string) => Promise<unknown> } = {
    ${method}: async (name) => (asked.push(name), ${reply}),
  };
  return [await use(redis as never), asked];
}\n`,
      },
      target,
    );
    const answer = async () => {
      const app = await start(project, bundle(project), deployments.urlFor(target));
      return app.run().finally(app.close);
    };
    const before = await answer();
    expect((await project.offer(id)).title).toMatch(/the stub at store\.spec\.ts:\d gets/);
    await project.fix(id);
    fixed.push(project);
    expect(await answer()).toEqual(before);
  },
);

it.each([IOREDIS, NODE_REDIS])('gives a stub the iterator of $name', async (target) => {
  const project = new Project(
    {
      'store.ts': `import { redis as real } from './redis';
export async function clear(redis: typeof real = real) {
  const keys = await redis.keys('a:*'); // here
  if (keys.length > 0) await redis.del(keys);
}\n`,
      'store.spec.ts': `import { clear } from './store';
export async function run() {
  const deleted: unknown[] = [];
  const redis = {
    keys: async (pattern: string) => [pattern],
    del: async (keys: string[]) => deleted.push(keys),
  };
  await clear(redis as never);
  return deleted;
}\n`,
    },
    target,
  );
  expect(await project.fix('scan')).toEqual([]);
  fixed.push(project);
  const app = await start(project, bundle(project), deployments.urlFor(target));
  expect(await app.run().finally(app.close)).toEqual([['a:*']]);
});

it('adds a command that now follows a write to the stubs of that write', async () => {
  const project = new Project({
    'log.ts':
      "import { redis } from './redis';\nexport const add = (id: string) => redis.lpush('log', id); // here",
    'log.test.ts': "import './log';\nvi.mock('./redis', () => ({ redis: { lpush: vi.fn() } }));",
  });
  await project.fix('bound-growth');
  expect(project.read('log.test.ts')).toContain('{ lpush: vi.fn(), ltrim: vi.fn() }');
});

it('adds a spy to a stub whose type takes only spies, and leaves a comment in its place', async () => {
  const project = new Project({
    'all.ts': "import { redis } from './redis';\nexport const all = () => redis.keys('*'); // here",
    'all.test.ts': `import './all';
const stub = {
  keys: jest.fn(), // none at first
};
const redis: { [name: string]: jest.Mock } = stub;\n`,
  });
  await project.fix('scan');
  expect(project.read('all.test.ts')).toContain(`  keys: jest.fn(), // none at first
  scan: jest.fn(async function (this: Record<string, jest.Mock>, _cursor: string, _match: string, pattern: string) {
    return ['0', await this.keys(pattern)];
  }),
};`);
});

it("leaves alone a test's data that has a method's name", async () => {
  const test = "import './all';\nvi.mock('./redis');\nexpect(found).toEqual({ keys: ['a'] });";
  const project = new Project({
    'all.ts': "import { redis } from './redis';\nexport const all = () => redis.keys('*'); // here",
    'all.test.ts': test,
  });
  await project.fix('scan');
  expect(project.read('all.test.ts')).toBe(test);
});

it('has a test that pins the arguments of a SET expect its TTL', async () => {
  const pin = (key: string) => `expect(redis.set).toHaveBeenCalledWith('${key}', 'x'`;
  const project = new Project({
    'page.store.ts':
      "import { redis } from './redis';\nexport const keep = (id: string) => redis.set(`cache:${id}`, 'x'); // here",
    'page-store.test.ts': `import './page.store';\n${pin('cache:1')});\n${pin('other')});`,
  });
  await project.fix('add-expiry');
  expect(project.read('page-store.test.ts')).toContain(
    `${pin('cache:1')}, 'EX', expect.any(Number));\n${pin('other')});`,
  );
});

it('empties a new cache before each test of the code', async () => {
  const project = new Project({
    'flags.ts':
      "import { redis } from './redis';\nexport const flags = () => redis.get('flags'); // here",
    'tsconfig.json': '{ "include": [".", "test"] }',
    'test/flags.test.ts':
      "import { flags } from '../flags';\n\nbeforeEach(() => vi.resetAllMocks());\nit('reads', flags);\n",
  });
  expect(await project.fix('local-cache')).toEqual(['redis-local-cache.ts']);
  expect(project.read('test/flags.test.ts')).toContain('beforeEach(evictAll);\n\nbeforeEach(() =>');
});

it('leaves no type error in those', () => expect(typeErrors(fixed)).toEqual([]), 120_000);
