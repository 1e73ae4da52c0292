import { TaskState, type SendMessageRequest, type SendMessageResponse, type StreamResponse } from '@a2a/protocol';
import { randomUUID } from 'node:crypto';
import { JsonRpcCaller } from './json-rpc.js';
import type { Transport } from './transport.js';

const FORMS = {
  '0.3': { send: 'message/send', stream: 'message/stream', tag: 'kind' },
  '0.1': { send: 'tasks/send', stream: 'tasks/sendSubscribe', tag: 'type' },
};

interface OldResult {
  status?: { state: string };
  artifact?: object;
}

/** Translates no more than the checks read, so that the callers' own work does not count against a dialect. */
export class OldDialectCaller implements Transport {
  private readonly rpc: JsonRpcCaller;

  constructor(
    agent: { url: string },
    private readonly version: keyof typeof FORMS,
  ) {
    this.rpc = new JsonRpcCaller(agent, version);
  }

  async send(request: SendMessageRequest): Promise<SendMessageResponse> {
    const task = await this.rpc.call<OldResult>(FORMS[this.version].send, this.paramsOf(request));
    return { task: withModelState(task) } as SendMessageResponse;
  }

  async stream(request: SendMessageRequest): Promise<StreamResponse[]> {
    const results = await this.rpc.results<OldResult>(FORMS[this.version].stream, this.paramsOf(request));
    return results.map((result) =>
      result.artifact ? { artifactUpdate: result } : { statusUpdate: withModelState(result) },
    ) as StreamResponse[];
  }

  private paramsOf({ message: { messageId, parts, metadata } }: SendMessageRequest): object {
    const tagged = parts.map(({ text }) => ({ [FORMS[this.version].tag]: 'text', text }));
    const message = { messageId, role: 'user', parts: tagged, metadata };
    return this.version === '0.1' ? { id: randomUUID(), message } : { message };
  }
}

function withModelState(result: OldResult): OldResult {
  if (result.status?.state === 'completed') result.status.state = TaskState.Completed;
  return result;
}
