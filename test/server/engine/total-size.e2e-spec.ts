import { afterAll, beforeAll, expect, it } from 'vitest';
import { A2aService, TaskState, type ListTasksResponse } from 'nest-a2a';
import { skill, startApp, type TestApp } from '../../support/app.js';

let agent: TestApp;
let a2a: A2aService;

const list = (request: object) => agent.rpc.as('ada-token').call<ListTasksResponse>('ListTasks', request);

beforeAll(async () => {
  const providers = [skill('job', (text, task) => (text === 'ask' ? task.inputRequired('And?') : text))];
  agent = await startApp({ providers, options: { auth: { bearer: { ada: 'ada-token' } } } });
  a2a = agent.app.get(A2aService);
  const send = (count: number, caller: string, text: string) =>
    Array.from({ length: count }, () => a2a.as(caller).send(text));
  await Promise.all([...send(1200, 'ada', 'echo'), ...send(3, 'ada', 'ask'), ...send(5, 'bob', 'echo')]);
});
afterAll(() => agent.close());

it.each([
  [undefined, 1203, 1208],
  [TaskState.Completed, 1200, 1205],
  [TaskState.InputRequired, 3, 3],
  [TaskState.Failed, 0, 0],
])('totalSize with the status %s is %i for a caller and %i for the host', async (status, own, all) => {
  expect((await list({ status, pageSize: 1 })).totalSize).toBe(own);
  expect((await a2a.asHost().list({ status, pageSize: 1 })).totalSize).toBe(all);
});

it('every page gives the total', async () => {
  const pages = [await list({ pageSize: 100 })];
  while (pages.at(-1)!.nextPageToken) pages.push(await list({ pageSize: 100, pageToken: pages.at(-1)!.nextPageToken }));
  expect(new Set(pages.flatMap(({ tasks }) => tasks.map(({ id }) => id))).size).toBe(1203);
  expect(pages.map(({ totalSize }) => totalSize)).toEqual(Array(13).fill(1203));
});
