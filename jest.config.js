export default {
  roots: ['<rootDir>/libs', '<rootDir>/apps', '<rootDir>/test'],
  testRegex: '[.-]spec\\.ts$',
  testTimeout: 60_000,
  maxConcurrency: 12,
  // Many tests wait on real processes. Jest never frees ES modules, so a worker is replaced as it grows.
  maxWorkers: 2,
  workerIdleMemoryLimit: '900MB',
  // On a busy machine, a worker with nothing left open can take longer than the default to end.
  workerGracefulExitTimeout: 10_000,
  testSequencer: '<rootDir>/scripts/jest-sequencer.js',
  globalSetup: '<rootDir>/dist/test/support/global-setup.js',
  globalTeardown: '<rootDir>/dist/test/support/global-teardown.js',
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
