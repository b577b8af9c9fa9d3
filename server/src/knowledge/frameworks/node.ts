import type { Framework } from './framework';

/** The language's and the runtime's own ways to run a function, with `async` and `throng`. */
export const node: Framework = {
  registrations: [
    { calls: 'createServer serve', trigger: 'global' },
    { calls: 'setInterval', trigger: 'timer' },
    { calls: 'catch', trigger: 'failure' },
    {
      calls: 'on once',
      first: /^(?:error|uncaughtException|unhandledRejection)$/,
      trigger: 'failure',
    },
    {
      calls: 'on once',
      first: /^(?:SIG[A-Z\d]+|exit|beforeExit|ready|connect|listening)$/,
      trigger: 'start-up',
    },
    { calls: 'throng', trigger: 'start-up' },
    { calls: 'listen', onRouter: true, trigger: 'start-up' },
    { calls: 'on', first: /^p?message$/, trigger: 'job' },
    {
      calls: `then finally forEach map flatMap filter some every find reduce from all allSettled race
        Promise setTimeout setImmediate nextTick queueMicrotask
        waterfall series parallel parallelLimit each eachSeries eachLimit`,
      trigger: 'inline',
    },
  ],
};
