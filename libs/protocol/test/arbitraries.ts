import fc from 'fast-check';
import { TaskState, type Artifact, type Message, type Part, type StreamResponse, type Task } from '../src/index.js';

/** The same cases on every run. */
export const SEEDED = { seed: 20_270_102, numRuns: 200 };

/** A value as its receiver has it: with no undefined fields. */
export function overTheWire<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

const word = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 4 });
const words = fc.array(word, { minLength: 1, maxLength: 2 });
const json = fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }).map(overTheWire);
const metadata = fc.dictionary(fc.constantFrom('a', 'snake_case', 'camelCase', 'kind'), json, { minKeys: 1 });
const labels = { filename: word, mediaType: fc.constantFrom('text/markdown', 'image/png') };

const partOf = (content: Record<string, fc.Arbitrary<unknown>>, extras: object = {}): fc.Arbitrary<Part> =>
  fc.record({ ...content, ...extras, metadata }, { requiredKeys: Object.keys(content) as never[] });

const text = { text: fc.string({ unit: 'binary', maxLength: 5 }) };
// The official SDK reads `data: null` as no content at all, so the null has a test of its own.
const data = { data: json.filter((value) => value !== null) };
const base64 = fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64'));
const file = fc.oneof(partOf({ raw: base64 }, labels), partOf({ url: word }, labels));

export const anyPart = fc.oneof(partOf(text, labels), partOf(data, labels), file);
/** 0.3 has a name and a media type for files only. */
export const legacyPart = fc.oneof(partOf(text), partOf(data), file);

const listOf = <T>(item: fc.Arbitrary<T>): fc.Arbitrary<T[]> => fc.array(item, { minLength: 1, maxLength: 3 });

export function messages(part: fc.Arbitrary<Part>): fc.Arbitrary<Message> {
  const role = fc.constantFrom('ROLE_USER', 'ROLE_AGENT');
  const optional = { contextId: word, taskId: word, metadata, extensions: words, referenceTaskIds: words };
  return fc.record(
    { messageId: word, role, parts: listOf(part), ...optional },
    { requiredKeys: ['messageId', 'role', 'parts'] },
  );
}

export function artifacts(part: fc.Arbitrary<Part>): fc.Arbitrary<Artifact> {
  const optional = { name: word, description: word, metadata, extensions: words };
  return fc.record(
    { artifactId: fc.constantFrom('a', 'b', 'c'), parts: listOf(part), ...optional },
    { requiredKeys: ['artifactId', 'parts'] },
  );
}

export function statuses(part: fc.Arbitrary<Part>): fc.Arbitrary<Task['status']> {
  const state = fc.constantFrom(...Object.values(TaskState));
  const timestamp = fc.constant('2027-01-31T09:30:00.000Z');
  return fc.record({ state, message: messages(part), timestamp }, { requiredKeys: ['state'] });
}

export function tasks(part: fc.Arbitrary<Part>): fc.Arbitrary<Task> {
  const optional = {
    artifacts: fc.uniqueArray(artifacts(part), { minLength: 1, maxLength: 2, selector: (held) => held.artifactId }),
    history: listOf(messages(part)),
    metadata,
  };
  return fc.record(
    { id: word, contextId: word, status: statuses(part), ...optional },
    { requiredKeys: ['id', 'contextId', 'status'] },
  );
}

export function events(part: fc.Arbitrary<Part>): fc.Arbitrary<StreamResponse> {
  const address = { taskId: word, contextId: word };
  const flags = { append: fc.constant(true), lastChunk: fc.constant(true) };
  const artifactUpdate = fc.record(
    { ...address, artifact: artifacts(part), ...flags, metadata },
    { requiredKeys: ['taskId', 'contextId', 'artifact'] },
  );
  return fc.oneof(
    fc.record({ task: tasks(part) }),
    fc.record({ message: messages(part) }),
    fc.record({ statusUpdate: fc.record({ ...address, status: statuses(part) }) }),
    fc.record({ artifactUpdate }),
  );
}

type Slot = [holder: Record<string, unknown>, key: string];

/** Every object and array in a value, with each of its keys. */
export function slotsOf(value: unknown): Slot[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]): Slot[] => [[value as Slot[0], key], ...slotsOf(inner)]);
}
