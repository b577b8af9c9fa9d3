// The clients that fixes are written for, each as a program would build it.

export interface Target {
  name: string;
  library: 'ioredis' | 'node-redis' | 'upstash';
  /** The package that the program imports, and the folder of node_modules that stands for it. */
  package: { name: string; version: string; installed: string };
  cluster: boolean;
  /** The module that exports `redis`, `open` and `close`. */
  module: string;
}

const URL = "process.env.KEYHEAT_TEST_URL ?? ''";

function ioredis(cluster: boolean, options = '{}'): Target {
  const module = `import { ${cluster ? 'Cluster' : 'Redis'} } from 'ioredis';

export const redis = ${cluster ? `new Cluster([${URL}], ${options})` : `new Redis(${URL}, ${options})`};
export const open = () => redis.ping();
export const close = () => redis.quit();
`;
  const name = `ioredis${cluster ? ' cluster' : ''}${options === '{}' ? '' : ' with a prefix'}`;
  return {
    name,
    library: 'ioredis',
    package: { name: 'ioredis', version: '6.2.0', installed: 'ioredis' },
    cluster,
    module,
  };
}

function nodeRedis(major: number, cluster: boolean): Target {
  const module = `import { ${cluster ? 'createCluster' : 'createClient'} } from 'redis';

export const redis = ${cluster ? `createCluster({ rootNodes: [{ url: ${URL} }] })` : `createClient({ url: ${URL} })`};
export const open = () => redis.connect();
export const close = () => redis.${major === 4 ? 'quit' : 'close'}();
`;
  const installed = major === 6 ? 'redis' : `redis${major}`;
  const name = `node-redis ${major}${cluster ? ' cluster' : ''}`;
  return {
    name,
    library: 'node-redis',
    package: { name: 'redis', version: `${major}.0.0`, installed },
    cluster,
    module,
  };
}

export const IOREDIS = ioredis(false);
export const IOREDIS_CLUSTER = ioredis(true);
export const NODE_REDIS = nodeRedis(6, false);

export const UPSTASH: Target = {
  name: 'Upstash',
  library: 'upstash',
  package: { name: '@upstash/redis', version: '1.41.1', installed: '@upstash/redis' },
  cluster: false,
  module: `import { Redis } from '@upstash/redis';

export const redis = new Redis({ url: ${URL}, token: 'test', responseEncoding: false, enableTelemetry: false });
export const open = async () => {};
export const close = async () => {};
`,
};

export const TARGETS = [
  IOREDIS,
  IOREDIS_CLUSTER,
  ioredis(true, "{ keyPrefix: 'shop:' }"),
  ...[4, 5].map((major) => nodeRedis(major, false)),
  NODE_REDIS,
  ...[4, 5, 6].map((major) => nodeRedis(major, true)),
  UPSTASH,
];

/** Programs are written with node-redis's method names, which the other clients have in lower case. */
export function spell(code: string, target: Target): string {
  return target.library === 'node-redis'
    ? code
    : code.replace(/\bredis\.(?!scanStream)(\w+)(?=[(<])/g, (call) => call.toLowerCase());
}
