import { describe, expect, it } from 'vitest';
import { RecordingWebhook } from '../../../../../test/support/webhook.js';
import { pushOptions } from '../../options/push.options.js';
import { WebhookHttp } from './webhook.http.js';

describe('WebhookHttp', () => {
  it('refuses an address at each attempt, since the options may have changed since it was registered', async () => {
    const [webhook, http] = [await RecordingWebhook.start(), new WebhookHttp({ push: pushOptions.parse({}) })];
    await expect(http.post(new URL(webhook.url), {}, Buffer.from('{}'))).rejects.toThrow('is not a public address');
    expect(webhook.deliveries).toEqual([]);
    await Promise.all([webhook.close(), http.close()]);
  });
});
