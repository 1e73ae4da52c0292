import { availableParallelism, totalmem } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './scripts/test-sequencer.js';

const GIB = 2 ** 30;
const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
// Many tests wait on real processes, so there are more workers than cores. A user's Postgres may allow few connections.
const workers = process.env.TEST_DATABASE_URL ? 2 : Math.min(2 * availableParallelism(), memory / (2.5 * GIB), 6);

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['{libs,apps,test}/**/*[.-]spec.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxConcurrency: 12,
    maxWorkers: Math.max(2, Math.floor(workers)),
    // Loading Nest and the rest takes longer than most files' tests, so a worker keeps its packages for the next file.
    isolate: false,
    setupFiles: ['test/support/file-setup.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    sequence: { sequencer: SlowFirst, hooks: 'list' },
    // Optimising the embedded database's WebAssembly costs about as much as all that a test then does with it.
    execArgv: ['--liftoff-only'],
  },
});
