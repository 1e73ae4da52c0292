import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, textOf } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import type { TestApp } from '../../support/app.js';
import { LOOPBACK, message, outputOf, RecordingWebhook } from '../../support/index.js';
import { ADAPTERS, holdOf, startAgents } from './fixtures.js';
import { folded, idIn, WAY_NAMES, WAYS, type Way } from './ways/index.js';

const TRACE = 'https://example.com/extensions/trace/v1';

describe.each(ADAPTERS)('every way of calling, on %s under a global prefix', (adapter) => {
  let app: TestApp;
  let url: string;
  let webhook: RecordingWebhook;

  beforeAll(async () => {
    webhook = await RecordingWebhook.start(({ path }, response) => response.end(path.split('validationToken=')[1]));
    app = await startAgents({
      adapter,
      configure: (host) => host.setGlobalPrefix('api'),
      options: {
        agent: { name: 'Test', description: 'Under test', extensions: [{ uri: TRACE }] },
        limits: { parts: 3 },
        push: { allowHosts: [LOOPBACK] },
      },
    });
    url = `${app.url}/api/a2a`;
  });
  afterAll(async () => {
    await app.close();
    await webhook.close();
  });

  async function held(way: Way) {
    const name = randomUUID();
    const stream = way.stream(message(name, { skill: 'hold' }));
    const first = (await stream.next()).value;
    return { id: idIn(first), release: () => holdOf(name).open(), end: () => folded(stream, first) };
  }

  describe.each(WAY_NAMES)('%s', (name) => {
    let alice: Way;
    beforeAll(async () => void (alice = await WAYS[name]({ url, token: 'alice' })));

    it('sends text, data and a file, and reads the task back', async () => {
      const parts = [
        { text: 'héllo 🌍\n' },
        { data: { snake_case: [1, null, { a: true }] } },
        { raw: 'AP/+', filename: 'a.bin', mediaType: 'application/octet-stream' },
      ];
      const { task } = await alice.send(message(parts, { contextId: 'session' }));
      expect(task).toMatchObject({
        contextId: 'session',
        status: { state: TaskState.Completed },
        artifacts: [{ parts }],
      });
      expect(await alice.get(task!.id)).toMatchObject({ id: task!.id, artifacts: [{ parts }], history: [{ parts }] });
    });

    it('streams chunks in order', async () => {
      const task = await folded(alice.stream(message('200', { skill: 'count' })));
      expect(task.status.state).toBe(TaskState.Completed);
      expect(outputOf(task)).toBe(Array.from({ length: 200 }, (_, i) => `${i} `).join(''));
    });

    it('answers a question, and takes no message once the task has ended', async () => {
      const asked = await folded(alice.stream(message('a', { skill: 'ask' })));
      expect([asked.status.state, textOf(asked.status.message!)]).toEqual([TaskState.InputRequired, 'And?']);
      const { task } = await alice.send(message('b', { taskId: asked.id }));
      expect(task!.artifacts!.map(textOf)).toEqual(['a', 'b']);
      await expect(alice.send(message('c', { taskId: asked.id }))).rejects.toThrow(/is completed/);
    });

    it('cancels a running task, but not one that has ended', async () => {
      const { id, end } = await held(alice);
      expect((await alice.cancel(id)).status.state).toBe(TaskState.Canceled);
      expect((await end()).status.state).toBe(TaskState.Canceled);
      const { task } = await alice.send(message('done'));
      await expect(alice.cancel(task!.id)).rejects.toThrow(/cannot be canceled/);
    });

    it('starts a task that every other way can follow', async () => {
      const { id, release, end } = await held(alice);
      const followers = await Promise.all(
        WAY_NAMES.map(async (other) => {
          const stream = (await WAYS[other]({ url, token: 'alice' })).subscribe(id);
          return [stream, (await stream.next()).value] as const;
        }),
      );
      release();
      const tasks = await Promise.all([end(), ...followers.map(([stream, first]) => folded(stream, first))]);
      for (const task of tasks)
        expect([task.status.state, outputOf(task)]).toEqual([TaskState.Completed, 'before after']);
    });

    it('sets a webhook, which hears of the end', async () => {
      const { id, release, end } = await held(alice);
      expect(await alice.watch(id, webhook.url)).toBe(webhook.url);
      release();
      await end();
      await webhook.received(({ body }) => body.includes(id) && /completed/i.test(body));
    });

    it('keeps callers and agents apart', async () => {
      const shouter = await WAYS[name]({ url: `${url}/shouter`, token: 'alice' });
      const bob = await WAYS[name]({ url: `${url}/shouter`, token: 'bob' });
      const { task } = await shouter.send(message('hey'));
      expect(outputOf(task!)).toBe('HEY');
      for (const stranger of [alice, bob]) {
        await expect(stranger.get(task!.id)).rejects.toThrow(/not found/i);
        await expect(stranger.cancel(task!.id)).rejects.toThrow(/not found/i);
        await expect(stranger.subscribe(task!.id).next()).rejects.toThrow(/not found/i);
      }
    });

    it.each([undefined, 'wrong'])('refuses the token %s', async (token) => {
      await expect(WAYS[name]({ url, token }).then((way) => way.send(message('hi')))).rejects.toThrow(
        /credentials|401/,
      );
    });

    it('has a hidden skill only for a caller with its scope', async () => {
      expect(outputOf((await alice.send(message('', { skill: 'audit' }))).task!)).toBe('audited');
      const bob = await WAYS[name]({ url, token: 'bob' });
      await expect(bob.send(message('', { skill: 'audit' }))).rejects.toThrow(/not a skill.*are: (?!.*audit)/);
    });

    it('names the field that is past a limit', async () => {
      const tooMany = message(Array.from({ length: 4 }, () => ({ text: 'a' })));
      await expect(alice.send(tooMany)).rejects.toThrow(/message\.parts: has more than the limit of 3/);
      await expect(alice.stream(tooMany).next()).rejects.toThrow(/message\.parts/);
    });

    it('activates the declared extensions that it asks for', async () => {
      const tracing = await WAYS[name]({ url, token: 'alice', headers: { 'A2A-Extensions': `urn:other, ${TRACE}` } });
      const activeFor = async (way: Way) => outputOf((await way.send(message('', { skill: 'extensions' }))).task!);
      expect([await activeFor(tracing), await activeFor(alice)]).toEqual([`[${TRACE}]`, '[]']);
    });

    it('gets a plain Message, or in 0.1 a task that ends with it', async () => {
      const { task, message: reply } = await alice.send(message('hi', { skill: 'reply' }));
      expect(textOf((name.startsWith('0.1') ? task?.status.message : reply)!)).toBe('hi');
    });
  });
});
