import { describe, expect, it } from 'vitest';
import { eventsIn } from './event-stream.js';

const update = { taskId: 't', contextId: 'c', status: { state: 'TASK_STATE_WORKING' } };

async function read(text: string, chunkBytes = Infinity) {
  const bytes = Buffer.from(text);
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      for (let at = 0; at < bytes.length; at += chunkBytes) controller.enqueue(bytes.subarray(at, at + chunkBytes));
      controller.close();
    },
  });
  const events = [];
  for await (const event of eventsIn(body)) events.push(event);
  return events;
}

describe('a stream of events', () => {
  it('gives each with its own id, however it is cut and whether or not its last frame is closed', async () => {
    const statusUpdate = { ...update, metadata: { note: 'é🙂' } };
    const rpc = JSON.stringify({ jsonrpc: '2.0', id: 1, result: { statusUpdate } });
    const text = `id: 7\r\ndata: ${rpc}\r\n\r\n: keep-alive\n\ndata: ${JSON.stringify({ statusUpdate })}`;
    expect(await read(text, 1)).toEqual([{ id: '7', event: { statusUpdate } }, { event: { statusUpdate } }]);
  });

  it('takes an event of many megabytes', async () => {
    const message = { messageId: 'm', role: 'ROLE_AGENT', parts: [{ text: 'x'.repeat(6 * 2 ** 20) }] };
    expect(await read(`data: ${JSON.stringify({ message })}\n\n`, 65_536)).toEqual([{ event: { message } }]);
  });

  it.each([
    [{ jsonrpc: '2.0', error: { code: -32001, message: 'Gone', data: ['why'] } }, -32001],
    [{ error: { code: 404, message: 'Gone', details: ['why'] } }, undefined],
  ])('throws the error in %j', async (frame, envelopeCode) => {
    const error = await read(`data: ${JSON.stringify(frame)}\n\n`).catch((thrown) => thrown);
    expect([error.message, error.envelopeCode, error.data]).toEqual(['Gone', envelopeCode, ['why']]);
  });

  it("does not blame the request for the agent's bad event", async () => {
    const error = await read('data: {"statusUpdate":{}}\n\n').catch((thrown) => thrown);
    expect([error.message, error.reason]).toEqual([expect.stringContaining('taskId: is required'), undefined]);
  });
});
