import { expect, it } from 'vitest';
import { A2aService } from 'nest-a2a';
import { withReplicas } from '../../support/fleet/backends.js';
import { hasPostgres, RecordingWebhook, skipUnless, until } from '../../support/index.js';
import { answering } from './receiver.js';
import { SKILLS } from './skills.js';

const push = { allowHosts: ['127.0.0.1'], timeoutMs: 60_000 };

skipUnless(hasPostgres, it)('a delivery that kills its process is given up, and the ones beside it are not', () =>
  withReplicas('postgres', async ({ start, database }) => {
    const webhook = await RecordingWebhook.start(() => {});
    try {
      const api = await start({ providers: SKILLS, options: { push, role: 'api' } });
      const { id: taskId } = await api.rpc.send('hi');
      for (const id of ['killer', 'a', 'b']) {
        await api.rpc.call('CreateTaskPushNotificationConfig', { taskId, id, url: webhook.url + id });
      }
      const a2a = api.app.get(A2aService);
      const failed = async () => (await a2a.listDeliveries({ state: 'failed' })).at(0);

      let deaths = 0;
      for (; ; deaths++) {
        const before = webhook.deliveries.length;
        const posted = () => webhook.deliveries.slice(before).map(({ path }) => path);
        // The healthy ones are slow enough to be under way whenever the killer can be beside them.
        webhook.respond = ({ path }, response) => deaths >= 2 && path !== '/killer' && response.end();
        const worker = await start({ providers: SKILLS, options: { push, role: 'worker' } });
        await until(async () => (deaths < 2 ? posted().length === 3 : posted().includes('/killer') || failed()));
        if (await failed()) break;
        // What a death leaves behind: claims of a process that is gone, which can write no more.
        await database.query('UPDATE a2a.webhook SET process_id = -1, epoch = epoch + 1 WHERE process_id IS NOT NULL');
        await worker.close();
      }
      expect(deaths).toBe(6);
      expect(await failed()).toMatchObject({ configId: 'killer', error: expect.stringContaining('5 takeovers') });
      await until(async () => (await a2a.listDeliveries({ state: 'delivered' })).length === 2);

      webhook.respond = answering(200);
      await a2a.retryDelivery((await failed())!.id);
      await until(async () => (await a2a.listDeliveries({ state: 'delivered' })).length === 3);
    } finally {
      await webhook.close();
    }
  }),
);

skipUnless(hasPostgres, it)('a shutdown does not count against the deliveries that it cuts short', () =>
  withReplicas('postgres', async ({ start, database }) => {
    const webhook = await RecordingWebhook.start(() => {});
    try {
      const agent = await start({ providers: SKILLS, options: { push } });
      await agent.rpc.send('hi', { configuration: { taskPushNotificationConfig: { url: webhook.url } } });
      await until(() => webhook.deliveries.length);
      await agent.close();
      expect(await database.query('SELECT process_id, takeovers, attempts FROM a2a.webhook')).toEqual([
        { process_id: null, takeovers: 0, attempts: 0 },
      ]);
    } finally {
      await webhook.close();
    }
  }),
);
