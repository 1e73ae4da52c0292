import { SendMessageRequest, StreamResponse } from '@a2a-js/sdk';
import { legacyPushNotificationToV1StreamResponse as fromLegacyEvent } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { anyPart, events, legacyPart, messages, overTheWire, SEEDED } from '../../test/arbitraries.js';
import { DIALECTS, Fields, resolveMethod, TaskState, type Message, type ProtocolVersion } from '../index.js';

const limits = { jsonDepth: 100, parts: 1000, idLength: 256 };
const readSend = (version: ProtocolVersion, params: unknown) =>
  overTheWire(DIALECTS[version].read.send!(Fields.of(overTheWire(params), limits)));
const writeLegacy = (message: Message) => DIALECTS['0.3'].write.send!({ message });

const sends = (part: typeof anyPart) =>
  fc.record({
    message: messages(part),
    configuration: fc.record({
      acceptedOutputModes: fc.constant(['text/plain']),
      historyLength: fc.nat(5),
      returnImmediately: fc.constant(true),
      taskPushNotificationConfig: fc.constant({
        url: 'https://example.com/hook',
        token: 't',
        authentication: { scheme: 'Basic', credentials: 'c' },
      }),
    }),
  });

/** The params that the official SDK sends to a 0.3 agent. */
async function officialLegacyParams(request: unknown) {
  let params: unknown;
  const fetchImpl = async (_url: unknown, init?: RequestInit) => {
    const body = JSON.parse(init?.body as string);
    params = body.params;
    return Response.json({ jsonrpc: '2.0', id: body.id, result: body.params.message });
  };
  await new LegacyJsonRpcTransport({ endpoint: '', fetchImpl }).sendMessage(SendMessageRequest.fromJSON(request));
  return params;
}

describe('A2A 1.0', () => {
  it('reads what the official SDK writes', () => {
    const property = fc.property(sends(anyPart), (request) => {
      expect(readSend('1.0', SendMessageRequest.toJSON(SendMessageRequest.fromJSON(request)))).toEqual(request);
    });
    fc.assert(property, SEEDED);
  });

  it('writes events of which the official SDK loses nothing', () => {
    const property = fc.property(events(anyPart), (event) => {
      const [written] = overTheWire(DIALECTS['1.0'].writeEvent(event, false));
      expect(StreamResponse.toJSON(StreamResponse.fromJSON(written))).toEqual(event);
    });
    fc.assert(property, SEEDED);
  });

  it('takes snake_case, nulls, enum numbers and unknown fields, and renames nothing inside data', () => {
    const part = { data: { snake_case: null }, text: null, media_type: 'application/json', extra: 1 };
    const params = { message: { message_id: 'm', task_id: '', role: 1, parts: [part] }, configuration: null };
    expect(readSend('1.0', params)).toEqual({
      message: { messageId: 'm', role: 'ROLE_USER', parts: [{ data: part.data, mediaType: 'application/json' }] },
    });
  });

  it.each(['+/8=', '-_8', '+/\r\n8='])('reads the base64 %j as the same bytes', (raw) => {
    const { message } = readSend('1.0', { message: { messageId: 'm', role: 'ROLE_USER', parts: [{ raw }] } });
    expect(message.parts).toEqual([{ raw: '+/8=' }]);
  });
});

describe('A2A 0.3', () => {
  it('reads back the messages that it writes', () => {
    const property = fc.property(messages(fc.oneof(legacyPart, fc.constant({ data: null }))), (message) => {
      expect(readSend('0.3', { message: writeLegacy(message) }).message).toEqual(message);
    });
    fc.assert(property, SEEDED);
  });

  it("agrees with the official SDK's translation of requests", async () => {
    const property = fc.asyncProperty(sends(legacyPart), async (request) => {
      expect(readSend('0.3', await officialLegacyParams(request))).toEqual(request);
    });
    await fc.assert(property, SEEDED);
  });

  it("agrees with the official SDK's translation of events", () => {
    const property = fc.property(events(legacyPart), (event) => {
      const [written] = overTheWire(DIALECTS['0.3'].writeEvent(event, false));
      expect(StreamResponse.toJSON(fromLegacyEvent(written))).toEqual(event);
    });
    fc.assert(property, SEEDED);
  });

  it('ends a stream of one finished task with a final status update', () => {
    const task = { id: 't', contextId: 'c', status: { state: TaskState.InputRequired } };
    expect(DIALECTS['0.3'].writeEvent({ task }, true)).toMatchObject([
      { kind: 'task' },
      { kind: 'status-update', taskId: 't', status: { state: 'input-required' }, final: true },
    ]);
  });

  it('takes `type` or nothing for `kind`, no message id, and a session id for the context', () => {
    const parts = [{ type: 'text', text: 'a' }, { data: { b: 1 } }];
    expect(readSend('0.3', { id: 'ignored', sessionId: 's', message: { role: 'user', parts } }).message).toEqual({
      messageId: expect.any(String),
      contextId: 's',
      role: 'ROLE_USER',
      parts: [{ text: 'a' }, { data: { b: 1 } }],
    });
  });
});

describe('choosing a dialect', () => {
  it.each([
    ['SendMessage', '1.0', '1.0'],
    ['SendMessage', '1.0.1', '1.0'],
    ['SendMessage', undefined, '1.0'],
    ['message/send', undefined, '0.3'],
    ['message/send', '0.2.5', '0.3'],
  ])('serves %s with version %s in %s', (method, requested, version) => {
    expect(resolveMethod(method, requested, ['1.0', '0.3'])).toMatchObject({ dialect: { version }, operation: 'send' });
  });

  it.each([
    ['SendMessage', '2.0', 'VERSION_NOT_SUPPORTED'],
    ['message/send', undefined, 'VERSION_NOT_SUPPORTED'],
    ['message/send', '1.0', 'METHOD_NOT_FOUND'],
    ['constructor', undefined, 'METHOD_NOT_FOUND'],
  ])('refuses %s with version %s when only 1.0 is served', (method, requested, reason) => {
    expect(() => resolveMethod(method, requested, ['1.0'])).toThrow(expect.objectContaining({ reason }));
  });
});
