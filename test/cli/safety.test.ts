// Nothing is lost, and no password is printed.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { KEYHEAT, PLAYS, project } from './command';

type App = ReturnType<typeof project>;

const USERS = Object.fromEntries(
  [1, 2, 3, 4].map((n) => [
    `src/user${n}.ts`,
    `import { redis } from './redis';\nexport const plays${n} = (id: string) => redis.hget('plays', id);\n`,
  ]),
);
const MIGRATE = 'fix src/charts.ts:4 --id shard-hash --write';

function contentsOf({ root }: App) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`);
  return Object.fromEntries(
    files.map((file) => [file.slice(root.length), readFileSync(file, 'utf8')]),
  );
}

describe.skipIf(process.platform === 'win32')('when the disk takes only part of a file', () => {
  function onFullDisk(app: App, words: string) {
    const line = `ulimit -f 4; exec "${process.execPath}" "${KEYHEAT}" ${words}`;
    return spawnSync('sh', ['-c', line], { cwd: app.root, env: app.env, encoding: 'utf8' });
  }
  const resets = Array.from(
    { length: 20 },
    (_, n) => `export const resetThePlaysOfChartNumber${n} = () => redis.del('plays');`,
  );
  const LONG = {
    ...PLAYS,
    'src/long.ts': `import { redis } from './redis';\n${resets.join('\n')}\n${'// more\n'.repeat(600)}`,
  };

  test.each(['fix --safe --write', 'check --update-baseline --baseline known.json'])(
    '`%s` fails, and changes nothing',
    (words) => {
      const app = project({ ...LONG, 'known.json': '' });
      const before = contentsOf(app);
      expect(onFullDisk(app, words)).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/could not be written, so nothing was changed.*EFBIG/),
      });
      expect(contentsOf(app)).toEqual(before);
    },
  );

  test.each(['check --format sarif', 'fix --safe'])('`%s > file` fails', (words) => {
    expect(onFullDisk(project(LONG), `${words} > out.txt`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('EFBIG'),
    });
  });
});

describe('a migration that is cut short', () => {
  /** Runs it until the `count`th call of a function of `fs`, where `mishap` happens. */
  function cutShort(name: string, count: number, mishap = `process.kill(process.pid, 'SIGKILL')`) {
    const app = project({ ...PLAYS, ...USERS });
    const preload = app.path('../mishap.cjs');
    writeFileSync(
      preload,
      `const fs = require('fs'), real = fs.${name}; let calls = 0;
      fs.${name} = (...words) => { if (++calls === ${count}) ${mishap}; return real(...words); };`,
    );
    const before = contentsOf(app);
    const run = app.keyheat(MIGRATE, {
      env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` },
    });
    return { app, before, run };
  }

  function migrated() {
    const app = project({ ...PLAYS, ...USERS });
    expect(app.keyheat(MIGRATE).status).toBe(0);
    return contentsOf(app);
  }

  test('is finished by a rerun, whether it was staging or replacing', () => {
    const whole = migrated();
    const staging = cutShort('fsyncSync', 4);
    expect(contentsOf(staging.app)).toMatchObject(staging.before);
    const replacing = cutShort('renameSync', 6);
    expect(replacing.app.keyheat('check').stderr).toContain(`\`keyheat ${MIGRATE}\` was cut short`);
    for (const { app, run } of [staging, replacing]) {
      expect(run.stdout).toBe('');
      expect(app.keyheat(MIGRATE).status).toBe(0);
      expect(contentsOf(app)).toEqual(whole);
    }
  });

  test('is explained, and overwrites nothing, if a file was edited since', () => {
    const { app } = cutShort('renameSync', 6);
    app.write('src/user4.ts', '// Edited.');
    expect(app.keyheat(MIGRATE)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/changed since: src.user4.ts\.\n.*It wrote: src.\S+\.ts, /),
    });
    expect(app.read('src/user4.ts')).toBe('// Edited.');
    expect(Object.keys(contentsOf(app)).filter((file) => /\/\.[^/]*keyheat/.test(file))).toEqual(
      [],
    );
  });

  test('by a file that cannot be replaced is undone', () => {
    const { app, before, run } = cutShort('renameSync', 6, `throw new Error('EBUSY')`);
    expect([run.status, contentsOf(app)]).toEqual([2, before]);
  });
});

test.each([
  'scan --uri=redis://:hunter2@127.0.0.1:1',
  'scan --uri redis://:hunter2@127.0.0.1:1',
  'scan --password=hunter2',
  'scan -ahunter2',
  'scan --url redis://:hunter2@127.0.0.1:x',
  'inspect redis://:hunter2@127.0.0.1:1 --url redis://127.0.0.1:1',
  'check --url=redis://:hunter2@127.0.0.1:1',
  'check --snapshot rediss://app:hunter2@127.0.0.1:1',
  'redis://:hunter2@127.0.0.1:1',
])('`keyheat %s` prints no password', (words) => {
  const { status, stdout, stderr } = project({}).keyheat(words);
  expect(status).toBe(2);
  expect(stdout + stderr).not.toContain('hunter2');
});
