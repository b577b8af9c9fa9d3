// Bundles the command, the language server and the extension into dist/.
import { existsSync } from 'node:fs';
import { build } from 'esbuild';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  outdir: 'dist',
  logLevel: 'warning',
};

// The parser is most of the code. In a file of its own it is shipped once, and a warm check never reads it.
const sharedParser = {
  name: 'shared-parser',
  setup: (bundler) => bundler.onResolve({ filter: /^ts-morph$/ }, () => ({ path: './parser.js', external: true })),
};

const entryPoints = Object.entries({
  keyheat: 'server/src/cli/main.ts',
  server: 'server/src/lsp/main.ts',
  extension: 'client/src/extension.ts',
}).filter(([, source]) => existsSync(source));

await Promise.all([
  build({ ...common, entryPoints: { parser: 'ts-morph' }, minify: true }),
  build({ ...common, entryPoints: Object.fromEntries(entryPoints), external: ['vscode'], plugins: [sharedParser] }),
]);
