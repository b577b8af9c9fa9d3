import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startRedis, type TestServer } from '../support/redis-server';
import { IMPORT } from './scenarios/scenario';
import { bundle, start } from './support/deployments';
import { Project } from './support/project';

describe('bound-growth, once its limit is filled in', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startRedis()));
  afterAll(() => server.stop());

  async function afterThreeAdds(add: string, between = async () => {}) {
    const project = new Project({
      'app.ts': `${IMPORT}export const add = (id: string) => ${add}; // here\n`,
    });
    await project.fix('bound-growth');
    project.write(
      'app.ts',
      project
        .read('app.ts')
        .replace(/(_LENGTH) = .*/, '$1 = 2;')
        .replace(/(_SECONDS) = .*/, '$1 = 500;'),
    );
    await server.client.flushall();
    const app = await start(project, bundle(project), server.url);
    for (const id of ['1', '2', '3']) await app.add(id).then(id === '1' ? between : undefined);
    await app.close();
  }

  it.each([
    ["redis.lpush('log', id)", ['LRANGE', 'log', 0, -1], ['3', '2']],
    ["redis.rpush('log', id)", ['LRANGE', 'log', 0, -1], ['2', '3']],
    ["redis.zadd('log', id, id)", ['ZRANGE', 'log', 0, -1], ['2', '3']],
  ])('keeps the newest after %s', async (add, read, kept) => {
    await afterThreeAdds(add);
    expect(await server.client.call(...read)).toEqual(kept);
  });

  it('sets an expiry once, so that it fires on a busy key', async () => {
    await afterThreeAdds("redis.sadd('log', id)", async () => {
      expect(await server.client.ttl('log')).toBeGreaterThan(400);
      await server.client.expire('log', 100);
    });
    expect(await server.client.ttl('log')).toBeLessThanOrEqual(100);
  });
});
