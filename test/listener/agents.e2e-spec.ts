import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Injectable, Module, type INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2aClient, A2aClientModule, RemoteAgents } from 'nest-a2a/client';
import { A2aListenerModule, OnTaskNotification, TaskFold, TaskNotification, TaskState } from 'nest-a2a/listener';
import { counted, OFFICIAL_AGENTS } from '../client/fixtures.js';
import {
  createStorage,
  freePort,
  LOOPBACK,
  outputOf,
  PROBE,
  Program,
  RpcCaller,
  until,
  type TestStorage,
} from '../support/index.js';

const seen: TaskNotification[] = [];
let failures = 0;

@Injectable()
class Recorder {
  @OnTaskNotification()
  record(notification: TaskNotification) {
    if (failures > 0 && failures--) throw new Error('Not now');
    seen.push(notification);
  }
}

let storage: TestStorage;
let ours: Program;
let official: Program;
let app: INestApplication;
let url: string;

beforeAll(async () => {
  storage = await createStorage();
  [ours, official] = await Promise.all([
    Program.start(PROBE, { ...storage.env, A2A_PUSH_ALLOW: LOOPBACK }),
    Program.start(OFFICIAL_AGENTS),
  ]);
  const port = await freePort();
  url = `http://${LOOPBACK}:${port}/hooks/a2a`;

  @Module({
    imports: [
      A2aListenerModule.forRoot({
        url,
        agents: {
          ours: { url: ours.url, token: 'token-1' },
          'ours in 0.3': { url: ours.url, token: 'token-2' },
          'ours in 0.1': { url: ours.url, token: 'token-3', version: '0.1' },
          official: { unsigned: true, token: 'token-4' },
          'official in 0.3': { unsigned: true, token: 'token-5' },
        },
      }),
      A2aClientModule.forRoot({
        agents: {
          ours: ours.url,
          'ours in 0.3': { url: ours.url, version: '0.3' },
          official: `${official.url}/v1`,
          'official in 0.3': `${official.url}/v0.3`,
        },
      }),
    ],
    providers: [Recorder],
  })
  class AppModule {}

  app = await NestFactory.create(AppModule, { logger: false });
  await app.listen(port, LOOPBACK);
});

afterAll(async () => {
  await Promise.all([ours.kill(), official.kill()]);
  await app.close();
  await storage.remove();
});

const client = (name: string): A2aClient => app.get(RemoteAgents).get(name);

/** Waits for the task's last notification, and folds them all. */
async function notified(id: string) {
  const ofTask = () => seen.filter(({ taskId }) => taskId === id);
  await until(() => ofTask().some(({ status }) => status?.state === TaskState.Completed));
  const fold = new TaskFold({ id, contextId: '', status: { state: TaskState.Submitted } });
  for (const change of ofTask().flatMap(({ artifacts }) => artifacts)) fold.apply(change);
  return { agents: [...new Set(ofTask().map(({ agent }) => agent))], output: outputOf(fold.task) };
}

describe('a listener and a client in one application', () => {
  const counting = { skillId: 'count', metadata: { n: 5, pauseMs: 10 }, returnImmediately: true };

  it.each(['ours', 'ours in 0.3', 'official', 'official in 0.3'])('hear from %s with no config given', async (name) => {
    const { task } = await client(name).send('count 5', counting);
    expect(await notified(task!.id)).toEqual({ agents: [name], output: counted(5) });
  });

  it('pass the challenge of 0.1, and verify its signature', async () => {
    const message = { role: 'user', parts: [{ type: 'text', text: 'old' }] };
    const caller = new RpcCaller(ours.url, { 'a2a-version': undefined });
    const { id } = await caller.call<{ id: string }>('tasks/send', {
      message,
      pushNotification: { url, token: 'token-3' },
    });
    expect(await notified(id)).toEqual({ agents: ['ours in 0.1'], output: 'old' });
  });

  it('get a notification again after a handler threw', async () => {
    failures = 1;
    const { task } = await client('ours').send('count 5', counting);
    expect([(await notified(task!.id)).output, failures]).toEqual([counted(5), 0]);
  });
});
