import { TaskState } from '@a2a/protocol';
import { expect, it } from 'vitest';
import { skill } from '../../support/app.js';
import { hasPostgres, RecordingWebhook, skipUnless, until } from '../../support/index.js';
import { withReplicas } from '../../support/fleet/backends.js';

skipUnless(hasPostgres, it)('a Task that was on its way to a webhook is repeated as it was by the next process', () =>
  withReplicas('postgres', async ({ start }) => {
    const webhook = await RecordingWebhook.start(() => {});
    try {
      const providers = [skill('ask', (_text, task) => (task.answer ? 'done' : task.inputRequired('Sure?')))];
      const setup = { providers, options: { push: { allowHosts: ['127.0.0.1'] } } };
      const first = await start(setup);
      const { id } = await first.rpc.send('', { configuration: { taskPushNotificationConfig: { url: webhook.url } } });
      await until(() => webhook.deliveries.length);
      expect((await first.rpc.send('yes', { taskId: id })).status.state).toBe(TaskState.Completed);
      await first.close();

      webhook.respond = (_delivery, response) => response.end();
      await start(setup);
      await webhook.received(({ body }) => body.includes(TaskState.Completed));
      expect(webhook.deliveries[1].body).toBe(webhook.deliveries[0].body);
    } finally {
      await webhook.close();
    }
  }),
);
