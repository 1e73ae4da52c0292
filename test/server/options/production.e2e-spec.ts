import { mistakesIn, moduleOptions } from '@a2a/server';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { optionsFromEnvironment } from 'nest-a2a';
import { skill, startApp } from '../../support/app.js';
import { withReplicas } from '../../support/fleet/backends.js';
import { hasPostgres, LOOPBACK, RecordingWebhook, skipUnless, until } from '../../support/index.js';

const SECRET = 'a throwaway secret for tests';
const OPTIONS = { agent: { name: 'Billing', description: 'Bills' }, auth: 'anonymous' };

afterEach(() => void vi.restoreAllMocks());

describe('in production', () => {
  const mistakesWith = (A2A_SECRET: string) =>
    mistakesIn(moduleOptions, { ...OPTIONS, ...optionsFromEnvironment({ A2A_SECRET }) });

  it('the boot needs a secret, or false', async () => {
    vi.spyOn(process, 'env', 'get').mockReturnValue({ NODE_ENV: 'production' });
    const boot = startApp({ options: { database: { embedded: 'memory://' } } });
    await expect(boot).rejects.toThrow(/secret: is required in production.*A2A_SECRET.*false/);
    expect([SECRET, 'false', '', 'true'].map((secret) => mistakesWith(secret).length)).toEqual([0, 0, 1, 1]);
  });

  it('no secret is needed where nothing is signed or notified', () => {
    vi.spyOn(process, 'env', 'get').mockReturnValue({ NODE_ENV: 'production' });
    const mistakes = [false, true].map((signCards) =>
      mistakesIn(moduleOptions, { ...OPTIONS, push: false, signCards }),
    );
    expect(mistakes.map(({ length }) => length)).toEqual([0, 1]);
  });
});

it.each(['api', 'worker'] as const)('the role %s is refused on the embedded database', async (role) => {
  for (const database of [{}, 'embedded', { embedded: 'memory://' }]) {
    await expect(startApp({ options: { role, database } })).rejects.toThrow(/role: .*Postgres.*DATABASE_URL/);
  }
});

skipUnless(hasPostgres, it)('what was stored in the clear is encrypted once there is a secret', () =>
  withReplicas('postgres', async ({ start, database }) => {
    const providers = [skill('ask', (_text, task) => (task.answer ? 'done' : task.inputRequired('And?')))];
    const push = { allowHosts: [LOOPBACK] };
    const webhook = await RecordingWebhook.start();
    const inTheClear = () =>
      database.query(`
        SELECT 'key' AS kind FROM a2a.signing_key WHERE private_key LIKE '%PRIVATE KEY%'
        UNION SELECT 'token' FROM a2a.webhook WHERE secrets LIKE '%hook-token%' ORDER BY 1`);
    try {
      const before = await start({ providers, options: { push, secret: false } });
      const { id } = await before.rpc.send('');
      await before.rpc.call('CreateTaskPushNotificationConfig', { taskId: id, url: webhook.url, token: 'hook-token' });
      await fetch(`${before.url}/.well-known/jwks.json`);
      await before.close();
      expect(await inTheClear()).toEqual([{ kind: 'key' }, { kind: 'token' }]);

      const { rpc } = await start({ providers, options: { push, secret: SECRET } });
      await until(async () => (await inTheClear()).length === 0);
      await rpc.send('yes', { taskId: id });
      const { headers } = await webhook.received(({ body }) => body.includes('COMPLETED'));
      expect(Object.values(headers)).toContain('hook-token');
    } finally {
      await webhook.close();
    }
  }),
);
