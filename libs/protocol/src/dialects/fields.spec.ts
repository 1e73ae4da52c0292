import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { anyPart, legacyPart, messages, overTheWire, SEEDED, slotsOf } from '../../test/arbitraries.js';
import { A2aError, DIALECTS, Fields, parseJson, PROTOCOL_VERSIONS, resolveMethod, type Operation } from '../index.js';

const limits = { jsonDepth: 10, parts: 3, idLength: 40 };
const FUZZ = { ...SEEDED, numRuns: 1000 };

function refusalOf(read: () => unknown): A2aError | undefined {
  try {
    read();
  } catch (error) {
    if (error instanceof A2aError) return error;
    throw error;
  }
  return undefined;
}

const hook = { id: 'h', url: 'u', token: 't', authentication: { scheme: 'a', schemes: ['a'], credentials: 'c' } };
const configuration = { historyLength: 1, blocking: true, acceptedOutputModes: ['a'] };
const everyField = {
  ...hook,
  taskId: 't',
  contextId: 'c',
  status: 'TASK_STATE_WORKING',
  statusTimestampAfter: '2027-01-31T09:30:00Z',
  pageSize: 1,
  pageToken: 'p',
  pushNotificationConfigId: 'h',
  pushNotificationConfig: hook,
  configuration: { ...configuration, pushNotificationConfig: hook, taskPushNotificationConfig: hook },
};

describe('reading requests', () => {
  it('throws nothing but an A2aError, whichever fields of a valid request are spoiled', () => {
    const legacy = messages(legacyPart).map((message) => DIALECTS['0.3'].write.send!({ message }));
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(undefined, null, '', [null], { toString: 1 }));
    const edits = fc.array(fc.tuple(fc.nat(), junk), { maxLength: 4 });
    const readers = Object.values(DIALECTS).flatMap(({ read }) => Object.values(read));
    const outcomes = new Set<string | undefined>();
    const property = fc.property(fc.oneof(messages(anyPart), legacy), edits, (message, spoiled) => {
      const request = { params: overTheWire({ ...everyField, message }) };
      const slots = slotsOf(request);
      for (const [index, value] of spoiled) {
        const [holder, key] = slots[index % slots.length];
        holder[key] = value;
      }
      const { params } = overTheWire(request);
      for (const read of readers) outcomes.add(refusalOf(() => read(Fields.of(params, limits)))?.reason);
    });
    fc.assert(property, FUZZ);
    expect(outcomes).toEqual(new Set([undefined, 'INVALID_PARAMS']));
  });

  it('throws nothing but an A2aError for any bytes, method or version', () => {
    const property = fc.property(fc.uint8Array(), fc.string(), fc.option(fc.string()), (bytes, method, version) => {
      expect(refusalOf(() => parseJson(bytes))?.reason ?? 'INVALID_JSON').toBe('INVALID_JSON');
      expect(refusalOf(() => resolveMethod(method, version ?? undefined, PROTOCOL_VERSIONS))).toBeDefined();
    });
    fc.assert(property, FUZZ);
  });

  it('refuses deep nesting without overflowing the stack', () => {
    const params = parseJson(Buffer.from(`{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`));
    expect(() => Fields.of(params, limits)).toThrow('limit of 10 levels');
  });

  const sending = (fields: object) => ({ message: { messageId: 'm', role: 1, parts: [{ text: '' }], ...fields } });
  it.each<[Operation, object, string]>([
    ['send', {}, 'message'],
    ['send', sending({ messageId: 7 }), 'message.messageId'],
    ['send', sending({ contextId: 'a\u0000' }), 'message.contextId'],
    ['send', sending({ taskId: '\ud800' }), 'message.taskId'],
    ['send', sending({ role: 'user' }), 'message.role'],
    ['send', sending({ parts: [] }), 'message.parts'],
    ['send', sending({ parts: [{ text: 'a', url: 'b' }] }), 'message.parts[0]'],
    ['send', sending({ parts: [{ url: '' }] }), 'message.parts[0]'],
    ['send', sending({ parts: [{ raw: 'not base64!' }] }), 'message.parts[0].raw'],
    ['send', sending({ parts: [{ raw: 'QQ==QQ==' }] }), 'message.parts[0].raw'],
    ['get', { id: 'x'.repeat(41) }, 'id'],
    ['get', { id: 't', historyLength: -1 }, 'historyLength'],
    ['get', { id: 't', historyLength: 1.5 }, 'historyLength'],
    ['list', { pageSize: 101 }, 'pageSize'],
    ['list', { status: 'working' }, 'status'],
    ['list', { statusTimestampAfter: 'yesterday' }, 'statusTimestampAfter'],
    ['list', { statusTimestampAfter: '2027-02-31T00:00:00Z' }, 'statusTimestampAfter'],
    ['list', { statusTimestampAfter: '9999-12-31T23:59:59-12:00' }, 'statusTimestampAfter'],
  ])('refuses %s of %j, naming %s', (operation, params, field) => {
    const refusal = refusalOf(() => DIALECTS['1.0'].read[operation]!(Fields.of(params, limits)));
    expect(refusal?.details.violations).toMatchObject([{ field }]);
  });
});
