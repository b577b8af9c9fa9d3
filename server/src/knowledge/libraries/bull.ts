// Bull and BullMQ, alone or through NestJS. Both keep every finished job unless told otherwise.
import type { Queue, Retention } from '../../model/library';
import type { Location } from '../../model/location';
import { firstOption, isUrl, moduleOptions, orDefault } from './library';
import type {
  Given,
  Labeller,
  Library,
  Made,
  MethodCall,
  Operation,
  Surroundings,
  Text,
} from './library';

/** A queue as the code sets it up. Of its layers of options, the first that has one wins. */
interface Setup {
  name: Given | string;
  layers: Given[];
  at?: Location;
}

/** The key that holds the jobs in each state, those that can grow most first. */
const STATES: Record<string, [key: string, command: string]> = {
  completed: ['completed', 'ZRANGE'],
  delayed: ['delayed', 'ZRANGE'],
  failed: ['failed', 'ZRANGE'],
  waiting: ['wait', 'LRANGE'],
  wait: ['wait', 'LRANGE'],
  paused: ['paused', 'LRANGE'],
  prioritized: ['prioritized', 'ZRANGE'],
  active: ['active', 'LRANGE'],
};
const GETTERS = ['Completed', 'Delayed', 'Failed', 'Waiting', 'Prioritized', 'Active'];
const WORKERS = ['Worker', 'WorkerPro', 'Processor'];

export const bull: Library = {
  name: 'BullMQ or Bull',
  packages: ['bull', 'bullmq', '@taskforcesh/bullmq-pro', '@nestjs/bull', '@nestjs/bullmq'],
  prefix: 'bull:',
  words: ['queue', 'removeOnComplete'],
  methods: [
    ...['add', 'addBulk', 'upsertJobScheduler', 'clean', 'obliterate', 'on', 'getJob', 'getJobs'],
    ...GETTERS.map((state) => `get${state}`),
  ],

  onMake(made, around) {
    if (made.name === 'InjectQueue') return [];
    return setupsOf(made, around).map((setup) =>
      WORKERS.includes(made.name)
        ? scripted('works', setup, retentionOf(setup.layers, around))
        : scripted('opens', setup, {
            ...retentionOf([defaultsOf(setup)], around),
            hasDefaults: defaultsOf(setup).state !== 'absent',
            isSetNowhere: !around.mentions('removeOnComplete'),
          }),
    );
  },

  onCall(call, around) {
    return setupsOf(call.receiver, around).flatMap((setup) => {
      const { method, args } = call;
      if (method === 'getJob') return removesFinished(around) ? cleaning(setup, 'now') : [];
      if (method.startsWith('get')) return listing(call, setup, around);
      const removesEach = (): boolean =>
        /completed$/.test(args.at(0).glob) && args.at(1).calls('remove');
      if (method === 'on' && !removesEach()) return [];
      if (['on', 'clean', 'obliterate'].includes(method))
        return cleaning(setup, method === 'on' ? 'repeated' : 'now');
      return jobOptionsOf(call).map((options) =>
        scripted('adds', setup, {
          ...retentionOf([options, defaultsOf(setup)], around),
          timing: timingOf(method, options),
          isBulk: method === 'addBulk',
          isLight: method === 'add' && args.at(dataIndexOf(call)).isSpeltOut,
        }),
      );
    });
  },
};

function setupsOf(made: Made, around: Surroundings): Setup[] {
  const { name, args, at } = made;
  const named = (layers: Given[]): Setup[] =>
    args
      .at(0)
      .each()
      .map((given) => ({ name: given, layers, at }));
  if (name === 'InjectQueue') return injected(made, around);
  if (name.startsWith('BullModule.registerQueue')) return registered(made, around);
  if (name === 'Processor') {
    const options = args.at(0).option('name');
    const layers = [args.at(1), ...sharedOptions(around)];
    return options.state === 'set' ? [{ name: options, layers, at }] : named(layers);
  }
  // Bull takes a URL before its options, and its default export is the queue.
  if (made.package === 'bull' && ['', 'Queue'].includes(name))
    return named([args.at(args.count > 2 || isUrl(args.at(1)) ? 2 : 1)]);
  if (['Queue', 'QueuePro'].includes(name)) return named([args.at(1)]);
  return WORKERS.includes(name) ? named([args.at(2)]) : [];
}

/** NestJS spreads a queue's options over those of `forRoot`, one level deep. */
function registered(made: Made, around: Surroundings): Setup[] {
  return ownOptions(made).flatMap((options) => {
    const layers = [moduleOptions(made, options), ...sharedOptions(around)];
    return namesIn(options).map((name) => ({ name, layers, at: made.at }));
  });
}

function ownOptions({ args }: Made): Given[] {
  return Array.from({ length: args.count }, (_, index) => args.at(index).each()).flat();
}

function namesIn(options: Given): Setup['name'][] {
  const name = options.option('name');
  return name.state === 'absent' ? ['default'] : name.each();
}

const asRoot: Labeller = ({ name }) => (name.startsWith('BullModule.forRoot') ? ['root'] : []);

const byQueueName: Labeller = (made) =>
  made.name.startsWith('BullModule.registerQueue')
    ? ownOptions(made).flatMap(namesIn).map(globOf)
    : [];

function sharedOptions(around: Surroundings): Given[] {
  return around
    .made(asRoot, 'root')
    .map((root) => moduleOptions(root, root.args.at(root.args.count - 1)));
}

/** Each module that uses a queue registers it, so one name may have several setups. */
function injected({ args }: Made, around: Surroundings): Setup[] {
  const name = args.count > 0 ? args.at(0) : 'default';
  const found = around
    .made(byQueueName, globOf(name))
    .flatMap((made) => registered(made, around))
    .filter((setup) => globOf(setup.name) === globOf(name));
  const layers = found.flatMap((setup) => setup.layers);
  return [{ name, layers: found.length > 0 ? layers : [args.at(1).result()], at: found[0]?.at }];
}

function globOf(name: Given | string): string {
  return typeof name === 'string' ? name : name.glob;
}

function keyOf({ name, layers }: Setup, suffix: string): Text {
  const own = firstOption(layers, 'prefix');
  const connections = layers.map((layer) => layer.option('redis'));
  const prefix = own.state === 'set' ? own : firstOption(connections, 'keyPrefix');
  return [orDefault(prefix, 'bull'), ':', name, ':', suffix];
}

function defaultsOf({ layers }: Setup): Given {
  return firstOption(layers, 'defaultJobOptions');
}

function retentionOf(
  layers: Given[],
  around: Surroundings,
): Pick<Queue, 'completed' | 'failed' | 'trimsAll'> {
  const read = (name: string): Retention => {
    const { state, constant, isSetting } = firstOption(layers, name);
    if (state === 'set') return constant === false ? 'kept' : 'limited';
    // Options that cannot be read do not hold a setting that no file names, unless they are loaded.
    return state === 'unknown' && (isSetting || around.mentions(name)) ? 'unknown' : 'unset';
  };
  const completed = read('removeOnComplete');
  const trimsAll =
    completed === 'limited' && firstOption(layers, 'removeOnComplete').constant !== true;
  return { completed, failed: read('removeOnFail'), trimsAll };
}

function jobOptionsOf(call: MethodCall): Given[] {
  const { method, args } = call;
  if (method === 'upsertJobScheduler') return [args.at(2).option('opts')];
  if (method === 'addBulk')
    return args
      .at(0)
      .each()
      .map((job) => job.option('opts'));
  return [args.at(dataIndexOf(call) + 1)];
}

/** In Bull a job's name is optional. */
function dataIndexOf({ receiver, args }: MethodCall): number {
  const mayBeUnnamed = args.count <= 2 && receiver.package.endsWith('bull');
  return mayBeUnnamed && !args.at(0).isText ? 0 : 1;
}

function timingOf(method: string, options: Given): Queue['timing'] {
  if (method === 'upsertJobScheduler' || options.option('repeat').state === 'set')
    return 'repeated';
  return options.option('delay').state === 'set' ? 'delayed' : 'now';
}

/** Both libraries change a queue only through their own scripts. */
function scripted(
  does: Operation['use']['does'],
  setup: Setup,
  facts: Omit<Queue, 'name'>,
): Operation {
  return {
    sends: [['EVALSHA', '', '1', keyOf(setup, '*')]],
    use: { does, queues: [{ name: globOf(setup.name), openedAt: setup.at, ...facts }] },
  };
}

function cleaning(setup: Setup, timing: Queue['timing']): Operation {
  return scripted('cleans', setup, { completed: 'limited', failed: 'limited', timing });
}

/** Who turns `removeOnComplete` off may remove each job once it has finished. Others only cancel jobs. */
function removesFinished(around: Surroundings): boolean {
  return (
    around.mentions('removeOnComplete') &&
    around.isBeside('remove') &&
    ['getState', 'isCompleted'].some(around.isBeside)
  );
}

/** With no range, a getter returns every job in its state. */
function listing({ method, args }: MethodCall, setup: Setup, around: Surroundings): Operation[] {
  const first = method === 'getJobs' ? 1 : 0;
  const asked = first
    ? args
        .at(0)
        .each()
        .map(({ glob }) => glob)
    : [method.slice('get'.length).toLowerCase()];
  const state = Object.keys(STATES).find((name) => asked.includes(name));
  const [key, command] = STATES[state ?? 'completed'];
  const [start, end] = ['0', '-1'].map((fallback, index) =>
    args.count > first + index ? args.at(first + index) : fallback,
  );
  const queue = { name: globOf(setup.name), openedAt: setup.at };
  return [
    {
      sends: [[command, keyOf(setup, key), start, end]],
      use: {
        does: 'lists',
        state: state ?? (args.count === 0 ? 'completed' : undefined),
        queues: [{ ...queue, ...retentionOf([defaultsOf(setup)], around) }],
      },
    },
  ];
}
