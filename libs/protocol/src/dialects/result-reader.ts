import type { StreamResponse, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '../model/event.js';
import type { Message, Part } from '../model/message.js';
import { stateName, TaskState, type Artifact, type Task, type TaskStatus } from '../model/task.js';
import { Fields, type RequestLimits } from './fields.js';
import { definedFields } from './message-reader.js';
import { messageForm as oldForm } from './v0_3/read.js';
import { messageForm as form, states as protoStates } from './v1/v1.dialect.js';

// What an agent says is bounded by its size alone: the caller cannot ask for it again in a smaller form.
const LIMITS: RequestLimits = { jsonDepth: 1000, parts: Infinity, idLength: Infinity };

const roles = new Map([...form.roles, ...oldForm.roles]);
const states = new Map<unknown, TaskState>([
  ...protoStates,
  ...Object.values(TaskState).map((state) => [stateName(state), state] as const),
  ['unknown', TaskState.Submitted],
]);

/** Reads a task, a message or an update as an agent of any dialect writes it. The shape tells the dialect. */
export function readEvent(json: unknown): StreamResponse {
  const event = Fields.of(json, LIMITS);
  const body = event.object('task') ?? event.object('message') ?? event;
  const statusUpdate = event.object('statusUpdate');
  const artifactUpdate = event.object('artifactUpdate');
  if (artifactUpdate || has(event, 'artifact')) return { artifactUpdate: artifactUpdateOf(artifactUpdate ?? event) };
  if (statusUpdate || (has(event, 'status') && has(event, 'taskId', 'final'))) {
    return { statusUpdate: statusUpdateOf(statusUpdate ?? event) };
  }
  return has(body, 'role', 'messageId') ? { message: messageOf(body) } : { task: taskOf(body) };
}

export function readTask(json: unknown): Task {
  return taskOf(Fields.of(json, LIMITS));
}

function has(fields: Fields, ...names: string[]): boolean {
  return names.some((name) => fields.value(name) !== undefined);
}

function listOf<T>(parent: Fields, name: string, read: (item: Fields, index: number) => T): T[] | undefined {
  const items = parent.objects(name);
  return items.length > 0 ? items.map(read) : undefined;
}

function partOf(part: Fields): Part {
  if (has(part, 'kind', 'type', 'file')) return definedFields(oldForm.readPart(part));
  // ProtoJSON writers leave a null value out, which leaves its part empty.
  return has(part, 'text', 'raw', 'url', 'data') ? form.readPart(part) : { data: null };
}

function messageOf(message: Fields): Message {
  return definedFields({
    messageId: message.id('messageId') ?? '',
    contextId: message.id('contextId'),
    taskId: message.id('taskId'),
    role: message.choice('role', roles) ?? 'ROLE_AGENT',
    parts: message.objects('parts').map(partOf),
    metadata: message.record('metadata'),
    extensions: message.strings('extensions'),
    referenceTaskIds: message.strings('referenceTaskIds'),
  });
}

function artifactOf(artifact: Fields, position = 0): Artifact {
  return definedFields({
    artifactId: artifact.id('artifactId') ?? String(artifact.integer('index', 0) ?? position),
    name: artifact.text('name'),
    description: artifact.text('description'),
    parts: artifact.objects('parts').map(partOf),
    metadata: artifact.record('metadata'),
    extensions: artifact.strings('extensions'),
  });
}

function statusOf(parent: Fields): TaskStatus {
  const status = parent.requiredObject('status');
  const message = status.object('message');
  return definedFields({
    state: status.choice('state', states) ?? TaskState.Submitted,
    message: message && messageOf(message),
    timestamp: status.text('timestamp'),
  });
}

function contextOf(fields: Fields): string {
  return fields.id('contextId') ?? fields.id('sessionId') ?? '';
}

function taskOf(task: Fields): Task {
  return definedFields({
    id: task.requiredId('id'),
    contextId: contextOf(task),
    status: statusOf(task),
    artifacts: listOf(task, 'artifacts', artifactOf),
    history: listOf(task, 'history', messageOf),
    metadata: task.record('metadata'),
  });
}

function taskIdOf(update: Fields): string {
  return update.id('taskId') ?? update.id('id') ?? update.missing('taskId');
}

function statusUpdateOf(update: Fields): TaskStatusUpdateEvent {
  const metadata = update.record('metadata');
  return definedFields({ taskId: taskIdOf(update), contextId: contextOf(update), status: statusOf(update), metadata });
}

function artifactUpdateOf(update: Fields): TaskArtifactUpdateEvent {
  const artifact = update.requiredObject('artifact');
  return definedFields({
    taskId: taskIdOf(update),
    contextId: contextOf(update),
    metadata: update.record('metadata'),
    artifact: artifactOf(artifact),
    append: update.boolean('append') ?? artifact.boolean('append'),
    lastChunk: update.boolean('lastChunk') ?? artifact.boolean('lastChunk'),
  });
}
