// What `scan` makes of KEYS, and of a SCAN whose pages are the wrong size.
import { describe, expect, it } from 'vitest';
import { IMPORT } from './scenarios/scenario';
import { Project } from './support/project';
import { IOREDIS_CLUSTER } from './support/targets';
import { typeErrors } from './support/type-errors';

const checked: Project[] = [];

const projectOf = (code: string, target?) => new Project({ 'app.ts': IMPORT + code }, target);

async function fixed(code: string, target?) {
  const project = projectOf(code, target);
  await project.fix('scan');
  checked.push(project);
  return project.read('app.ts');
}

it.each([
  ["'shop:'", "'a:*'", true],
  ["'shop:'", "'shop:a:*'", false],
  ["process.env.SITE + ':data:'", "'a:*'", true],
  ["process.env.SITE + ':data:'", "process.env.SITE + ':data:a:*'", false],
])('with the prefix %s, KEYS %s is refused: %s', async (prefix, pattern, isRefused) => {
  const project = new Project({
    'app.ts': `import Redis from 'ioredis';
const redis = new Redis({ keyPrefix: ${prefix} });
export const all = () => redis.keys(${pattern}); // here\n`,
  });
  const { refusal = '' } = await project.offer('scan');
  expect(refusal.includes("lacks the client's prefix")).toBe(isRefused);
});

it.each([
  ['`cart:${id}`', []],
  ['`cart:${id}:*`', ['keyspace-walk']],
  ['`cart:${pattern}`', ['keyspace-walk']],
])('KEYS %s has scan as an answer to %j', async (argument, rules) => {
  const code = `export const find = (id: string, pattern: string) => redis.keys(${argument}); // here\n`;
  expect((await projectOf(code).offer('scan')).rules).toEqual(rules);
});

describe('KEYS that feeds a DEL', () => {
  const clearing = (rest: string) =>
    `export async function clear() {\n  const keys = await redis.keys('a:*'); // here\n  ${rest}\n}\n`;

  it.each([
    'if (keys.length) await redis.del(keys);',
    'for (const key of keys) await redis.unlink(key, `${key}:type`);',
    'await Promise.all(keys.map((key) => redis.del(key)));',
  ])('needs no helper before %s', async (rest) => {
    expect(await fixed(clearing(rest))).toBe(
      `${IMPORT}export async function clear() {
  for await (const keys of redis.scanStream({ match: 'a:*', count: 1000 }) as AsyncIterable<string[]>) { // here
    ${rest}
  }
}\n`,
    );
  });

  it.each([
    'await redis.del(...keys);',
    'if (keys.length > 5) await redis.del(keys);',
    'if (keys.length) await redis.del(keys);\n  return keys.length;',
    "if (keys.length) {\n    await redis.del(keys);\n    console.log('cleared');\n  }",
    'if (keys.length) await redis.del(`${keys[0]}`);',
    'if (keys.length) await redis.del(keys.slice(1));',
    'for (const key of keys) await redis.incr(key);',
  ])('collects all the keys before %s', async (rest) => {
    expect(await fixed(clearing(rest))).toContain("await scanKeys(redis, 'a:*')");
  });

  it('asks every primary of a cluster', async () => {
    const code = clearing('for (const key of keys) await redis.del(key);');
    expect(await fixed(code, IOREDIS_CLUSTER)).toContain('scanClusterKeys');
  });
});

describe("the project's own scanner", () => {
  const scanner = (add: string, result = 'found', match = 'pattern') => `
export async function findKeys(pattern: string, _other = '*') {
  const found: string[] = [];
  let cursor = '0';
  do {
    const [next, page] = await redis.scan(cursor, 'MATCH', ${match}, 'COUNT', 500);
    ${add}
    cursor = next;
  } while (cursor !== '0');
  return ${result};
}
export const drafts = () => redis.keys('draft:*'); // here\n`;
  const PUSH = 'found.push(...page);';

  it.each([
    [true, scanner(PUSH)],
    [true, scanner(`${PUSH} // break up the work, if need be`, '[...new Set(found)]')],
    [true, scanner('page.forEach((key) => found.push(key));', 'Array.from(new Set(found))')],
    [false, scanner(PUSH, 'found', '_other || pattern')],
    [false, scanner(`${PUSH} pattern = _other;`)],
    [false, scanner(PUSH, 'new Set(found)')],
    [false, scanner(PUSH, 'found.length')],
    [false, scanner('found.push(...page.slice(1));')],
    [false, scanner('for (const key of page) found.push(`${key}:lock`);')],
    [false, scanner('for (const key of page) if (key) found.push(key);')],
  ])('is used: %s for %s', async (isUsed, code) => {
    expect(await fixed(code)).toContain(isUsed ? "findKeys('draft:*')" : 'scanKeys(redis');
  });

  it('is said to repeat keys unless it keeps them in a set', async () => {
    const titleOf = async (code: string) => (await projectOf(code).offer('scan')).title;
    expect(await titleOf(scanner(PUSH))).toContain('may give a key twice');
    expect(await titleOf(scanner(PUSH, '[...new Set(found)]'))).not.toContain('twice');
  });

  const walker = (head: string, client: string, step = 'keys.add(key)') => `${head} {
  const keys = new Set<string>();
  for await (const page of ${client}.scanStream({ match: pattern })) for (const key of page) ${step};
  return [...keys];
}\n`;

  it.each([
    [walker('export async function walk(pattern: string)', 'redis'), "walk('a:*')"],
    [
      walker('export async function walk(client: typeof redis, pattern: string)', 'client'),
      "walk(redis, 'a:*')",
    ],
    [
      walker('export async function walk(pattern: string)', 'redis', 'keys.add(key.slice(2))'),
      "scanKeys(redis, 'a:*')",
    ],
  ])('is imported from another file, if it gives just the keys: %#', async (walk, expected) => {
    const project = new Project({
      'walk.ts': IMPORT + walk,
      'app.ts': `${IMPORT}export const all = () => redis.keys('a:*'); // here\n`,
    });
    await project.fix('scan');
    checked.push(project);
    expect(project.read('app.ts')).toContain(expected);
  });

  it('may be a method of the same class', async () => {
    const code = `export class Store {\n${walker('async walk(pattern: string)', 'redis')}all() {\nreturn redis.keys('a:*'); // here\n}\n}\n`;
    expect(await fixed(code)).toContain("return this.walk('a:*');");
  });
});

describe('the COUNT of a SCAN', () => {
  const walk = (options: string, { head = '', parameter = '', until = '' } = {}) => `${head}
export async function count(${parameter}) {
  let [cursor, total] = ['0', 0];
  do {
    const [next, page] = await redis.scan(cursor, 'MATCH', 'a:*'${options}); // here
    [cursor, total] = [next, total + page.length];
  } while (cursor !== '0'${until});
  return total;
}\n`;

  it.each([
    [walk(", 'COUNT', 100"), "'COUNT', 1000)"],
    [walk(", 'COUNT', 50_000"), "'COUNT', 1000)"],
    [walk(''), "'a:*', 'COUNT', 1000)"],
    [walk(", 'COUNT', PAGE", { head: 'const PAGE = 100;' }), 'const PAGE = 1000;'],
    [walk(", 'COUNT', size", { parameter: 'size = 200' }), 'count(size = 1000)'],
  ])('changes where it is written: %s', async (code, after) => {
    expect(await fixed(code)).toContain(after);
  });

  it.each([
    [walk(", 'COUNT', PAGE", { head: 'const PAGE = 100;\nconsole.log(PAGE);' }), /other code/],
    [walk(", 'COUNT', size", { parameter: 'size: number' }), /a setting/],
    [walk(", 'COUNT', 100", { until: ' && total < 50' }), /stops at a limit/],
  ])('stays in %s', async (code, reason) => {
    expect((await projectOf(code).offer('scan')).refusal).toMatch(reason);
  });

  it('changes in the comment that repeats it', async () => {
    const code = walk(", 'COUNT', 100").replace('// here', '// here, 100 at a time');
    expect(await fixed(code)).toContain('1000); // here, 1000 at a time');
  });

  it('changes in the test that expects it', async () => {
    const pin = (count: number) =>
      `import './app';\nexpect(redis.scan).toHaveBeenCalledWith('0', 'MATCH', 'a:*', 'COUNT', ${count});\nexpect(total).toBe(100);`;
    const project = projectOf(walk(", 'COUNT', 100"));
    project.write('app.test.ts', pin(100));
    await project.fix('scan');
    expect(project.read('app.test.ts')).toBe(pin(1000));
  });

  it('leaves the warning, as a request still walks every key', async () => {
    const route = "import express from 'express';\nexpress().get('/a', () => count());";
    const project = projectOf(walk(", 'COUNT', 100", { head: route }));
    const named = async () => (await project.findings()).map(({ rule, fixes }) => [rule, fixes]);
    expect(await named()).toEqual([['keyspace-walk', ['scan']]]);
    await project.fix('scan');
    expect(await named()).toEqual([['keyspace-walk', []]]);
  });
});

it('leaves no type error in those', () => expect(typeErrors(checked)).toEqual([]), 120_000);
