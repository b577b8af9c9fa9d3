// Incidents on stock servers, with no LFU policy. Each has a healthy load beside it, and decoys: keys
// that are big or flagged in the code, but are not the cause.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test, vi } from 'vitest';
import { ARCADE, nameOf, RANKS, STATS } from './arcade';
import { fill, grow, scattered, Stage, type Client, type Load, type Method } from './staging';

// The loads and the triages share this thread.
vi.setConfig({ maxConcurrency: 3 });

const PRICES = 20_000;
const PRIVATE = 'a private value';

interface Incident {
  name: string;
  /** The line that must come first, or any of several. */
  line: string | string[];
  summary: RegExp;
  cluster?: boolean;
  /** Only a sample can find it. */
  needsSample?: boolean;
  prepare?(client: Client, stage: Stage): Promise<unknown>;
  loads: Load[];
}

async function seed(client: Client) {
  await client.set('rules', PRIVATE);
  await client.set('catalogue', 'x'.repeat(300_000));
  await fill(client, PRICES, (id) => ['SET', `price:${id}`, `${id}.99`]);
  await fill(client, 200, (id) => ['HSET', `bag:${id}`, 'sword', 1, 'shield', 2]);
  await grow(client, ['HSET', 'plays'], 20_000, (id) => [`game${id}`, id]);
  await grow(client, ['RPUSH', 'chat'], 20_000, (id) => `message ${id}`);
}

const HEALTHY: Load[] = [
  [20, (turn) => ['GET', `price:${scattered(turn, PRICES)}`]],
  [10, (turn) => ['HGETALL', `bag:${scattered(turn, 200)}`]],
  [10, () => ['LRANGE', 'chat', 0, 19]],
  [5, () => ['INCR', 'visits']],
];

/** Leaves each node at nine tenths of its memory, if it is the fullest. */
async function limitMemory({ nodes }: Stage) {
  const used = await Promise.all(
    nodes.map(async ({ client }) => Number(/used_memory:(\d+)/.exec(await client.info())![1])),
  );
  for (const { client } of nodes)
    await client.config('SET', 'maxmemory', Math.round(Math.max(...used) / 0.9));
}

const hotCounter: Incident = {
  name: 'HINCRBY on a big hash that another line reads whole',
  line: 'count-play',
  summary: /^HINCRBY on `plays` is \d+% of the load/,
  loads: [[1500, (turn) => ['HINCRBY', 'plays', `game${turn % 100}`, 1]]],
};
const bigValue: Incident = {
  name: 'a big value, beside a small counter with more calls',
  line: 'catalogue',
  summary: /^GET on `catalogue` is .* and [\d.]+ MB\/s/,
  loads: [
    [30, () => ['GET', 'catalogue']],
    [1000, () => ['INCR', 'visits']],
  ],
};
const spreadReads: Incident = {
  name: 'GETs spread over a pattern, through a wrapper',
  line: 'price',
  summary: /GET .*`price:\*`/,
  loads: [[2400, (turn) => ['GET', `price:${scattered(turn, PRICES)}`]]],
};

const INCIDENTS: Incident[] = [
  hotCounter,
  bigValue,
  spreadReads,
  {
    name: 'a small shared key on every request',
    line: 'rules',
    summary: /GET .*`rules`/,
    loads: [[1500, () => ['GET', 'rules']]],
  },
  {
    name: 'whole reads of a big hash, beside many more writes to it',
    line: 'all-plays',
    summary: /^HGETALL on `plays`/,
    loads: [
      [5, () => ['HGETALL', 'plays']],
      [500, (turn) => ['HINCRBY', 'plays', `game${turn % 100}`, 1]],
    ],
  },
  {
    name: 'one huge key of a pattern of small ones',
    line: 'bag',
    summary: /^HGETALL on `bag:\*`/,
    prepare: (client) => grow(client, ['HSET', 'bag:bot'], 20_000, (id) => [`item${id}`, 1]),
    loads: [[10, () => ['HGETALL', 'bag:bot']]],
  },
  {
    name: 'a pattern of one key among thousands, while a bigger hash is in use too',
    line: 'hour',
    summary: /HGETALL .*`hour:\*`/,
    prepare: (client) => grow(client, ['HSET', 'hour:13'], 10_000, (id) => [`path${id}`, 1]),
    loads: [
      [8, () => ['HGETALL', 'hour:13']],
      [50, () => ['HINCRBY', 'plays', 'chess', 1]],
    ],
  },
  {
    name: 'the whole of a list, where another line reads a page with the same command',
    line: 'chat-export',
    summary: /^LRANGE on `chat`/,
    loads: [[10, () => ['LRANGE', 'chat', 0, -1]]],
  },
  {
    name: 'very many pages of that list',
    line: 'chat-page',
    summary: /^LRANGE on `chat`/,
    loads: [[1000, () => ['LRANGE', 'chat', 0, 19]]],
  },
  {
    name: 'KEYS, from one of two lines',
    line: 'lobbies',
    summary: /^KEYS on `lobby:\*`/,
    // On a fast machine this KEYS stays under the default limit of the slow log.
    prepare: (_, { nodes }) => nodes[0].client.config('SET', 'slowlog-log-slower-than', 300),
    loads: [[15, () => ['KEYS', 'lobby:*']]],
  },
  {
    name: 'one of two scripts on a key, which reads a whole sorted set',
    line: ['script', 'script-range'],
    summary: /^(EVAL|ZRANGE) on `scores`/,
    prepare: (client) => grow(client, ['ZADD', 'scores'], 10_000, (id) => [id, `player${id}`]),
    loads: [[20, () => ['EVAL', RANKS, 1, 'scores']]],
  },
  {
    name: 'big values that are written, each under a new name',
    line: 'save',
    summary: /^SET .*`save:\*`/,
    loads: [[40, (turn) => ['SET', `save:${turn % 50}`, 'x'.repeat(60_000), 'EX', 600]]],
  },
  {
    name: 'one hot key among many, in a transaction',
    line: 'limit',
    summary: /^INCR on `limit:\*`/,
    needsSample: true,
    loads: [[800, () => [['MULTI'], ['INCR', 'limit:10.0.0.7'], ['EXEC']]]],
  },
  {
    name: 'one line that reads a dozen patterns, each a small part of the load',
    line: 'hero',
    summary: /^MGET on `\w+:\*` and 11 other patterns/,
    needsSample: true,
    loads: [[400, (turn) => ['MGET', ...STATS.map((stat) => `${stat}:${turn}`)]]],
  },
  {
    name: 'a plain command, which another line sends in a transaction',
    line: 'tip',
    summary: /^INCRBY on `tips`/,
    loads: [[1500, () => ['INCRBY', 'tips', 1]]],
  },
  {
    name: 'memory full of small keys with no TTL',
    line: 'keep-replay',
    summary: /^Memory is at (89|9\d)% of .* `replay:\*` holds .* with no TTL/,
    prepare: async (client, stage) => {
      await fill(client, 20_000, (id) => ['SET', `replay:${id}`, 'x'.repeat(600)]);
      await fill(client, 5000, (id) => ['SET', `save:${id}`, 'x'.repeat(600), 'EX', 600]);
      await limitMemory(stage);
    },
    loads: [[500, () => ['GET', 'rules']]],
  },
  { ...hotCounter, cluster: true },
  { ...bigValue, cluster: true },
  { ...spreadReads, cluster: true },
  {
    name: 'one node filled by a list that only grows',
    line: 'audit',
    summary: /^Memory on .* `audit` holds/,
    cluster: true,
    prepare: async (client, stage) => {
      await grow(client, ['RPUSH', 'audit'], 40_000, (id) => `${id}`.padEnd(400, 'x'));
      await limitMemory(stage);
    },
    loads: [],
  },
];

describe.concurrent('the right line comes first', { timeout: 180_000 }, () => {
  test.for(
    INCIDENTS.map((one) => [one.name, one.cluster ? 'a cluster' : 'one server', one] as const),
  )('%s, on %s', async ([, , incident], { expect, onTestFinished }) => {
    const stage = await Stage.open(ARCADE, incident);
    onTestFinished(() => stage.close());
    await seed(stage.client);
    await incident.prepare?.(stage.client, stage);
    await stage.start([...HEALTHY, ...incident.loads]);
    // The samples come first, so that by the last turn the keys that were only seeded are idle.
    const methods: Method[] = incident.needsSample
      ? ['hotkeys', 'monitor']
      : ['hotkeys', 'monitor', 'free'];
    for (const method of methods) {
      // Before Redis 7.2, the last triage has reset the idle times of big keys.
      if (method === 'free') await sleep(1200);
      const report = await stage.triage(method);
      const said = `${method}: ${report.summary}`;
      expect.soft([incident.line].flat(), said).toContain(nameOf(report.suspects[0]?.lines[0]));
      expect.soft(report.summary, said).toMatch(incident.summary);
      expect(JSON.stringify(report)).not.toContain(PRIVATE);
    }
  });

  test('a queue that nothing drains, which must not be trimmed', async ({
    expect,
    onTestFinished,
  }) => {
    const stage = await Stage.open(ARCADE);
    onTestFinished(() => stage.close());
    await grow(stage.client, ['RPUSH', 'mail'], 20_000, (id) => `${id}`.padEnd(400, 'x'));
    await limitMemory(stage);
    const [suspect] = (await stage.triage('free')).suspects;
    expect([nameOf(suspect.lines[0]), suspect.fix]).toEqual(['queue-mail', undefined]);
    expect(suspect.evidence.join()).toContain('no LPOP ran');
    expect(suspect.remedy).toContain('consumer');
  });

  test('a DEL that blocked a moment ago', async ({ expect, onTestFinished }) => {
    const config = { 'lazyfree-lazy-user-del': 'no', 'slowlog-log-slower-than': 2000 };
    const stage = await Stage.open(ARCADE, { config });
    onTestFinished(() => stage.close());
    await seed(stage.client);
    const rounds = ['round:1', 'round:2', 'round:3'];
    for (const key of rounds) await grow(stage.client, ['SADD', key], 300_000, (id) => `p${id}`);
    await stage.start(HEALTHY);
    for (const key of rounds) await stage.client.del(key);
    const [suspect] = (await stage.triage('free')).suspects;
    expect(nameOf(suspect.lines[0])).toBe('end-round');
    expect(suspect).toMatchObject({
      summary: expect.stringMatching(/^DEL on `round:\*` blocked the server 3 times/),
      stopgap: { command: 'CONFIG SET lazyfree-lazy-user-del yes' },
    });

    await stage.allow('-config');
    expect(JSON.stringify(await stage.triage('free'))).not.toContain('CONFIG SET');
  });
});

describe.concurrent('no line is blamed', { timeout: 180_000 }, () => {
  test.for([false, true])(
    'on a server with big keys and next to no load (cluster: %s)',
    async (cluster, { expect, onTestFinished }) => {
      const stage = await Stage.open(ARCADE, { cluster });
      onTestFinished(() => stage.close());
      await seed(stage.client);
      await stage.start(cluster ? [] : HEALTHY);
      for (const method of ['free', 'hotkeys', 'monitor'] as const) {
        const { suspects, summary } = await stage.triage(method);
        expect([suspects, summary]).toEqual([[], expect.stringContaining('nearly idle')]);
      }
    },
  );

  test('for a key of the same name in another database', async ({ expect, onTestFinished }) => {
    const stage = await Stage.open(ARCADE);
    const other = stage.nodes[0].client.duplicate({ db: 3 });
    onTestFinished(() => (other.disconnect(), stage.close()));
    await Promise.all([stage.client, other].map((client) => client.set('rules', PRIVATE)));
    await stage.start([[1500, () => ['GET', 'rules']]], other);
    await sleep(2000);
    const sampled = await stage.triage('hotkeys');
    expect([sampled.suspects, sampled.summary]).toEqual([
      [],
      expect.stringContaining('database 3'),
    ]);
    expect((await stage.triage('free')).suspects).toEqual([]);
    await stage.allow('-monitor');
    expect((await stage.triage('hotkeys')).suspects).toEqual([]);
  });

  test('for reads of keys that do not exist, until a sample shows them', async ({
    expect,
    onTestFinished,
  }) => {
    const stage = await Stage.open(ARCADE);
    onTestFinished(() => stage.close());
    await stage.client.set('rules', PRIVATE);
    await stage.start([
      [1500, (turn) => ['GET', `price:gone${turn}`]],
      [20, () => ['GET', 'rules']],
    ]);
    expect(await stage.triage('free')).toMatchObject({
      suspects: [],
      summary: expect.stringMatching(/^No line can be named: GET is/),
      wantsSample: true,
    });
    expect(nameOf((await stage.triage('hotkeys')).suspects[0].lines[0])).toBe('price');
  });

  test('for a command that no line sends to those keys', async ({ expect, onTestFinished }) => {
    const stage = await Stage.open(ARCADE);
    onTestFinished(() => stage.close());
    await stage.client.hset('plays', 'chess', 1);
    await stage.start([[1500, () => ['HGET', 'plays', 'chess']]]);
    for (const method of ['hotkeys', 'monitor', 'free'] as const) {
      const [{ key, lines, fix }] = (await stage.triage(method)).suspects;
      expect([key.key, lines, fix]).toEqual(['plays', [], undefined]);
    }
  });
});
