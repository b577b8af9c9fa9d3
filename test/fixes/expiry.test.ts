// add-expiry and the refill-once recipe, on real servers with each client.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bundle, type Deployments, start, startDeployments } from './support/deployments';
import { Project } from './support/project';
import { spell, TARGETS, type Target } from './support/targets';
import { typeErrors } from './support/type-errors';

const DAY = 86_400;

let deployments: Deployments;
const fixed: Project[] = [];

beforeAll(async () => void (deployments = await startDeployments()));
afterAll(() => deployments.stop());

const projectOf = (code: string, target?: Target) =>
  new Project(
    { 'app.ts': `import { redis } from './redis';\n${spell(code, target ?? TARGETS[0])}` },
    target,
  );
const run = (project: Project, target: Target) =>
  start(project, bundle(project), deployments.urlFor(target));
const rulesOf = async (project: Project) => (await project.findings()).map(({ rule }) => rule);

/** The import and the code of the example that a fix left in comments. */
function exampleIn(project: Project): [string, string] {
  const [first, ...rest] = [...project.read('app.ts').matchAll(/\/\/ {3}(.*)/g)].map(
    ([, line]) => line,
  );
  return [first, rest.join('\n')];
}

const CACHE = `
const load = async (id: string) => \`name of \${id}\`;

export async function handle(id: string) {
  const known = await redis.get(\`name:\${id}\`);
  if (known) return known;
  const fresh = await load(id);
  await redis.set(\`name:\${id}\`, fresh); // here
  return fresh;
}

export const ttlOf = (key: string) => redis.ttl(key);
export const put = (key: string) => redis.set(key, 'x');
`;

describe.each(TARGETS)('$name', (target) => {
  it('expires new keys, and then those that were stored', async () => {
    await deployments.flush();
    const project = projectOf(CACHE, target);
    const ids = Array.from({ length: 450 }, (_, id) => `old${id}`);
    const before = await run(project, target);
    const answers = await Promise.all(ids.map(before.handle));
    await before.put('other');
    await before.close();

    expect(await project.fix('add-expiry')).toEqual([]);
    expect(await rulesOf(project)).toEqual([]);
    await project.fix('expire-stored');
    const [importLine, code] = exampleIn(project);
    const script = `export async function once() {\n${code.replace('await', 'return')}\n}`;
    project.write('app.ts', `${importLine}\n${project.read('app.ts')}\n${script}\n`);
    fixed.push(project);

    const after = await run(project, target);
    expect(await after.handle('new')).toBe('name of new');
    expect(await after.ttlOf('name:old0')).toBe(-1);
    expect([await after.once(), await after.once()]).toEqual([ids.length, 0]);
    const ttls = await Promise.all(ids.map((id) => after.ttlOf(`name:${id}`)));
    expect(Math.min(...ttls)).toBeGreaterThan(DAY - 600);
    expect(Math.max(...ttls) - Math.min(...ttls)).toBeGreaterThan(DAY / 2);
    expect(await after.ttlOf('name:new')).toSatisfy((ttl) => ttl > 0 && ttl <= DAY);
    expect(await after.ttlOf('other')).toBe(-1);
    expect(await Promise.all(ids.map(after.handle))).toEqual(answers);
    await after.close();
  });

  it('keeps the TTL that a SET removed', async () => {
    const project = projectOf(
      `export const begin = async (id: string, ttl = 60) => [await redis.set(\`job:\${id}\`, 'a'), await redis.expire(\`job:\${id}\`, ttl)];
export const handle = (id: string) => redis.set(\`job:\${id}\`, 'b'); // here
export const ttlOf = (id: string) => redis.ttl(\`job:\${id}\`);\n`,
      target,
    );
    expect(await rulesOf(project)).toEqual(['missing-expiry']);
    await project.fix('add-expiry');
    fixed.push(project);
    expect(await rulesOf(project)).toEqual([]);
    const app = await run(project, target);
    await app.begin('1');
    await app.handle('1');
    expect(await app.ttlOf('1').finally(app.close)).toBeGreaterThan(0);
  });

  it('lets one of several processes refill a key', async () => {
    await deployments.flush();
    const project = projectOf(
      `export async function handle(load: () => Promise<string>) {
  const known = await redis.get('top'); // here
  if (known) return known;
  const fresh = await load();
  await redis.setEx('top', 60, fresh);
  return fresh;
}\n`,
      target,
    );
    expect((await project.offer('refill-once')).rules).toEqual(['cache-stampede']);
    await project.fix('refill-once');
    const [importLine, code] = exampleIn(project);
    const refill = spell(
      "async () => { const fresh = await load(); await redis.setEx('top', 60, fresh); return fresh; },",
      target,
    );
    const body = code.replace(/async \(\) => '.*/, refill);
    project.write(
      'app.ts',
      `${importLine}\nimport { redis } from './redis';
export async function handle(load: () => Promise<string>) {\n${body}\nreturn value;\n}\n`,
    );
    fixed.push(project);
    expect(await rulesOf(project)).not.toContain('cache-stampede');

    const apps = await Promise.all([1, 2, 3].map(() => run(project, target)));
    let loads = 0;
    const load = async () => {
      if (++loads === 1) throw new Error('the first load fails');
      await new Promise((resolve) => setTimeout(resolve, 100));
      return 'list';
    };
    const calls = [...apps, ...apps].map((app) => app.handle(load).catch(() => 'failed'));
    expect((await Promise.all(calls)).sort()).toEqual(['failed', ...Array(5).fill('list')]);
    expect(loads).toBe(2);
    await Promise.all(apps.map((app) => app.close()));
  });
});

it('expires a counter only once its time is chosen', async () => {
  const [target] = TARGETS;
  const project = projectOf(`
export async function handle(ip: string) {
  await redis.incr(\`seen:\${ip}\`); // here
  return redis.ttl(\`seen:\${ip}\`);
}\n`);
  const ttlAfterHit = async () => {
    const app = await run(project, target);
    return app.handle('a').finally(app.close);
  };
  await project.fix('add-expiry');
  fixed.push(project);
  expect(await ttlAfterHit()).toBe(-1);
  expect(await rulesOf(project)).toEqual(['unfinished-fix']);
  project.write('app.ts', project.read('app.ts').replace('SECONDS = 0', 'SECONDS = 60'));
  expect(await ttlAfterHit()).toBeGreaterThan(0);
});

it.each([
  ["redis.set(`job:${id}`, 'b')", "'b', 'EX', 2 * HOUR)"],
  ['redis.incr(`job:${id}`)', '.expire(`job:${id}`, 2 * HOUR)'],
])('gives %s the TTL that the key gets elsewhere', async (write, expected) => {
  const project = projectOf(`const HOUR = 3600;
export const begin = (id: string) => redis.set(\`job:\${id}\`, 0, 'EX', 2 * HOUR);
export async function handle(id: string) {
  await ${write}; // here
}\n`);
  await project.fix('add-expiry');
  fixed.push(project);
  expect(project.read('app.ts')).toContain(expected);
  expect(await rulesOf(project)).toEqual([]);
});

it("queues a plain expiry for a period's counter in its pipeline", async () => {
  const project = projectOf(`export async function handle(id: string) {
  const batch = redis.pipeline();
  batch.incr(\`hits:\${id}:\${new Date().toISOString().slice(0, 10)}\`); // here
  await batch.exec();
}\n`);
  await project.fix('add-expiry');
  fixed.push(project);
  expect(project.read('app.ts')).toContain('batch.expire(key, HITS_TTL_SECONDS);');
});

it('leaves other keys of a shared wrapper, and of a wider pattern, alone', async () => {
  const project = projectOf(`
const store = (key: string, value: string) => redis.set(key, value);
export const rename = (id: string) => store(\`user:\${id}:name\`, 'x');
export async function handle(id: string, load: () => Promise<string>) {
  const known = await redis.get(\`user:\${id}\`);
  if (known) return known;
  return store(\`user:\${id}\`, await load()); // here
}\n`);
  expect(await project.fix('add-expiry')).toEqual([]);
  fixed.push(project);
  expect(project.read('app.ts')).toContain(
    'store = (key: string, value: string) => redis.set(key, value);',
  );
  expect(project.read('app.ts')).toContain("redis.set(key, value, 'EX', USER_TTL_SECONDS)");
});

it('refuses the only copy of a record', async () => {
  const project = projectOf(
    'export const save = (id: string) => redis.set(`bio:${id}`, id); // here',
  );
  expect((await project.offer('add-expiry')).refusal).toMatch(/only copy/);
});

it('refuses a hash that another write would bring back in part', async () => {
  const project = projectOf(`
export const like = (id: string) => redis.hincrby(\`stats:\${id}\`, 'likes', 1);
export const fill = (id: string, row: object) => redis.hset(\`stats:\${id}\`, row); // here\n`);
  expect((await project.offer('add-expiry')).refusal).toMatch(/only a part of it/);
});

it('type-checks every result', () => expect(typeErrors(fixed)).toEqual([]), 180_000);

describe("add-expiry through the project's own setter", () => {
  const SET = 'async set(key: string, text: string) { await redis.set(key, text); }';
  const twin = (value: string) =>
    `${SET},\nasync setEx(key: string, seconds: number, text: string) { await redis.setex(key, seconds, ${value}); }`;

  it.each([
    [
      'async set(key: string, text: string, ttl?: number) {\nif (ttl) await redis.setex(key, ttl, text);\nelse await redis.set(key, text);\n}',
      "kv.set(`cache:${id}`, 'page', CACHE_TTL_SECONDS)",
    ],
    [twin('text'), "kv.setEx(`cache:${id}`, CACHE_TTL_SECONDS, 'page')"],
    [twin('JSON.stringify(text)'), "kv.setExpiring(`cache:${id}`, 'page')"],
    [
      `${SET},\nasync setEx(key: string, text: string, ttl: number) { await redis.set(key, text, 'EX', ttl, 'NX'); }`,
      'kv.setExpiring(',
    ],
    [twin('text').replace('seconds: number', 'seconds: 60 | 300'), 'kv.setExpiring('],
    [twin('text').replace('text: string', 'text: string | Buffer'), 'kv.setExpiring('],
    [
      'async set(key: string, text: string, ttl?: number) {\nif (ttl) await redis.setex(key, ttl, text);\nelse await redis.set(key, JSON.stringify(text));\n}',
      'kv.setExpiring(',
    ],
  ])('uses what %s offers', async (members, call) => {
    const project = new Project({
      'kv.ts': `import { redis } from './redis';\nexport const kv = {\n${members},\n};\n`,
      'app.ts': `import { kv } from './kv';
export const keep = (id: string) => kv.set(\`cache:\${id}\`, 'page'); // here
export const name = (text: string) => kv.set('name', text);\n`,
    });
    await project.fix('add-expiry');
    expect(project.read('app.ts')).toContain(call);
    expect(project.read('app.ts')).toContain("kv.set('name', text)");
  });

  it("refuses where a test's stub of the setter would be passed by", async () => {
    const project = new Project({
      'kv.ts': `import { redis } from './redis';\nexport const kv = {\n${twin('text')},\n};\n`,
      'app.ts': `import { kv } from './kv';
export const keep = (id: string) => kv.set(\`cache:\${id}\`, 'page'); // here
export const name = (text: string) => kv.set('name', text);\n`,
      'app.test.ts': "import './app';\nvi.mock('./kv', () => ({ kv: { set: vi.fn() } }));\n",
    });
    expect((await project.offer('add-expiry')).refusal).toMatch(/app.test.ts:2 stubs `set`/);
  });
});
