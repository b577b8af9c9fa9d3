// The analysis needs only the parser of the TypeScript inside ts-morph, and loading the whole compiler would take longer than
// checking a small project. The compiler's sources are concatenated in order, so the parser and all that it needs come first.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const WALKER = 'server/src/analysis/summary';

// The language service, which is left out, would add these two members to nodes.
const NODE_MEMBERS = `
for (const { prototype } of [Node4, Token, Identifier2]) {
  prototype.getStart = function (source) { return getTokenPosOfNode(this, source); };
}
Object.defineProperty(Identifier2.prototype, 'text', { get() { return idText(this); } });
objectAllocator.getPrivateIdentifierConstructor = () => Identifier2;`;

/** A module that exports `ts` with the members that the walker uses. */
export function syntaxEntry() {
  const compiler = readFileSync(createRequire(import.meta.url).resolve('@ts-morph/common/dist/typescript.js'), 'utf8');
  const [, table, body] =
    /__export\(typescript_exports, \{([^]*?)\}\);\nmodule\.exports = .*\n([^]*?)\/\/ src\/compiler\/commandLineParser\.ts/.exec(
      compiler,
    );
  const walker = readdirSync(WALKER).map((file) => readFileSync(`${WALKER}/${file}`, 'utf8'));
  const used = new Set(walker.join().match(/(?<=\bts\s*\.)\w+/g));
  const members = [...table.matchAll(/(\w+): \(\) => (\w+)/g)].filter(([, name]) => used.has(name));
  // `sys` is the compiler's access to the machine, which parsing has no use for.
  const parser = body.replace('var sys = (() => {', 'var sys = false && (() => {');
  const exported = `export const ts = { ${members.map(([, name, local]) => `${name}: ${local}`).join(', ')} };`;
  return { contents: ['var __export = () => {};', parser, NODE_MEMBERS, exported].join('\n'), resolveDir: '.' };
}
