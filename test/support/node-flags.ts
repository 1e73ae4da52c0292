import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const keepIdleConnections = `--import=${pathToFileURL(resolve('dist/test/support/idle-connections.js')).href}`;

/**
 * For the programs that tests start, which end before V8's optimising compilers have paid for themselves. The benchmarks
 * and `npm run chaos` start theirs as a user would.
 */
export const NODE_FLAGS = process.env.VITEST
  ? ['--liftoff-only', '--max-opt=1', '--single-threaded-gc', keepIdleConnections]
  : [];
