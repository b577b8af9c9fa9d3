import { describe, expect, it } from 'vitest';
import { expectFindings, writeFixture } from '../support/fixture';

const HEAD = `
  import express from 'express';
  import Bull from 'bull';
  import { Queue, Worker } from 'bullmq';
  const app = express();`;

const retention = (code: string) => expectFindings('unbounded-retention', HEAD + code);

describe('unbounded-retention', () => {
  it('warns where any job that users add is kept', () =>
    retention(`
      const bare = new Queue('bare'); // => warning
      const old = new Bull('old', process.env.REDIS_URL); // => warning
      const partly = new Queue('partly'); // => warning
      const overruled = new Queue('overruled', { defaultJobOptions: { removeOnComplete: true } }); // => warning
      app.post('/orders', async (req) => {
        await bare.addBulk(req.body.map((data) => ({ name: 'x', data })));
        await old.add(req.body, { attempts: 3 });
        await partly.add('a', req.body, { removeOnComplete: true });
        await partly.add('b', req.body);
        await overruled.add('a', req.body, { removeOnComplete: false });
      });
    `));

  it('is quiet with a limit on the queue, the worker or every job', () =>
    retention(`
      const limits = { removeOnComplete: { age: 60 } };
      const byQueue = new Queue('a', { defaultJobOptions: { attempts: 2, ...limits } });
      const byWorker = new Queue('b');
      new Worker('b', run, limits);
      const byJob = new Queue('c');
      const unnamed = new Bull('d');
      const assigned = {};
      assigned.removeOnComplete = 5;
      const send = (data, options) => byJob.add('x', data, { priority: 1, ...options });
      app.post('/orders', async (req) => {
        await byQueue.add('x', req.body);
        await byWorker.add('x', req.body);
        await send(req.body, limits);
        await unnamed.add(req.body, assigned);
      });
    `));

  it('is quiet where other jobs of the queue trim it by age', () =>
    retention(`
      const [here, there] = [new Queue('mail'), new Queue('mail')];
      app.post('/orders', (req) => here.add('receipt', req.body));
      app.post('/likes', (req) => there.add('note', req.body, { removeOnComplete: { age: 60 } }));
    `));

  it('notes failed jobs that an application keeps', () =>
    retention(`
      const kept = new Queue('kept', { defaultJobOptions: { removeOnComplete: 9 } }); // => info
      const both = new Queue('both', { defaultJobOptions: { removeOnComplete: 9, removeOnFail: 9 } });
      ${"app.post('/orders', (req) => both.add('x', req.body));\n".repeat(25)}
    `));

  it('is quiet where jobs are cleaned regularly, and says less where they may be', () =>
    retention(`
      const [timed, each] = [new Queue('timed'), new Bull('each')];
      const manual = new Queue('manual'); // => warning
      const perhaps = new Queue('perhaps'); // => info
      export const tidy = () => perhaps.clean(0, 1000);
      setInterval(() => timed.clean(3_600_000, 1000), 600_000);
      each.on('completed', (job) => job.remove());
      app.post('/admin/clean', requireAdmin, () => manual.clean(0, 1000));
      app.post('/orders', (req) => [timed.add('x', req.body), each.add(req.body), manual.add('x', req.body), perhaps.add('x', req.body)]);
    `));

  it('says less of jobs that only start-up or a schedule adds', () =>
    retention(`
      const nightly = new Queue('nightly'); // => info
      const once = new Queue('once'); // => info
      export const plan = () => nightly.add('x', {}, { repeat: { pattern: '0 3 * * *' } });
      async function main() {
        await once.add('warm', {});
      }
      main();
    `));

  it('weighs jobs by their data and their number', () =>
    retention(`
      const letters = new Queue('letters'); // => warning
      const unnamed = new Bull('unnamed'); // => warning
      const covers = new Queue('covers'); // => info
      const notices = new Queue('notices'); // => warning
      const polls = new Queue('polls'); // => warning
      const wipes = new Queue('wipes'); // => info
      app.post('/books', (req) => {
        letters.add('send', { ...req.body, bookId: req.id });
        unnamed.add(req.body);
        covers.add('draw', { bookId: req.id });
        for (const readerId of req.body.readers) notices.add('send', { readerId });
      });
      setInterval(() => polls.add('poll', { at: Date.now() }), 5000);
      app.delete('/books/:id', (req) => wipes.add('wipe', req.body));
    `));

  it('says less where code removes each finished job, and not where it cancels one', () =>
    retention(`
      const watched = new Queue('watched'); // => info
      const timers = new Queue('timers'); // => warning
      app.post('/runs', (req) => [
        watched.add('run', req.body, { removeOnComplete: false }),
        timers.add('ring', req.body),
      ]);
      export async function collect(id) {
        const job = await watched.getJob(id);
        if ((await job.getState()) === 'completed') await job.remove();
      }
      export const silence = async (id) => (await timers.getJob(id)).remove();
    `));

  it('does not say that a cleaner of some unknown queue cleans this one', async () => {
    const { engine } = writeFixture(`${HEAD}
      const letters = new Queue('letters');
      app.post('/letters', (req) => letters.add('send', req.body));
      app.post('/admin/tidy', (req) => new Queue(req.body.name).clean(0, 100));
    `);
    const found = (await engine.analyse())
      .findings()
      .find(({ severity }) => severity === 'warning');
    expect(found?.message).toContain('keeps completed jobs unless main.ts:');
  });

  it('pairs each queue of a factory with its own options', () =>
    retention(`
      function open(name, defaultJobOptions) {
        return new Queue(name, { defaultJobOptions });
      }
      const busy = open('busy', { removeOnComplete: 10 });
      const idle = open('idle');
      app.post('/orders', (req) => busy.add('x', req.body));
    `));

  it('does not guess at options that are loaded', () =>
    retention(`
      const queue = new Queue('a', config.get('queue'));
      import config from 'config';
      const spread = new Queue('b', { ...config.queues[name], connection });
      app.post('/orders', (req) => [queue.add('x', req.body), spread.add('x', req.body)]);
    `));

  it('takes options that cannot be read to lack a setting that no file names', () =>
    retention(`
      const queue = new Queue('a', { ...plugin.given(), connection }); // => warning
      app.post('/orders', (req) => queue.add('x', req.body));
    `));

  it("replaces the root module's job options with a queue's own, as NestJS does", () =>
    expectFindings(
      'unbounded-retention',
      `
      import { BullModule, InjectQueue } from '@nestjs/bullmq';
      import { Controller, Post } from '@nestjs/common';
      BullModule.forRoot({ defaultJobOptions: { removeOnComplete: true } });
      BullModule.registerQueue({ name: 'a' });
      BullModule.registerQueue({ name: 'b', defaultJobOptions: { attempts: 3 } }); // => warning
      @Controller('orders')
      class Orders {
        constructor(@InjectQueue('a') private a, @InjectQueue('b') private b) {}
        @Post() place(order) {
          return [this.a.add('x', order), this.b.add('x', order)];
        }
      }`,
    ));

  it('notes sessions that never expire, or are saved for every visitor', () =>
    retention(`
      import { RedisStore } from 'connect-redis';
      import session from 'express-session';
      const forAll = new RedisStore({ client }); // => info
      const forGood = new RedisStore({ client, disableTTL: true }); // => info
      const sparing = new RedisStore({ client });
      app.use(session({ store: forAll }));
      app.use(session({ store: forGood, saveUninitialized: false }));
      app.use(session({ store: sparing, saveUninitialized: false }));
    `));

  it('names the queue, the route that fills it and the setting', async () => {
    const { engine } = writeFixture(`${HEAD}
      const mail = new Queue('mail');
      app.post('/orders', () => mail.add('x', {}));`);
    expect((await engine.analyse()).findings()).toMatchObject([
      {
        key: 'bull:mail:*',
        message: expect.stringMatching(/^On POST \/orders.*`mail`.*removeOnComplete/),
      },
    ]);
  });
});

it('listing every job is a whole read', () =>
  expectFindings(
    'unbounded-read',
    `${HEAD}
    const queue = new Queue('a', { defaultJobOptions: { removeOnComplete: 9 } });
    app.post('/reminders', () => queue.add('x', {}, { delay: 86_400_000 }));
    app.get('/reminders', async () => {
      await queue.getDelayed(); // => warning
      await queue.getJobs(['waiting', 'delayed'], 0, -1); // => warning
      await queue.getWaiting(); // => info
      await queue.getCompleted(); // => info
      await queue.getActive();
      await queue.getDelayed(0, 19);
    });
    app.get('/admin/jobs', requireAdmin, () => queue.getDelayed()); // => info
  `,
  ));
