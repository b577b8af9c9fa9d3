// Bundles the command, the language server and the extension into dist/.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { thirdPartyNotices } from './notices.mjs';
import { syntaxEntry } from './syntax-bundle.mjs';

// Names this build in the disk cache, which must never serve what another build worked out.
const sources = readdirSync('server/src', { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .sort();
const buildId = createHash('sha1')
  .update([...sources.map((path) => readFileSync(`server/src/${path}`)), readFileSync('package.json')].join())
  .digest('hex');

const common = {
  define: { BUILD_ID: JSON.stringify(buildId) },
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  outdir: 'dist',
  logLevel: 'warning',
  metafile: true,
  sourcemap: process.argv.includes('--sourcemap'),
};

// The parser is most of the code. In files of their own its two forms are shipped once, and a warm check reads neither.
const sharedParser = {
  name: 'shared-parser',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^ts-morph$/ }, ({ importer }) => ({
      path: /src[\\/]analysis[\\/]/.test(importer) ? './syntax.js' : './parser.js',
      external: true,
    })),
};

// Likewise the full form of zod, which only stored files need.
const sharedZod = {
  name: 'shared-zod',
  setup: (bundler) => bundler.onResolve({ filter: /^zod$/ }, () => ({ path: './zod.js', external: true })),
};

// Fixes copy the text of server/runtime into users' projects, so the bundle carries it as data.
const runtimeSources = {
  name: 'runtime-sources',
  setup: (bundler) =>
    bundler.onLoad({ filter: /helpers[\\/]sources\.ts$/ }, () => {
      const paths = readdirSync('server/runtime', { recursive: true }).filter((path) => path.endsWith('.ts'));
      const sources = paths.map((path) => [path.replaceAll('\\', '/'), readFileSync(`server/runtime/${path}`, 'utf8')]);
      return { contents: `export const runtimeSource = (path) => (${JSON.stringify(Object.fromEntries(sources))})[path];` };
    }),
};

const entryPoints = Object.entries({
  keyheat: 'server/src/cli/main.ts',
  server: 'server/src/lsp/main.ts',
  extension: 'client/src/extension.ts',
}).filter(([, source]) => existsSync(source));

const bundles = await Promise.all([
  build({ ...common, stdin: syntaxEntry(), outdir: undefined, outfile: 'dist/syntax.js', minify: true }),
  build({ ...common, entryPoints: { parser: 'ts-morph', zod: 'zod' }, minify: true }),
  build({
    ...common,
    entryPoints: Object.fromEntries(entryPoints),
    external: ['vscode'],
    plugins: [sharedParser, sharedZod, runtimeSources],
  }),
]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(bundles.map(({ metafile }) => metafile)));

// The walkthrough opens this copy before its dependencies are installed, when type errors would drown Keyheat's findings.
rmSync('dist/example', { recursive: true, force: true });
cpSync('test/example', 'dist/example', { recursive: true, filter: (path) => !path.endsWith('node_modules') });
mkdirSync('dist/example/.vscode', { recursive: true });
writeFileSync('dist/example/.vscode/settings.json', '{ "typescript.validate.enable": false }\n');
