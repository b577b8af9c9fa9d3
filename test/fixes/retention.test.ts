// set-retention, against real Bull and BullMQ on a real server.
import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startRedis, type TestServer } from '../support/redis-server';
import { bundle, start } from './support/deployments';
import { Project } from './support/project';
import { typeErrors } from './support/type-errors';

const JOBS = 1010;

let server: TestServer;
const fixed: Project[] = [];

beforeAll(async () => void (server = await startRedis()));
afterAll(() => server.stop());

function projectOf(code: string): Project {
  const project = new Project({ 'app.ts': code });
  for (const name of ['bull', 'bullmq'])
    symlinkSync(resolve('node_modules', name), project.path(`node_modules/${name}`), 'junction');
  return project;
}

const rulesOf = async (project: Project) => (await project.findings()).map(({ rule }) => rule);

const SETUPS = {
  BullMQ: `import { Queue, Worker } from 'bullmq';

const connection = { url: process.env.KEYHEAT_TEST_URL ?? '' };
const queue = new Queue('mail', { connection, defaultJobOptions: { attempts: 2 } }); // here
const worker = new Worker('mail', async (job) => job.data, { connection, concurrency: 50 });
export const stop = () => worker.close();`,
  Bull: `import Bull from 'bull';

const REDIS_URL = process.env.KEYHEAT_TEST_URL ?? '';
const queue = new Bull('mail', REDIS_URL); // here
void queue.process('send', 50, async (job) => job.data);
export const stop = async () => {};`,
};

describe.each(Object.entries(SETUPS))('%s', (_, setup) => {
  /** Runs every job to its end, and gives how many are still stored. */
  async function jobsLeftBy(project: Project): Promise<number> {
    await server.client.flushall();
    const app = await start(project, bundle(project), server.url);
    try {
      await app.handle(Array.from({ length: JOBS }, (_, id) => id));
      await expect.poll(app.unfinished, { timeout: 60_000 }).toBe(0);
      return (await server.client.keys('bull:mail:[0-9]*')).length;
    } finally {
      await app.stop();
      await Promise.all([app.closeQueue(), app.close()]);
    }
  }

  it('keeps every job before the fix, and the latest after it', { timeout: 120_000 }, async () => {
    const project = projectOf(`${setup}
export const handle = (ids: number[]) => queue.addBulk(ids.map((id) => ({ name: 'send', data: { id } })));
export const closeQueue = () => queue.close();
export async function unfinished() {
  const { waiting = 0, active = 0 } = await queue.getJobCounts();
  return waiting + active;
}
`);
    expect(await rulesOf(project)).toEqual(['unbounded-retention']);
    expect(await jobsLeftBy(project)).toBe(JOBS);
    await project.fix('set-retention');
    fixed.push(project);
    expect(await rulesOf(project)).toEqual([]);
    expect(await jobsLeftBy(project)).toBe(1000);
  });
});

const LIMITS = 'removeOnComplete: 1000, removeOnFail: 5000';
const program = (queue: string, more = '') => `import { Queue, Worker } from 'bullmq';
export const shared = { connection: {} };
export const defaultJobOptions = { attempts: 2 };
export const work = () => new Worker('other', null, shared);
const queue = ${queue};
export const handle = () => queue.add('send', {});
${more}`;

it.each([
  ["new Queue('a')", `new Queue('a', { connection: {}, defaultJobOptions: { ${LIMITS} } })`],
  ["new Queue('a', shared)", `new Queue('a', { ...shared, defaultJobOptions: { ${LIMITS} } })`],
  [
    "new Queue('a', { ...shared, defaultJobOptions })",
    `{ ...shared, defaultJobOptions: { ...defaultJobOptions, ${LIMITS} } })`,
  ],
  [
    "new Queue('a', {\n  connection: {} // local\n})",
    `{\n  connection: {}, // local\n  defaultJobOptions: { ${LIMITS} }\n})`,
  ],
  [
    "new Queue('a', { connection: {} // local\n})",
    `{ connection: {}, // local\n  defaultJobOptions: { ${LIMITS} }\n})`,
  ],
  [
    "new Queue('a', {\n  ...shared,\n  defaultJobOptions: {\n    removeOnFail: 7,\n  },\n})",
    '    removeOnFail: 7,\n    removeOnComplete: 1000,\n  },',
  ],
])('rewrites %j', async (before, after) => {
  const project = projectOf(program(before));
  await project.fix('set-retention', 'const queue = new Queue');
  fixed.push(project);
  expect(project.read('app.ts')).toContain(after);
  expect(await rulesOf(project)).toEqual([]);
});

it.each([
  ["new Queue('a', { ...both })", 'const both = { defaultJobOptions };', /would replace them/],
  ["new Queue('a')", "queue.add('b', {}, { removeOnComplete: false });", /is false at app.ts:7/],
  ["new Queue('a')", "new Worker('a', null, { removeOnComplete: { age: 9 } });", /already be set/],
])('refuses %s with %s', async (queue, more, reason) => {
  const offer = await projectOf(program(queue, more)).offer(
    'set-retention',
    'const queue = new Queue',
  );
  expect(offer.refusal).toMatch(reason);
});

it('keeps to the limit that another producer of the queue has', async () => {
  const other =
    "new Queue('a', { connection: {}, defaultJobOptions: { removeOnComplete: { age: 60 * 60 } } });";
  const project = projectOf(program("new Queue('a')", other));
  await project.fix('set-retention', 'const queue = new Queue');
  expect(project.read('app.ts')).toContain(
    'removeOnComplete: { age: 60 * 60 }, removeOnFail: 5000',
  );
});

it("uses the project's own constant for a limit", async () => {
  const project = projectOf(program("new Queue('a')"));
  project.write('policy.ts', 'export const KEEP_A_DAY = { age: 86_400 };\n');
  project.write(
    'other.ts',
    "import { KEEP_A_DAY } from './policy';\nexport const options = { removeOnComplete: KEEP_A_DAY };\n",
  );
  await project.fix('set-retention', 'const queue = new Queue');
  fixed.push(project);
  expect(project.read('app.ts')).toContain('removeOnComplete: KEEP_A_DAY, removeOnFail: 5000');
});

it('adds to the options that a subclass passes up', async () => {
  const subclass = `class Mail extends Queue { // here
  constructor() {
    super('a', { connection: {} });
  }
}`;
  const project = projectOf(program('new Mail()').replace('const queue', `${subclass}\n$&`));
  await project.fix('set-retention');
  fixed.push(project);
  expect(project.read('app.ts')).toContain(`defaultJobOptions: { ${LIMITS} }`);
  expect(await rulesOf(project)).toEqual([]);
});

it('gives a limit in place of a default that keeps every job', async () => {
  const keeping =
    "new Queue('a', { ...shared, defaultJobOptions: { removeOnComplete: false, removeOnFail: false } })";
  const project = projectOf(program(keeping));
  await project.fix('set-retention', 'const queue = new Queue');
  expect(project.read('app.ts')).toContain('{ removeOnComplete: 1000, removeOnFail: false }');
  const messages = (await project.findings()).map(({ message }) => message);
  expect(messages).toEqual([expect.stringMatching(/^Failed jobs stay/)]);
});

it('gives the queues of a file one constant', async () => {
  const second =
    "const other = new Queue('b', { ...shared, defaultJobOptions: { attempts: 1 } });\nexport const more = () => other.add('send', {});";
  const project = projectOf(program("new Queue('a', shared)", second));
  await project.fix('set-retention', 'const queue = new Queue');
  fixed.push(project);
  expect(project.read('app.ts').match(/.{4}JOB_RETENTION.{2}/g)).toEqual([
    'nst JOB_RETENTION =',
    'ns: JOB_RETENTION }',
    ' ...JOB_RETENTION }',
  ]);
  expect(await rulesOf(project)).toEqual([]);
});

it('sets no default that every job overrides', async () => {
  const project = projectOf(
    program("new Queue('a')").replace("'send', {}", '$&, { removeOnComplete: true }'),
  );
  await project.fix('set-retention', 'const queue = new Queue');
  expect(project.read('app.ts')).toContain('defaultJobOptions: { removeOnFail: 5000 }');
});

it('refuses where the only job overrides both defaults', async () => {
  const own = '$&, { removeOnComplete: true, removeOnFail: false }';
  const project = projectOf(program("new Queue('a')").replace("'send', {}", own));
  const offer = await project.offer('set-retention', 'const queue = new Queue');
  expect(offer.refusal).toMatch(/overrides a default/);
});

describe('where jobs are looked up by id', () => {
  function lookingUp(bullmq) {
    const project = projectOf(
      program("new Queue('a')", 'export const status = (id: string) => queue.getJob(id);'),
    );
    project.write('package.json', JSON.stringify({ dependencies: { bullmq } }));
    return project;
  }

  it('keeps them by age', async () => {
    const project = lookingUp('^5.0.0');
    await project.fix('set-retention', 'const queue = new Queue');
    fixed.push(project);
    expect(project.read('app.ts')).toContain('removeOnComplete: { age: 7 * 24 * 60 * 60 }');
  });

  it('refuses a version that cannot', async () => {
    const offer = await lookingUp('^1.40.0').offer('set-retention', 'const queue = new Queue');
    expect(offer.refusal).toMatch(/cannot keep them by age/);
  });
});

it("in NestJS, adds to a queue's options only if that drops none of the root's", async () => {
  const module = (root: string, queue = "registerQueue({ name: 'a' })") =>
    projectOf(`import { BullModule, InjectQueue } from '@nestjs/bullmq';
export const imports = [
  BullModule.forRoot(${root}),
  BullModule.${queue}, // here
];
export class Sender {
  constructor(@InjectQueue('a') private queue) {}
  handle = () => this.queue.add('send', {});
}
`);
  const plain = module('{ connection: {} }');
  await plain.fix('set-retention');
  expect(plain.read('app.ts')).toMatch(
    `registerQueue({\n    name: 'a',\n    defaultJobOptions: { ${LIMITS} },\n  })`,
  );
  const made = module(
    '{}',
    "registerQueueAsync({ name: 'a', useFactory: () => ({ prefix: 'p' }) })",
  );
  await made.fix('set-retention');
  expect(made.read('app.ts')).toMatch(/prefix: 'p',\s+defaultJobOptions/);
  const withDefaults = module('{ defaultJobOptions: { attempts: 3 } }');
  expect((await withDefaults.offer('set-retention')).refusal).toMatch(/would replace them/);
});

it('type-checks every result', () => expect(typeErrors(fixed)).toEqual([]), 120_000);
