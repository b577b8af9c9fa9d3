import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// The source is tested with the parser that ships, which lacks much that ts-morph's types promise.
const shippedParser = {
  name: 'shipped-parser',
  enforce: 'pre',
  resolveId: (id, importer) =>
    id === 'ts-morph' && importer?.includes('/server/src/') ? { id: resolve('dist/syntax.js'), external: true } : null,
};

export default defineConfig({
  plugins: [shippedParser],
  test: {
    server: { deps: { external: [/dist\/syntax\.js/] } },
    include: ['test/**/*.test.ts'],
    exclude: ['test/editor/**', 'test/example/**'],
    globalSetup: 'test/support/run-folder.ts',
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
