import { Logger } from '@nestjs/common';

// The app has these packages or not, as it likes. Each import is in a try block of its own, which bundlers look for.

export async function nestBullmq(): Promise<typeof import('@nestjs/bullmq') | undefined> {
  try {
    return await import('@nestjs/bullmq');
  } catch (error) {
    return notLoaded('@nestjs/bullmq', error);
  }
}

export async function nestSwagger(): Promise<typeof import('@nestjs/swagger') | undefined> {
  try {
    return await import('@nestjs/swagger');
  } catch (error) {
    return notLoaded('@nestjs/swagger', error);
  }
}

/** The app cannot be using a package that does not load, as under a CommonJS Jest when it is ESM only. */
function notLoaded(name: string, error: unknown): undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  const isMissing = code?.endsWith('MODULE_NOT_FOUND') && message.includes(`'${name}'`);
  if (!isMissing) new Logger('A2a').warn(`${name} is installed, and could not be loaded: ${message.split('\n')[0]}`);
}
