// Which fix answers a finding, and which findings one edit takes along.
import { describe, expect, it } from 'vitest';
import { fixAll } from '../../server/src/engine/fixing';
import { Project } from './support/project';
import { IOREDIS_CLUSTER } from './support/targets';

const projectOf = (code: string, file = 'app.ts') =>
  new Project({
    [file]: `import { redis } from '${file.includes('/') ? '..' : '.'}/redis';\n${code}\n`,
  });
const handler = (body: string) =>
  `export async function handle(id: string, userId: string) {\n${body}\n}`;

/** A fix that is no answer is still on offer, as a refactoring. */
async function isAnswer(project: Project, id: string, rule: string) {
  expect((await project.findings()).map((finding) => finding.rule)).toContain(rule);
  const { refusal, rules } = await project.offer(id);
  expect(refusal).toBeUndefined();
  return rules.includes(rule);
}

it.each([
  [true, 'a log', "await redis.lpush('log', id); // here"],
  [true, "one user's set that nothing reads", 'await redis.sadd(`used:${userId}`, id); // here'],
  [
    true,
    'a log whose head is read',
    "await redis.lpush('log', id); // here\nreturn redis.lrange('log', 0, 9);",
  ],
  [
    false,
    'a ledger that is read whole',
    "await redis.lpush('paid', id); // here\nreturn redis.lrange('paid', 0, -1);",
  ],
  [false, "another program's work", "await redis.rpush('judge:tasks', id); // here"],
  [false, 'a set that all share', "await redis.sadd('used', id); // here"],
  [
    false,
    "one user's hash that is read",
    'await redis.hset(`notes:${userId}`, id, 1); // here\nreturn redis.hget(`notes:${userId}`, id);',
  ],
  [
    false,
    'totals that are read',
    "await redis.zincrby('sold', 1, id); // here\nreturn redis.zrevrange('sold', 0, 9);",
  ],
  [
    false,
    'scores that are looked up',
    "await redis.zadd('ranks', 1, id); // here\nreturn redis.zscore('ranks', id);",
  ],
])('a bound answers growth: %s for %s', async (expected, _, body) => {
  expect(await isAnswer(projectOf(handler(body)), 'bound-growth', 'unbounded-growth')).toBe(
    expected,
  );
});

it('renews the expiry of an index whose keys expire, so that it outlives them', async () => {
  const project = projectOf(`${handler(`await redis.set(\`draft:\${id}\`, 'text', 'EX', 60);
await redis.sadd(\`drafts:\${userId}\`, id); // here`)}
export const list = (userId: string) => redis.smembers(\`drafts:\${userId}\`);`);
  expect(await isAnswer(project, 'bound-growth', 'unbounded-growth')).toBe(true);
  await project.fix('bound-growth');
  expect(project.read('app.ts')).toMatch(/if \(DRAFTS_TTL_SECONDS > 0\) \{\s+await redis\.expire/);
});

it.each([
  [true, 'app.ts', "export const all = () => redis.smembers('users'); // here"],
  [false, 'scripts/list.ts', "console.log(await redis.smembers('users')); // here"],
  [
    false,
    'app.ts',
    "export const few = async () => (await redis.smembers('users')).slice(0, 9); // here",
  ],
])('paging answers a whole read: %s in %s for %s', async (expected, file, read) => {
  const project = projectOf(`${read}\n${handler("await redis.sadd('users', userId);")}`, file);
  expect(await isAnswer(project, 'scan', 'unbounded-read')).toBe(expected);
});

it.each([
  [true, "redis.keys('draft:*')"],
  [false, 'redis.keys(`draft:${req.params.userId}:*`)'],
  [true, 'redis.del(await redis.keys(`draft:${req.params.userId}:*`))'],
])('paging answers KEYS on a route: %s for %s', async (expected, call) => {
  const project = projectOf(
    `import express from 'express';\nexpress().get('/drafts/:userId', async (req, res) => res.json(await ${call})); // here`,
  );
  expect(await isAnswer(project, 'scan', 'keyspace-walk')).toBe(expected);
});

it('unlinks the big keys of one function, and no others', async () => {
  const project =
    projectOf(`${handler("await redis.sadd('seen', id);\nawait redis.sadd('sent', id);")}
export async function reset() {
  await redis.del('seen'); // here
  await redis.del('sent');
}
export const forget = () => redis.del('sent');`);
  expect((await project.offer('unlink')).title).toContain('in 2 places');
  await project.fix('unlink');
  expect(project.read('app.ts').match(/del|unlink/g)).toEqual(['unlink', 'unlink', 'del']);
});

it.each([
  [true, 'app.ts'],
  [false, 'scripts/reset.ts'],
])('below a warning, UNLINK answers a DEL: %s in %s', async (expected, file) => {
  const body =
    'await redis.sadd(`cart:${userId}`, id);\nawait redis.del(`cart:${userId}`); // here';
  const project = projectOf(handler(body), file);
  if (!expected) project.write('keyheat.json', '{}');
  expect(await isAnswer(project, 'unlink', 'blocking-delete')).toBe(expected);
});

it('unlinks one key all over its file', async () => {
  const project = projectOf(`${handler("await redis.sadd('seen', id);")}
export const reset = () => redis.del('seen'); // here
export const forget = () => redis.del('seen');`);
  await project.fix('unlink');
  expect(project.read('app.ts')).not.toContain('del');
});

it('pages each KEYS of a file that it can', async () => {
  const project = projectOf(`export const one = () => redis.keys('a:*'); // here
export const two = () => redis.multi().keys('b:*').exec();
export const three = () => redis.keys('c:*');`);
  await project.fix('scan');
  expect(project.read('app.ts').match(/\w*keys(?=\()/gi)).toEqual(['scanKeys', 'keys', 'scanKeys']);
});

it('names the same fixes in a large workspace as in a small one', async () => {
  const fixesOf = async (project: Project) =>
    (await project.findings()).map(({ severity, fixes }) => [severity, fixes]);
  const code = "export const size = async () => (await redis.hkeys('plays')).length;";
  const large = projectOf(code);
  for (let id = 0; id < 120; id++) large.write(`other${id}.ts`, 'export {};');
  expect(await fixesOf(large)).toContainEqual(['info', ['select-fields']]);
  expect(await fixesOf(large)).toEqual(await fixesOf(projectOf(code)));
});

it('adds no helper for a finding that nothing shows to be serious', async () => {
  const project = projectOf("export const banner = () => redis.get('banner'); // here");
  expect(await isAnswer(project, 'local-cache', 'hot-read')).toBe(false);
  expect((await project.offer('local-cache')).title).toContain('measure the key first');
});

const IMPORT = "import { redis } from './redis';\n";
const PLAYS = `${IMPORT}export const play = (id: string) => redis.hincrby('plays', id, 1);\n`;

describe('offers', () => {
  it('put answers first, the safe before the rest, and suppressions last', async () => {
    const project = new Project({
      'app.ts': `${PLAYS}export const one = async () => (await redis.hgetall('plays')).one; // here\n`,
    });
    const ids = (await project.offers())
      .filter(({ rules }) => rules.includes('unbounded-read'))
      .map(({ id }) => id);
    expect(ids).toEqual([
      'select-fields',
      'scan',
      'ignore:unbounded-read',
      'ignore-file:unbounded-read',
    ]);
  });

  it('name shards only on a cluster, where they relieve something', async () => {
    const files = {
      'app.ts': `${IMPORT}import express from 'express';\nexpress().use(async (_req, _res, next) => {\n  await redis.incr('visits');\n  next();\n});\n`,
    };
    expect((await new Project(files).findings())[0].fixes).toEqual(['coalesce-writes']);
    expect((await new Project(files, IOREDIS_CLUSTER).findings())[0].fixes).toEqual([
      'coalesce-writes',
      'shard-counter',
    ]);
  });

  it.each(['ignore', 'ignore-file'])('%s silences the finding', async (id) => {
    const project = new Project({
      'app.ts': `${PLAYS}export function all() {\n  return Promise.all([\n    redis.hgetall('plays'), // here\n  ]);\n}\n`,
    });
    await project.fix(`${id}:unbounded-read`);
    expect(
      (await project.findings()).filter(({ rule }) => /unbounded-read|unused/.test(rule)),
    ).toEqual([]);
  });

  it('fix-all applies the safe fixes and no other', async () => {
    const project = new Project({
      'app.ts': `${PLAYS}export const reset = () => redis.del('plays');
export const all = () => redis.hgetall('plays');
export const count = async () => (await redis.hkeys('plays')).length;
`,
    });
    project.apply(fixAll(await project.engine.analyse(), [project.path('app.ts')]));
    expect(project.read('app.ts').match(/redis\.\w+/g)).toEqual([
      'redis.hincrby',
      'redis.unlink',
      'redis.hgetall',
      'redis.hlen',
    ]);
  });
});
