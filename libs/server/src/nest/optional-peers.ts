// The app has these packages or not, as it likes. One that cannot be loaded here is one that the app is not using, as
// under a CommonJS Jest when the package is ESM only. Each import is in a try block of its own, which bundlers look for.

export async function nestBullmq(): Promise<typeof import('@nestjs/bullmq') | undefined> {
  try {
    return await import('@nestjs/bullmq');
  } catch {
    return undefined;
  }
}

export async function nestSwagger(): Promise<typeof import('@nestjs/swagger') | undefined> {
  try {
    return await import('@nestjs/swagger');
  } catch {
    return undefined;
  }
}
