import { availableParallelism, totalmem } from 'node:os';

const GIB = 2 ** 30;
const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
// Many tests wait on real processes, so there are more workers than cores. A user's Postgres may allow few connections.
const workers = process.env.TEST_DATABASE_URL ? 2 : Math.min(2 * availableParallelism(), memory / (2.5 * GIB), 6);

export default {
  roots: ['<rootDir>/libs', '<rootDir>/apps', '<rootDir>/test'],
  testRegex: '[.-]spec\\.ts$',
  testTimeout: 60_000,
  maxConcurrency: 12,
  maxWorkers: Math.max(2, Math.floor(workers)),
  // Jest never frees ES modules, so a worker is replaced as it grows.
  workerIdleMemoryLimit: '900MB',
  // On a busy machine, a worker with nothing left open can take longer than the default to end.
  workerGracefulExitTimeout: 10_000,
  testSequencer: '<rootDir>/scripts/jest-sequencer.js',
  globalSetup: '<rootDir>/dist/test/support/global-setup.js',
  globalTeardown: '<rootDir>/dist/test/support/global-teardown.js',
  setupFiles: ['<rootDir>/test/support/worker-setup.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    // Fastify's middleware engine requires an ESM-only release, which Jest cannot do before Node 24.
    '^path-to-regexp$': '<rootDir>/node_modules/path-to-regexp',
    '^@a2a/(protocol|http)$': '<rootDir>/libs/$1/src/index.ts',
    '^@a2a/(ai|server|client)$': '<rootDir>/libs/$1/src/internal.ts',
    '^@a2a/protocol/card$': '<rootDir>/libs/protocol/src/card.ts',
    '^nest-a2a$': '<rootDir>/libs/server/src/index.ts',
    '^nest-a2a/client/(\\w+)$': '<rootDir>/libs/client/src/$1.ts',
    '^nest-a2a/(\\w+)$': '<rootDir>/libs/$1/src/index.ts',
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
};
