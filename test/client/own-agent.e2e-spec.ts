import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aClient, replyText, TaskFold, TaskState, textOf } from 'nest-a2a/client';
import { skill, startApp } from '../support/app.js';
import { createStorage, gate, outputOf, PROBE, Program, type TestStorage } from '../support/index.js';
import { collect, counted, FaultyLink, printed } from './fixtures.js';

let storage: TestStorage;
let probe: Program;

beforeAll(async () => {
  storage = await createStorage();
  probe = await Program.start(PROBE, { ...storage.env, A2A_TOKENS: 'service:secret' });
});

afterAll(async () => {
  await probe.kill();
  await storage.remove();
});

describe('the client, against an agent of this package', () => {
  it('sends and streams', async () => {
    const [url, token] = [probe.url, 'secret'];
    const agent = new A2aClient({ url, auth: { bearer: token } });

    const reply = await agent.send('Hello');
    expect(replyText(reply)).toBe('Hello');

    let text = '';
    for await (const { artifactUpdate } of agent.stream('', { skillId: 'count', metadata: { n: 3 } })) {
      if (artifactUpdate) text += textOf(artifactUpdate.artifact);
    }
    expect(text).toBe('0 1 2 ');
  });

  it.each(['1.0', '0.3'] as const)('keeps a null value, and gives the details of a refusal, in %s', async (version) => {
    const agent = new A2aClient({ url: probe.url, version, auth: { bearer: 'secret' } });
    expect((await agent.send([{ data: null }])).task!.artifacts![0].parts).toEqual([{ data: null }]);
    await expect(agent.send('', { skillId: 'missing' })).rejects.toMatchObject({
      reason: 'INVALID_PARAMS',
      details: { code: -32602 },
    });
    await expect(new A2aClient({ url: probe.url, version }).send('')).rejects.toMatchObject({
      reason: 'UNAUTHENTICATED',
    });
  });

  it.each(['1.0', '0.3'] as const)('is given even the progress that it missed, in %s', async (version) => {
    const [linkCut, allSaid] = [gate(), gate()];
    const talk = skill('talk', async (_text, task) => {
      await task.progress('one');
      await linkCut.opened;
      for (const word of ['two', 'three']) await task.progress(word);
      await task.step('committed', () => {});
      allSaid.open();
    });
    const talker = await startApp({ providers: [talk] });
    const { url } = talker;
    const link = await FaultyLink.to(Number(new URL(url).port));
    try {
      const events = await collect(
        new A2aClient({ url, version, endpoint: `${link.url}/a2a` }).stream(''),
        async ({ statusUpdate }) => {
          if (!statusUpdate?.status.message) return;
          link.cut();
          linkCut.open();
          await allSaid.opened;
        },
      );
      expect(events.flatMap(({ statusUpdate }) => statusUpdate?.status.message ?? []).map(textOf)).toEqual([
        'one',
        'two',
        'three',
      ]);
    } finally {
      await link.close();
      await talker.close();
    }
  });

  it('streams a message, and then an answer, whose task has megabytes', async () => {
    const agent = new A2aClient({ url: probe.url, auth: { bearer: 'secret' } });
    const large = 'x'.repeat(5 * 2 ** 20);
    const [{ task }] = await collect(agent.stream(large, { skillId: 'ask' }));
    await collect(agent.stream('one', { taskId: task!.id }));
    expect(printed(await collect(agent.stream('two', { taskId: task!.id }))) === `${large} one two`).toBe(true);
  });

  it('follows a durable task through kill -9 of its agent', async () => {
    const agent = new A2aClient({ url: probe.url, auth: { bearer: 'secret' } });
    let restart: Promise<Program> | undefined;
    const [first, ...rest] = await collect(
      agent.stream('', { skillId: 'job', metadata: { n: 20, pauseMs: 50 } }),
      ({ artifactUpdate }) => {
        if (artifactUpdate?.append) restart ??= probe.restart();
      },
    );
    probe = await restart!;
    const { task } = rest.reduce((fold, event) => fold.applyEvent(event), new TaskFold(first.task!));
    expect([outputOf(task), task.status.state]).toEqual([counted(20), TaskState.Completed]);
  });
});
