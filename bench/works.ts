import { TaskState, type ListTasksResponse, type StreamResponse, type Task } from '@a2a/protocol';
import assert from 'node:assert/strict';
import { message, outputOf } from '../test/support/index.js';
import type { JsonRpcCaller } from './callers/json-rpc.js';
import type { Transport } from './callers/transport.js';
import { times, type Work } from './measure.js';

export const GREETING = 'Hello, agent. Please say this back to me.';

export const counted = (n: number): string => Array.from({ length: n }, (_, i) => `${i} `).join('');

export function assertCompleted(task: Task | undefined, output: string): asserts task {
  assert.equal(task?.status.state, TaskState.Completed);
  assert.ok(outputOf(task) === output, 'The task has the wrong output');
}

export function assertStreamed(events: StreamResponse[], output: string): void {
  assert.equal(events.at(-1)?.statusUpdate?.status.state, TaskState.Completed);
  const artifacts = events.flatMap(({ task, artifactUpdate }) => task?.artifacts ?? artifactUpdate?.artifact ?? []);
  assert.ok(outputOf({ artifacts }) === output, 'The stream has the wrong output');
}

export function echoing(agent: Transport, text = GREETING): Work {
  return async () => assertCompleted((await agent.send(message(text))).task, text);
}

/** Counts chunks. */
export function streaming(agent: Transport, n: number, skill = 'count'): Work {
  const output = counted(n);
  return async () => {
    assertStreamed(await agent.stream(message(GREETING, { skill, metadata: { n } })), output);
    return n;
  };
}

export function durableSending(agent: Transport, n = 1): Work {
  const output = counted(n);
  return async () =>
    assertCompleted((await agent.send(message(GREETING, { skill: 'job', metadata: { n } }))).task, output);
}

/** Stores tasks, and returns their ids. */
export async function storeTasks(agent: Transport, count: number): Promise<string[]> {
  const ids: string[] = [];
  await times(count, async () => ids.push((await agent.send(message(GREETING))).task!.id));
  return ids;
}

export function getting(agent: JsonRpcCaller, ids: string[]): Work {
  let next = 0;
  return async () => assertCompleted(await agent.call<Task>('GetTask', { id: ids[next++ % ids.length] }), GREETING);
}

export function listing(agent: JsonRpcCaller, pageToken: string): Work {
  return async () => assert.equal((await agent.call<ListTasksResponse>('ListTasks', { pageToken })).tasks.length, 50);
}
