import { startApp, type AppSetup, type TestApp } from '../app.js';
import { createDatabase, createRedis, hasPostgres, hasRedis, type TestDatabase } from '../index.js';

export type Backend = 'postgres' | 'redis';

/** Where queues can live beside a Postgres server. */
export const BACKENDS: Backend[] = hasRedis ? ['postgres', 'redis'] : ['postgres'];

/** Replicas in this process that share their storage. */
export interface Replicas {
  database: TestDatabase;
  start(this: void, setup: AppSetup): Promise<TestApp>;
  close(): Promise<void>;
}

async function replicasOn(backend: Backend): Promise<Replicas> {
  const [storage, redis] = await Promise.all([createDatabase(), backend === 'redis' ? createRedis() : undefined]);
  const apps: TestApp[] = [];
  return {
    database: storage,
    async start(setup) {
      const app = await startApp({ storage, ...setup, options: { redis: redis?.url, ...setup.options } });
      apps.push(app);
      return app;
    },
    async close() {
      await Promise.all(apps.map((app) => app.close()));
      await Promise.all([storage.remove(), redis?.remove()]);
    },
  };
}

export async function withReplicas(backend: Backend, test: (replicas: Replicas) => Promise<void>): Promise<void> {
  const replicas = await replicasOn(backend);
  await test(replicas).finally(() => replicas.close());
}

/** Every way in which one process can run durable skills. */
export const SETUPS: (Backend | 'embedded')[] = [...(hasPostgres ? BACKENDS : []), 'embedded'];

export async function startAppOn(where: Backend | 'embedded', setup: AppSetup): Promise<TestApp> {
  if (where === 'embedded')
    return startApp({ ...setup, options: { database: { embedded: 'memory://' }, ...setup.options } });
  const replicas = await replicasOn(where);
  return { ...(await replicas.start(setup)), close: () => replicas.close() };
}
