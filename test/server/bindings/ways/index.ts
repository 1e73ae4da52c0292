import { TaskFold, TaskState, type StreamResponse, type Task } from '@a2a/protocol';
import { currentWay, originalWay, overHttp, overSocket } from './hand-written.js';
import { officialWay } from './official.js';
import type { Target, Way } from './way.js';

export { officialClient } from './official.js';
export { Socket } from './socket.js';
export type { Target, Way } from './way.js';

const speaking = (version: string, target: Target): Target => ({
  ...target,
  headers: { 'a2a-version': version, ...target.headers },
});

/** Every way of calling an agent, with the official client wherever it has one. */
export const WAYS = {
  'JSON-RPC': (target) => officialWay(target, 'JSONRPC'),
  REST: (target) => officialWay(target, 'HTTP+JSON'),
  gRPC: (target) => officialWay(target, 'GRPC'),
  WebSocket: async (target) => currentWay(await overSocket(speaking('1.0', target))),
  '0.3': (target) => officialWay(speaking('0.3', target), '0.3'),
  '0.1': async (target) => originalWay(overHttp(target)),
  '0.1 on a WebSocket': async (target) => originalWay(await overSocket(target, [])),
} satisfies Record<string, (target: Target) => Promise<Way>>;

export const WAY_NAMES = Object.keys(WAYS) as (keyof typeof WAYS)[];

/** What a client holds when it has applied the rest of a stream to the events that it has seen. */
export async function folded(
  stream: AsyncIterable<StreamResponse> | StreamResponse[],
  ...seen: StreamResponse[]
): Promise<Task> {
  for await (const event of stream) seen.push(event);
  const fold = new TaskFold({ id: idIn(seen[0]), contextId: '', status: { state: TaskState.Submitted } });
  for (const event of seen) fold.applyEvent(event);
  return fold.task;
}

export function idIn({ task, statusUpdate, artifactUpdate }: StreamResponse): string {
  return task?.id ?? (statusUpdate ?? artifactUpdate)!.taskId;
}
