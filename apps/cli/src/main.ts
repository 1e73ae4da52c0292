#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitCodeOf, ExitCode } from './exit-code.js';
import { program } from './program.js';
import { note } from './terminal/output.js';

function fail(error: unknown): void {
  // Whatever had started by then must not keep the process alive.
  note(`Error: ${(error as Error).message}`, () => process.exit(exitCodeOf(error)));
}

// A closed pipe is no failure: `head` has read enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit() : fail(error)));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? ExitCode.Success : ExitCode.Usage);
  fail(error);
}
