// Keyheat needs only the parser of the TypeScript inside ts-morph, and loading the whole compiler would take longer than checking
// a small project. The compiler's sources are concatenated in order, so the parser and all that it needs come first.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const COMPILER = require.resolve('@ts-morph/common/dist/typescript.js');

// The language service, which is left out, would add these members to nodes.
const NODE_MEMBERS = `
for (const { prototype } of [Node4, Token, Identifier2]) {
  prototype.getSourceFile = function () { return getSourceFileOfNode(this); };
  prototype.getStart = function (source) { return getTokenPosOfNode(this, source); };
  prototype.getText = function () { return getSourceFileOfNode(this).text.slice(this.getStart(), this.end); };
}
Object.defineProperty(Identifier2.prototype, 'text', { get() { return idText(this); } });
objectAllocator.getPrivateIdentifierConstructor = () => Identifier2;`;

/** A module that exports `ts` with the members that `sources` use. */
export function syntaxEntry(sources) {
  const [, table, body] =
    /__export\(typescript_exports, \{([^]*?)\}\);\nmodule\.exports = .*\n([^]*?)\/\/ src\/compiler\/commandLineParser\.ts/.exec(
      readFileSync(COMPILER, 'utf8'),
    );
  const used = new Set(sources.join().match(/(?<=\bts\s*\.)\w+/g));
  const members = [...table.matchAll(/(\w+): \(\) => (\w+)/g)].filter(([, name]) => used.has(name));
  // `sys` is the compiler's access to the machine, which parsing has no use for.
  const parser = withoutUnusedMessages(body).replace('var sys = (() => {', 'var sys = false && (() => {');
  const exported = `export const ts = { ${members.map(([, name, local]) => `${name}: ${local}`).join(', ')} };`;
  return { contents: ['var __export = () => {};', parser, NODE_MEMBERS, exported].join('\n'), resolveDir: '.' };
}

/** The table of the whole compiler's messages is as big as the parser. */
function withoutUnusedMessages(code) {
  const used = new Set(code.match(/(?<=\bDiagnostics\.)\w+/g));
  return code.replace(/^ {2}(\w+): diag\((?:\n {4}[^]*?\n {2}\).*|.*)\n/gm, (entry, name) => (used.has(name) ? entry : ''));
}

/** Points ts-morph at the cut bundle. The walker's kinds of node become numbers, so that its switches jump and do not search. */
export const cutParser = {
  name: 'cut-parser',
  setup(bundler) {
    const { SyntaxKind } = require(COMPILER);
    bundler.onResolve({ filter: /^ts-morph$/ }, () => ({ path: './syntax.js', external: true }));
    bundler.onLoad({ filter: /analysis[\\/]summary[\\/]/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/\b(?:K|ts\.SyntaxKind)\.(\w+)/g, (_, name) => SyntaxKind[name]),
      loader: 'ts',
    }));
  },
};
