import { readFileSync } from 'node:fs';
import { SendMessageRequest, StreamResponse } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { dataOf, TaskState, textOf, type ListTasksResponse, type Part } from 'nest-a2a';
import {
  createEmbeddedStorage,
  eventsOf,
  message,
  outputOf,
  Program,
  RpcCaller,
  SAMPLE_AGENT,
  until,
} from '../support/index.js';

const feed = readFileSync('apps/sample-agent/samples/news.rss', 'utf8');

describe('the sample agent, with no services', () => {
  const storage = createEmbeddedStorage();
  let agent: Program;
  let rpc: RpcCaller;

  beforeAll(async () => {
    agent = await Program.start(SAMPLE_AGENT, storage.env);
    rpc = new RpcCaller(agent.url);
  }, 120_000);
  afterAll(async () => {
    await agent.kill();
    await storage.remove();
  });

  async function officialStream(...args: Parameters<typeof message>) {
    const client = await new ClientFactory().createFromUrl(agent.url);
    const events: any[] = [];
    for await (const event of client.sendMessageStream(SendMessageRequest.fromJSON(message(...args)))) {
      events.push(StreamResponse.toJSON(event));
    }
    return events;
  }

  it('is live, and prints a request that works', async () => {
    const [, url, body] = await until(() =>
      /curl (\S+) -H 'Content-Type: application\/json' -d '(.+)'/.exec(agent.output),
    );
    const reply: any = await (await new RpcCaller(url, { 'a2a-version': undefined }).post(body)).json();
    expect([url, outputOf(reply.result.task)]).toEqual([`${agent.url}/`, 'Hello']);
    expect((await fetch(`${agent.url}/health/live`)).status).toBe(200);
  });

  it('converts, and refuses a currency that it has no rate for', async () => {
    const { artifacts } = await rpc.send('{"amount": 9.99, "from": "eur", "to": "JPY"}', { skill: 'convert' });
    expect(textOf(artifacts![0])).toBe('9.99 EUR is 1665 JPY at the sample rate');
    expect(dataOf(artifacts![0])).toMatchObject({ result: 1665 });
    const refusal = await rpc.refusal('SendMessage', message('{"amount": 1, "from": "XYZ"}', { skill: 'convert' }));
    expect(refusal.message).toMatch(/input\.from.*USD, EUR/);
  });

  it('streams progress, and digests a feed as data and as text', async () => {
    const events = await eventsOf(rpc.stream(feed, { skill: 'digest' }));
    const progress = events.flatMap(({ statusUpdate }) => statusUpdate?.status.message ?? []).map(textOf);
    const { artifacts: [data, digest] = [] } = await rpc.get(events[0].task!.id);
    expect(progress).toEqual(['Reading the feed', 'Sorting 4 stories']);
    expect(dataOf(data)).toMatchObject({ sections: [{ category: 'Business' }, {}, {}] });
    expect(textOf(digest)).toMatch(/^Example Gazette: 4 stories\n\nBusiness \(2\)\n- Café chain/);
  });

  const windows1252 = (text: string) => Buffer.from(text.replace('€', '\x80').replace('’', '\x92'), 'latin1');
  it.each<[string, Buffer, string | undefined]>([
    ['UTF-8 with a byte-order mark', Buffer.from(`\uFEFF${feed}`), 'application/rss+xml'],
    ['UTF-16', Buffer.from(`\uFEFF${feed}`, 'utf16le'), undefined],
    ['the encoding that it declares', windows1252(feed.replace('UTF-8', 'ISO-8859-1')), 'text/xml'],
    ["the encoding of its part's media type", windows1252(feed), 'application/xml; charset=windows-1252'],
  ])('gives the same digest for a file in %s', async (_name, bytes, mediaType) => {
    const file = [{ text: 'Digest this' }, { raw: bytes.toString('base64'), mediaType }];
    const [ofFile, ofText] = await Promise.all([file, feed].map((content) => rpc.send(content, { skill: 'digest' })));
    expect(ofFile.artifacts).toEqual(ofText.artifacts);
  });

  it.each<[string, Part]>([
    ['RSS or Atom', { text: 'What is new?' }],
    ['not its URL', { url: 'https://example.com/feed.xml' }],
    ['encoding', { raw: windows1252(feed).toString('base64') }],
  ])('fails a digest saying %j', async (cause, part) => {
    const { status } = await rpc.send([part], { skill: 'digest' });
    expect([status.state, textOf(status.message!)]).toEqual([TaskState.Failed, expect.stringContaining(cause)]);
  });

  it('goes on with a conversation and with a durable task after a restart', async () => {
    const [{ task }] = await officialStream([{ data: { amount: 100, from: 'USD' } }], { skill: 'convert' });
    const askedAgain = await officialStream('doubloons', { taskId: task.id });
    expect(askedAgain.at(-1).statusUpdate.status.state).toBe(TaskState.InputRequired);
    const expenses = Array.from({ length: 6 }, (_, i) => ({ description: `Trip ${i}`, amount: 9, currency: 'EUR' }));
    const report = await rpc.stream([{ data: { expenses } }], { skill: 'expenses' });
    const { taskId, artifact } = (await report.find(({ result }) => result.artifactUpdate)).data.result.artifactUpdate!;
    await report.close();

    agent = await agent.restart('SIGKILL');

    const [, { artifactUpdate }] = await officialStream('To eur, please', { taskId: task.id });
    expect(textOf(artifactUpdate.artifact)).toBe('100 USD is 90 EUR at the sample rate');
    const booked = outputOf(await rpc.untilState(taskId, TaskState.Completed));
    expect(booked).toMatch(/^(Trip \d: 10\.00 USD, booked as \w+\n){6}Total: 60\.00 USD\n$/);
    expect(booked).toContain(textOf(artifact));
    expect(agent.output).not.toContain(textOf(artifact).trim().split(' ').at(-1));
    const { tasks } = await rpc.call<ListTasksResponse>('ListTasks');
    expect(tasks.map(({ id }) => id)).toEqual(expect.arrayContaining([task.id, taskId]));
  });

  it.each([{ HOST: '0.0.0.0' }, { A2A_PUBLIC_URL: 'https://example.com' }])(
    'needs credentials with %j',
    async (env) => {
      await expect(Program.start(SAMPLE_AGENT, { ...storage.env, ...env })).rejects.toThrow('Set A2A_TOKENS');
    },
  );
});
