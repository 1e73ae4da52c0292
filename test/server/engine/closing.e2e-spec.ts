import { Client, credentials } from '@grpc/grpc-js';
import { describe, expect, it, vi } from 'vitest';
import { promisify } from 'node:util';
import {
  createRedis,
  createStorage,
  freePort,
  hasPostgres,
  hasRedis,
  LOOPBACK,
  outputOf,
  skipUnless,
} from '../../support/index.js';
import { BACKENDS } from '../../support/fleet/backends.js';
import { Fleet, type Replica } from '../../support/fleet/fleet.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

const CLOSING_AGENT = 'dist/test/support/fleet/closing.main.js';

async function expectToEnd(replica: Replica): Promise<void> {
  const exit = await replica.exited;
  expect({ ...exit, output: replica.output }).toEqual({ code: 0, signal: null, output: '' });
}

async function expectToEndAfterWork(api: Replica, ...others: Replica[]): Promise<void> {
  expect(outputOf(await api.rpc.send('work', { skill: 'quick' }))).toBe('work');
  for (const replica of [api, ...others]) {
    replica.signal('SIGHUP');
    await expectToEnd(replica);
  }
}

describe('after app.close(), nothing keeps the process alive', () => {
  it.concurrent('with a gRPC caller still connected', () =>
    Fleet.empty(async (fleet) => {
      await fleet.use(createStorage());
      const port = await freePort();
      const replica = await fleet.start({ GRPC_PORT: `${port}` }, CLOSING_AGENT);
      const caller = new Client(`${LOOPBACK}:${port}`, credentials.createInsecure());
      await fleet.use({ remove: async () => caller.close() });
      await promisify(caller.waitForReady.bind(caller))(Infinity);
      await expectToEndAfterWork(replica);
    }),
  );

  skipUnless(hasPostgres, it).concurrent.each(BACKENDS)('in the roles api and worker (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const [api, worker] = await Promise.all(
        ['api', 'worker'].map((role) => fleet.start({ A2A_ROLE: role }, CLOSING_AGENT)),
      );
      await expectToEndAfterWork(api, worker);
    }),
  );

  skipUnless(hasPostgres, it).concurrent.each(BACKENDS)('straight after the boot (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => expectToEnd(await fleet.spawn({ CLOSE_AT_ONCE: '1' }, CLOSING_AGENT))),
  );

  skipUnless(hasRedis, it).concurrent.each(['options', 'client'])("on the Redis %s of the host's BullModule", (lent) =>
    Fleet.empty(async (fleet) => {
      const [{ url }] = await Promise.all([fleet.use(createRedis()), fleet.use(createStorage())]);
      await expectToEndAfterWork(
        await fleet.start({ REDIS_URL: '', HOST_REDIS: url, HOST_LENDS: lent }, CLOSING_AGENT),
      );
    }),
  );
});
