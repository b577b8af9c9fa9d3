import { describe, expect, it } from 'vitest';
import { cronPeriodMs } from '../../server/src/knowledge/frameworks';
import { writeFixture } from '../support/fixture';

const STORE = `//// store.ts
  import Redis from 'ioredis';
  const redis = new Redis();
  export const load = () => redis.get('menu');
`;

/** The witness of the one read in STORE, when `files` use it. A lone text is `app.ts`. */
async function witnessIn(files: string) {
  const named = files.startsWith('////') ? files : `//// app.ts\n${files}`;
  const withImports = named.replace(/^\s*\/\/\/\/ (.*\.tsx?)$/gm, (header, path) => {
    const up = '../'.repeat(path.split('/').length - 1) || './';
    return `${header}\nimport { load } from '${up}store';`;
  });
  const { keyMap } = await writeFixture(STORE + withImports).engine.analyse();
  return keyMap.calls.find(({ command }) => command === 'GET')!.witness!;
}

const runs = (runner: string) => async (_, files) =>
  expect(await witnessIn(files)).toMatchObject({ runner, path: 'always' });

describe('a route', () =>
  it.each([
    ['Express', `const site = express(); site.get('/menu', async (q, s) => s.send(await load()));`],
    ['by reference', `async function show() { await load(); } router.get('/', wrap(show));`],
    ['a chained router', `express.Router().route('/menu').get(() => load());`],
    [
      'a bound method',
      `class Menu { show() { return load(); } add(r) { r.get('/', this.show.bind(this)); } }`,
    ],
    ['Koa, by name', `const pages = new Router(); pages.post('menu.list', auth(), () => load());`],
    ['Fastify', `fastify.route({ url: '/', handler: async () => load() });`],
    ['hapi', `server.route({ method: 'GET', path: '/menu', options: { handler: () => load() } });`],
    [
      'Hono',
      `export default new Hono().get('/a', (c) => c.text('')).get('/b', async (c) => load());`,
    ],
    ['a factory', `const show = () => async (req, res) => load(); router.get('/menu', show());`],
    ['an own helper', `const page = (path, h) => app.get(path, h); page('/menu', () => load());`],
    [
      'NestJS',
      `class S { all() { return load(); } } @Controller('menu') class C { constructor(private s: S) {} @Get() list() { return this.s.all(); } }`,
    ],
    ['Next.js', `//// app/menu/route.ts\nexport const GET = withAuth(async () => load());`],
    [
      'Next.js pages',
      `//// src/pages/api/menu.ts\nexport default async function list() { return load(); }`,
    ],
    [
      'a server action',
      `//// act.tsx\n//// more.js\n'use server';\nimport { load } from './store'; export async function order() { await load(); }`,
    ],
    ['SvelteKit', `//// src/routes/menu/+server.ts\nexport const GET = () => load();`],
    ['Nuxt', `//// server/api/menu.get.ts\nexport default defineEventHandler(() => load());`],
    ['Remix', `//// app/routes/menu.tsx\nexport const loader = () => load();`],
    [
      'tRPC',
      `const open = initTRPC.create().procedure; export const r = { menu: open.input(x).query(() => load()) };`,
    ],
    ['a resolver', `export const resolvers = { Query: { menu: (_, args, context) => load() } };`],
    ['a socket', `io.on('connection', (socket) => socket.on('move', () => load()));`],
    [
      'a configured one',
      `//// keyheat.json\n{ "entryPoints": ["bus.answer"] }\n//// app.ts\nbus.answer('x', () => load());`,
    ],
    [
      'middleware of a small router',
      `const r = express.Router(); r.use(() => load()); r.get('/a', h);`,
    ],
    ['middleware under a path', `const app = express(); app.use('/shop', () => load());`],
    ['a word inside a name', `app.get('/badminton/health-plans', () => load());`],
    ['the status of an order', `app.get('/orders/:id/status', () => load());`],
    [
      'an owner or an admin',
      `app.get('/a', (req) => { if (!owns(req) && !req.user.isAdmin) throw 1; return load(); });`,
    ],
    [
      'a guard in name only',
      `const adminLog = (q, s, next) => next(); app.get('/a', adminLog, () => load());`,
    ],
    ['users among the roles', `app.get('/a', allow(['admin', 'member']), () => load());`],
  ])('is recognised: %s', runs('route')));

describe('every request', () =>
  it.each([
    [
      'Express',
      `const site = express(); site.use(async (q, s, next) => { await load(); next(); });`,
    ],
    ['after the response', `app.use((q, s, next) => { s.on('finish', () => load()); next(); });`],
    ['for those signed in', `app.use((req, s, next) => { if (req.user) load(); next(); });`],
    [
      'a factory in another file',
      `//// mw.ts\nexport const menus = () => (q, s, n) => load();\n//// app.ts\nimport { menus } from './mw'; app.use('/api', menus());`,
    ],
    ['Fastify', `app.addHook('onRequest', async () => { await load(); });`],
    ['hapi', `server.ext('onPreAuth', async (request, h) => load());`],
    ['Next.js', `//// src/middleware.ts\nexport const middleware = () => load();`],
    ['SvelteKit', `//// src/hooks.server.ts\nexport const handle = () => load();`],
    ['a GraphQL context', `new ApolloServer({ context: () => load() });`],
    [
      'a NestJS guard',
      `//// guard.ts\n@Injectable() export class Gate { canActivate() { return load(); } }\n//// app.ts\nimport { Gate } from './guard'; export const p = { provide: APP_GUARD, useClass: Gate };`,
    ],
  ])('is recognised: %s', runs('every-request')));

describe('staff', () => {
  const gate = `function gate(req, res, next) { if (req.user.role !== 'admin') return res.sendStatus(403); next(); }`;
  it.each([
    ['middleware', `${gate} app.post('/a', gate, () => load());`],
    [
      'middleware that passes an error',
      `const gate = (q, s, next) => (q.user.isStaff ? next() : next(new Error())); app.post('/a', gate, () => load());`,
    ],
    [
      'an early return',
      `app.get('/a', (req) => { if (!req.user?.isModerator) return null; return load(); });`,
    ],
    [
      'an assertion',
      `function check(u) { if (!u.roles.includes('admin')) throw new Error(); } app.get('/a', (req) => { check(req.user); return load(); });`,
    ],
    [
      'a shared secret',
      `app.get('/a', (req) => { if (req.query.key !== process.env.JOB_SECRET) throw 1; return load(); });`,
    ],
    ['a role given to a guard', `app.get('/a', auth({ role: Role.Admin }), () => load());`],
    [
      'the router’s middleware',
      `${gate} const r = express.Router(); r.use(gate); r.get('/a', () => load());`,
    ],
    [
      'where the router is mounted',
      `//// tools.ts\nconst r = Router(); r.get('/a', () => load()); export default r;\n//// app.ts\nimport tools from './tools'; ${gate} app.use('/tools', gate, tools);`,
    ],
    [
      'the path that it is mounted under',
      `const r = Router(); r.get('/a', () => load()); app.use('/admin', r);`,
    ],
    [
      'a Fastify option',
      `fastify.get('/a', { preHandler: [async (q, reply) => { if (!q.user.admin) return reply.code(403); }] }, () => load());`,
    ],
    [
      'a Fastify prefix',
      `app.register(async (scope) => { scope.get('/a', () => load()); }, { prefix: '/admin' });`,
    ],
    [
      'a procedure builder',
      `//// trpc.ts\nconst only = t.middleware(({ ctx, next }) => { if (!ctx.user.isModerator) throw 1; return next(); }); export const crew = t.procedure.use(only);\n//// app.ts\nimport { crew } from './trpc'; export const r = { a: crew.input(x).query(() => load()) };`,
    ],
    [
      'a wrapper',
      `//// pages/api/a.ts\nconst crew = (h) => async (q, s) => { if (!q.user.isAdmin) return s.end(); return h(q, s); }; export default crew(() => load());`,
    ],
    [
      'a NestJS guard',
      `class Crew { canActivate(c) { return c.user.role === Role.Admin; } } @Controller() @UseGuards(Crew) class C { @Get() a() { return load(); } }`,
    ],
  ])('are told by %s', async (_, files) => expect((await witnessIn(files)).runner).toBe('staff'));
});

it.each([
  ['timer', `setInterval(() => load(), 30 * 1000);`],
  ['timer', `export async function poll() { await load(); setTimeout(poll, 500); }`],
  ['timer', `export async function wait() { for (;;) { await load(); await sleep(250); } }`],
  ['timer', `class Jobs { @Cron(CronExpression.EVERY_10_SECONDS) run() { return load(); } }`],
  ['schedule', `setInterval(load, 3_600_000);`],
  ['schedule', `defineJob('menus', '0 3 * * *', () => load());`],
  ['schedule', `CronJob.from({ cronTime: '*/5 * * * *', onTick: () => load() });`],
  ['unknown', `app.use((error, req, res, next) => load());`],
  [
    'unknown',
    `const tools = () => ({ wipe: () => load() }); app.use((req) => (req.tools = tools()));`,
  ],
  [
    'route',
    `function again() { if (locked) return setTimeout(again, 500); return load(); } app.get('/', () => again());`,
  ],
  [
    'route',
    `const later = { schedule: (work) => setImmediate(work) }; app.get('/', () => later.schedule(() => load()));`,
  ],
  ['job', `new Worker('menus', async () => load());`],
  ['probe', `app.get('/api/health', () => load());`],
  ['start-up', `async function prepare() { await load(); } prepare();`],
  ['start-up', `@Injectable() class S { onModuleInit() { return load(); } }`],
  ['unknown', `somePlugin.provide('menu', () => load());`],
  ['test', `app.get('/a', () => process.env.NODE_ENV === 'test' && load());`],
])('%s: %s', async (runner, files) => expect((await witnessIn(files)).runner).toBe(runner));

it.each([
  ['sometimes', `if (req.query.full) await load();`],
  ['sometimes', `if (!req.path.startsWith('/menu')) return; await load();`],
  ['sometimes', `if (!req.query.scopes) return; await load();`],
  ['always', `if (!req.body.id) return res.sendStatus(400); await load();`],
  ['always', `if (!req.body.id) throw new Error(); await load();`],
  ['seldom', `try { await work(); } catch { await load(); }`],
  ['seldom', `await work().catch(() => load());`],
  ['seldom', `if (Math.random() < 0.01) await load();`],
  ['seldom', `const hit = await other.get(req.url); if (hit) return res.send(hit); await load();`],
  ['seldom', `await aside(req.url, () => load());`],
  ['cached', `await held('menu', () => load());`],
  ['cached', `await once();`],
  ['cached', `await kept();`],
  ['always', `if (state.busy) return; state.busy = true; await load();`],
  ['always', `await concertCache.run(() => load());`],
])('a path is %s in %s', async (path, body) => {
  const helpers = `const map = new Map(), once = memoize(() => ${body.includes('once') ? 'load()' : '1'});
    function keep(make) { let value, until = 0; return async () => { if (Date.now() < until) return value; value = await make(); until = Date.now() + 9; return value; }; }
    const kept = keep(() => ${body.includes('kept') ? 'load()' : '1'});
    const state = {}, concertCache = { run: (work) => work() };
    function held(id, make) { if (map.has(id)) return map.get(id); const made = make(); map.set(id, made); return made; }
    async function aside(id, make) { const hit = await other.get(id); if (hit !== null) return hit; return make(); }`;
  const witness = await witnessIn(`${helpers} app.get('/a', async (req, res) => { ${body} });`);
  expect(witness).toMatchObject({ runner: 'route', path });
});

it.each([
  [`show({ all: true })`, 'route', 'sometimes'],
  [`show({ all: true, owner: req.query.owner })`, 'route', 'seldom'],
  [`show({ owner: req.query.owner })`, 'nobody', 'sometimes'],
])('a caller’s arguments decide a branch: %s', async (call, runner, path) => {
  const witness = await witnessIn(`
    function show({ all, owner }) { if (owner) mine(owner); else if (all) load(); }
    app.get('/a', (req) => ${call});`);
  expect(witness).toMatchObject({ runner, path });
});

it.each([
  ['timer', `function poll() { load(); setTimeout(poll, 500); } poll();`],
  ['timer', `function poll() { load(); if (!stopped) setTimeout(poll, 500); } poll();`],
  ['start-up', `function wait() { if (isUp()) load(); else setTimeout(wait, 500); } wait();`],
  [
    'start-up',
    `function step(n) { if (n > 0) setTimeout(step, 25, n - 1); else load(); } step(9);`,
  ],
  ['nobody', `app.get('/a', () => { return; load(); });`],
  ['route', `app.get('/a', () => { return show(); function show() { load(); } });`],
  [
    'job',
    `@Processor('menus') class Menus extends WorkerHost { process(work) { return load(); } }`,
  ],
  ['job', `export const processMenu = async (job) => load();`],
  ['unknown', `export const enqueue = async (job) => load();`],
  ['route', `export default { name: 'menu', execute: (interaction) => load() };`],
  ['route', `export const menu = { type: Menu, resolve: (shop, args, req) => load() };`],
  ['route', `export const menu = (_, { id }, { user }) => load();`],
  ['schedule', `export const unused = () => load(); setInterval(() => load(), 600_000);`],
  ['route', `//// api/menu.ts\nexport default () => load();`],
  [
    'start-up',
    `//// api/menu.ts\nexport default () => load();\n//// app.ts\nimport menu from './api/menu'; menu();`,
  ],
  ['test', `if (process.env.TEST_RESET) load();`],
  ['unknown', `const bus = Bus.getInstance(); bus.on('changed', () => load());`],
  [
    'staff',
    `const stop = (why) => { throw new Error(why); };
    app.get('/a', (req) => { if (!req.user.isAdmin) stop('no'); load(); });`,
  ],
  [
    'route',
    `const note = (why) => console.log(why);
    app.get('/a', (req) => { if (!req.user.isAdmin) note('no'); load(); });`,
  ],
  [
    'staff',
    `const requireMod = (opts) => (req, res, next) => (allowed(req, opts) ? next() : res.end());
    const isModGuard = requireMod; app.get('/a', isModGuard({}), () => load());`,
  ],
  [
    'route',
    `//// menus.ts\nexport default class Menus { all() { return load(); } }
    //// shop.ts\nimport Store from './menus'; export const shop = { menus: new Store() };
    //// app.ts\nimport { shop } from './shop'; app.get('/a', () => shop.menus.all());`,
  ],
  [
    'route',
    `//// plan.ts\nexport interface Plan { loadWholeMenu(): unknown }
    //// kitchen.ts\nimport { Plan } from './plan';
    export class Kitchen implements Plan { loadWholeMenu() { return load(); } }
    //// app.ts\nimport { Plan } from './plan';
    app.get('/a', () => plugins.current().loadWholeMenu());`,
  ],
])('%s runs %s', async (runner, files) => expect((await witnessIn(files)).runner).toBe(runner));

it('sees a local cache whose hit returns under nested conditions', async () => {
  const witness = await witnessIn(`let menu, loadedAt;
    async function current() {
      if (loadedAt > Date.now() - 60_000) { if (menu) return menu; }
      loadedAt = Date.now();
      return (menu = await load());
    }
    app.get('/a', () => current());`);
  expect(witness.path).toBe('cached');
});

it.each([
  ['cached', `const hit = local.get('menu'); if (hit && hit.until > Date.now()) return hit.menu;`],
  ['seldom', `const cached = peek(); if (isValid(cached)) return cached; putInCache();`],
  ['always', `const cached = peek(); if (cached) return cached;`],
])('a path is %s after %s', async (path, check) => {
  const witness = await witnessIn(`function current() { ${check} return load(); }
    app.get('/a', () => current());`);
  expect(witness.path).toBe(path);
});

it('names a decorated route with its class’s prefix', async () => {
  const files = `@Controller('menus') @ApiTags('food') class C { @Get(':id') one() { return load(); } }`;
  expect((await witnessIn(files)).route).toBe('GET /menus/:id');
});

it('gives a decorated RPC no HTTP method', async () => {
  const files = `@Controller() class C { @GrpcMethod('Menus', 'One') one() { return load(); } }`;
  expect((await witnessIn(files)).route).toBe('/Menus');
});

it('cites the busiest of several chains, from its entry point down', async () => {
  const { chain, runner } = await witnessIn(`app.get('/about', () => load());
    const viaOne = () => load();
    const viaTwo = () => viaOne();
    app.use(() =>
      viaTwo());`);
  expect(runner).toBe('every-request');
  expect(chain.map(({ file, line }) => `${file.split('/').pop()}:${line}`).join(' ')).toBe(
    'app.ts:5 app.ts:6 app.ts:4 app.ts:3 store.ts:3',
  );
});

it.each([
  ['* * * * *', 60_000],
  ['*/5 * * * * *', 5000],
  ['*/15 * * * *', 900_000],
  ['0 3 * * MON', 3_600_000],
  ['1 2 3', undefined],
])('the period of %s', (text, period) => expect(cronPeriodMs(text)).toBe(period));

it('follows an edit of a guard, a mount or a caller in another file', async () => {
  const files = {
    'gate.ts': ['(q, s, next) => next()', '(q, s, next) => q.user.isAdmin && next()'].map(
      (gate) => `export const gate = ${gate};`,
    ),
    'app.ts': ['/shop', '/internal'].map(
      (path) => `import r from './routes'; app.use('${path}', r);`,
    ),
    'routes.ts': ['r.get("/a", gate, show)', 'setInterval(show, 1000)'].map(
      (use) => `import { gate } from './gate'; import { load } from './store';
        const r = Router(), show = () => load(); ${use}; export default r;`,
    ),
  };
  const first = Object.entries(files).map(([name, [text]]) => `//// ${name}\n${text}\n`);
  const { root, engine } = writeFixture(STORE + first.join(''));
  const runner = async () => (await engine.analyse()).keyMap.calls[0].witness!.runner;
  const runners = [await runner()];
  for (const [name, [before, after]] of Object.entries(files)) {
    for (const text of [after, before]) {
      engine.setBuffer(`${root}/${name}`, text, 'typescript');
      runners.push(await runner());
    }
  }
  expect(runners.join(' ')).toBe('route staff route staff route timer route');
});

it.each([
  ['route', `@WebSocketGateway() class Hall { handleConnection() { return load(); } }`],
  ['start-up', `throng({ workers: 2, start() { load(); } });`],
  ['start-up', `async.waterfall([(next) => load()]);`],
  ['start-up', `fs.readFile('menu.json', (error, text) => load());`],
  ['unknown', `const bus = new Bus(); app.get('/a', () => bus.on('changed', () => load()));`],
  ['route', `app.get('/a', (req, res) => res.on('finish', () => load()));`],
  ['schedule', `scheduleJob({ hour: 1, minute: 0 }, () => load());`],
])('a callback is run by %s in %s', (runner, files) => runs(runner)(undefined, files));

it('does not take a wait with a deadline for a timer', async () => {
  const files = `app.post('/drain', async () => { while (Date.now() < end) { await load(); await sleep(200); } });`;
  expect((await witnessIn(files)).runner).toBe('route');
});

it.each([
  ['server/api/menu/index.post.ts', { runner: 'route', route: 'POST /api/menu' }],
  ['server/routes/menu.ts', { runner: 'route', route: '/menu' }],
  ['server/api/menu/debug.get.ts', { runner: 'staff' }],
])('reads the Nuxt route %s', async (file, witness) => {
  const files = `//// ${file}\nexport default defineEventHandler(() => load());`;
  expect(await witnessIn(files)).toMatchObject(witness);
});

it('takes a result that is loaded only while it is missing for cached', async () => {
  const files = `let menu; app.get('/menu', async (req, res) => { if (!menu) menu = await load(); res.json(menu); });`;
  expect((await witnessIn(files)).path).toBe('cached');
});

it.each([
  ['/admin/cron/digest', 'schedule'],
  ['/digest-cron', 'schedule'],
  ['/admin/pause-cron', 'staff'],
])('takes %s to be run by: %s', async (path, runner) =>
  expect((await witnessIn(`app.post('${path}', () => load());`)).runner).toBe(runner),
);

it.each([
  ['signature', 'sometimes'],
  ['token', 'always'],
])('in middleware that passes on a request with no %s, the rest runs %s', async (name, path) => {
  const files = `app.use((req, res, next) => { const ${name} = read(req); if (!${name}) return next(); return load(); });`;
  expect(await witnessIn(files)).toMatchObject({ runner: 'every-request', path });
});
