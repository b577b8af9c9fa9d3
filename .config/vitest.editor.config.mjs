import { defineConfig } from 'vitest/config';

// One workbench at a time: each is a browser, an editor and a language server.
export default defineConfig({
  test: {
    include: ['test/editor/**/*.test.ts'],
    globalSetup: 'test/support/run-folder.ts',
    fileParallelism: false,
    // Each step of the first minutes builds on the last.
    bail: 1,
    testTimeout: 240_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 60_000, interval: 200 } },
  },
});
