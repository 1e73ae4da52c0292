import type { INestApplication } from '@nestjs/common';
import { A2aClient, replyText } from 'nest-a2a/client';
import assert from 'node:assert/strict';

/** Calls both skills of the first example over HTTP, and closes the application. */
export async function callAgent(app: INestApplication): Promise<void> {
  try {
    await app.listen(0, '127.0.0.1');
    const url = await app.getUrl();
    const client = new A2aClient({ url });
    assert.equal(replyText(await client.send('2041')), 'Invoice 2041 is paid');
    const audit = await client.send([{ data: { quarter: 'Q1' } }], { skillId: 'audit' });
    assert.equal(replyText(audit), 'Q1-1 is sound. Q1-2 is sound. ');
    await assert.rejects(client.send([{ data: { quarter: 1 } }], { skillId: 'audit' }), /quarter must be a string/);
    const { keys } = (await (await fetch(`${url}/.well-known/jwks.json`)).json()) as { keys: unknown[] };
    assert.ok(keys.length > 0);
  } finally {
    await app.close();
  }
}
