import { Module, type INestApplication, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2aModule } from 'nest-a2a';
import { A2aClient, replyText } from 'nest-a2a/client';
import { llmSkill } from 'nest-a2a/ai';
import { A2aGrpcModule } from 'nest-a2a/grpc';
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

/** These projects have none of the optional peers. */
export async function missOptionalPeers(): Promise<void> {
  const model = { provider: 'ollama', name: 'none', baseUrl: 'http://127.0.0.1:1' } as const;
  const providers = [llmSkill({ id: 'chat', description: 'Chats', instructions: 'Chat', model })];
  await assert.rejects(boot({ providers }), /Run: npm install ai@/);
  await assert.rejects(boot({ imports: [A2aGrpcModule.forRoot({ port: 0 })] }), /Run: npm install .*@grpc\/grpc-js/);
}

async function boot({ imports = [], providers }: ModuleMetadata): Promise<void> {
  const agent = { name: 'Bare', description: 'Lacks packages' };
  const a2a = A2aModule.forRoot({ agent, auth: 'anonymous', database: { embedded: 'memory://' } });
  @Module({ imports: [a2a, ...imports], providers })
  class BareModule {}

  await NestFactory.createApplicationContext(BareModule, { abortOnError: false, logger: false });
}
