import { expect, it } from 'vitest';
import { writeFixture } from '../support/fixture';

/** Each file that is not the application's is marked `// => role`. */
async function expectRoles(fixture: string) {
  const { root, marks, engine } = writeFixture(fixture);
  const analysis = await engine.analyse();
  const found = [...analysis.files]
    .filter((file) => analysis.roleOf(file) !== 'application')
    .map((file) => [file.slice(root.length + 1), analysis.roleOf(file)]);
  const marked = [...marks].map(([place, role]) => [place.split(':')[0], role]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(marked));
}

it('tells a test by its framework, whatever it is called', () =>
  expectRoles(`
    //// src/checks/cart.ts
    import { test } from 'node:test'; // => test
    //// src/verify.js
describe('the cart', () => {}); // => test
    //// src/inline.ts
    import { it } from 'vitest';
    if (import.meta.vitest) it('adds', () => {});
    //// src/notes.ts
    // import { it } from 'vitest';
  `));

it('takes names for whole words, and as a last resort', () =>
  expectRoles(`
    //// src/__e2e__/cart.ts
    export {}; // => test
    //// src/cart.servertest.ts
    export {}; // => test
    //// db/seeds/users.ts
    export {}; // => script
    //// src/contests/latest.ts
    //// src/transcripts/client.ts
    //// app/api/billing/upgrade/route.ts
    //// app/api/fixtures/route.ts
    //// scripts/take.lua
    //// config_examples/pool.js
    export {}; // => script
    //// examples/shop/package.json
    {}
    //// examples/shop/server.ts
    export {}; // => script
    //// packages/mock-smtp/package.json
    {}
    //// packages/mock-smtp/server.ts
    export {}; // => script
  `));

it('what the application imports is its own, but for types, comments and migrations', () =>
  expectRoles(`
    //// src/index.ts
    import '../scripts/warm';
    import './test/typing';
    import type { Row } from '../scripts/report';
    // import '../scripts/old';
    import './migrations/001';
    //// scripts/warm.ts
    import './shared';
    //// scripts/shared.ts
    //// src/test/typing.ts
    //// scripts/report.ts
    export {}; // => script
    //// scripts/old.ts
    export {}; // => script
    //// src/migrations/001.ts
    export {}; // => script
  `));

it('tells a script by who runs it', () =>
  expectRoles(`
    //// package.json
    { "bin": { "shop": "dist/tool.js" }, "scripts": {
      "start": "node scripts/prepare.js && node dist/boot.js", "mail": "tsx src/mail.ts",
      "reindex": "node -r dotenv/config --trace-warnings src/reindex.js" } }
    //// src/boot.ts
    import './db';
    //// src/db.ts
    //// scripts/prepare.js
    import '../src/db'; // => script
    //// src/tool.ts
    import './rotate'; import './server'; import './tickets'; // => script
    //// src/rotate.ts
    rotateKeys(); // => script
    //// src/tickets.ts
    export const open = () => {};
    //// ops/audit.js
    require('./rules').run(process.argv); // => script
    //// ops/rules.js
    exports.run = () => {}; // => script
    //// src/server.ts
    import './carts';
    //// src/carts.ts
    //// src/reindex.js
    export {}; // => script
    //// src/mail.ts
    new Worker('mail', send);
    //// purge.js
#!/usr/bin/env node // => script
    //// export.js
    dump(process.argv[2]); // => script
  `));

it('a module that only its tests import is still the application, unlike their helpers', () =>
  expectRoles(`
    //// src/cart.test.ts
    import './cart'; import './prices'; import './fake-redis'; // => test
    //// src/cart.ts
    //// src/prices.ts
    //// src/fake-redis.ts
    export {}; // => test
  `));

it('a new import changes the role of a file, and so its findings', async () => {
  const { root, engine } = writeFixture(`
    //// app.ts
    //// scripts/sweep.ts
    redis.keys('cart:*');`);
  const severities = async (text: string) => {
    engine.setBuffer(`${root}/app.ts`, text);
    const analysis = await engine.analyse();
    return [analysis.keyMap.calls[0].fileRole, analysis.findings()[0].severity];
  };
  expect(await severities('')).toEqual(['script', 'info']);
  expect(await severities(`import './scripts/sweep';`)).toEqual(['application', 'warning']);
  expect(await severities(`// import './scripts/sweep';`)).toEqual(['script', 'info']);
  expect(await severities(`import './scripts/sweep';`)).toEqual(['application', 'warning']);
});
