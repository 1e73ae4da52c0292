import {
  A2aError,
  inexactNumberIn,
  isWaiting,
  stateName,
  TaskState,
  type Message,
  type SendMessageRequest,
} from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { ownerOf } from '../../auth/caller.js';
import type { SkillRequest } from '../../skills/enhancers/skill-request.js';
import { jsonSchemaCheck, valueOf } from '../../skills/input/schema.js';
import type { Skill, SkillInput } from '../../skills/skill.js';
import { isKey, newKey } from '../../storage/keys.js';
import { headOf, idOf, type TaskHead, type TaskRecord, type TurnRequest } from '../../storage/tasks/task-record.js';
import { TaskWriter, type NewTurn } from '../../storage/tasks/task.writer.js';
import { TurnReader } from '../../storage/tasks/turn.reader.js';
import type { Call } from '../call.js';
import { EngineSettings } from '../engine.settings.js';
import { statusNow } from '../status.js';
import { TaskAccess, UNGUESSABLE_LENGTH } from '../task-access.js';
import { traceHeaders } from '../trace-context.js';
import type { InlineWebhook } from './inline-webhook.js';
import { digestOf } from './message-digest.js';

/** A turn that is committed and has yet to run. */
export interface BegunTurn {
  record: TaskRecord;
  skill: Skill;
  input?: SkillInput;
  request?: SkillRequest;
}

/** A message either begins a turn, or repeats one that did. */
export type Intake = BegunTurn | { repeats: TaskHead };

/** Whether the sender will be shown single events, only how the turn ended, or neither. */
export type Interest = 'events' | 'result' | 'none';

/** What a message's sender needs of the turn that it begins. */
export interface Sender {
  interest: Interest;
  webhook?: InlineWebhook;
}

const WITHOUT_ARTIFACTS = { includeArtifacts: false };

/** Checks a message and commits the turn that it begins. A message that is refused leaves nothing behind. */
@Injectable()
export class TaskIntake {
  constructor(
    private readonly settings: EngineSettings,
    private readonly access: TaskAccess,
    private readonly turns: TurnReader,
    private readonly writer: TaskWriter,
  ) {}

  take(call: Call, request: SendMessageRequest, sender: Sender): Promise<Intake> {
    const { taskId } = request.message;
    assertExactNumbers(request.message);
    if (request.chosenTaskId !== undefined) return this.createOrAnswer(call, request, sender, request.chosenTaskId);
    return taskId === undefined ? this.create(call, request, sender) : this.answer(call, request, sender, taskId);
  }

  private async createOrAnswer(call: Call, request: SendMessageRequest, sender: Sender, id: string): Promise<Intake> {
    if (!this.access.isPrivate(call.caller, id)) {
      const rule = `must have at least ${UNGUESSABLE_LENGTH} characters, as a UUID has`;
      throw A2aError.invalidField('id', `${rule}: anyone who guesses an anonymous caller's id can read the task`);
    }
    const created = await this.createUnlessKnown(call, request, sender, id);
    if (created && 'record' in created) return created;
    // The Python client makes up a session id for each request that is given none, so the task's own context holds.
    const message = { ...request.message, taskId: id, contextId: undefined };
    return this.answer(call, { ...request, message }, sender, id);
  }

  private async createUnlessKnown(
    call: Call,
    request: SendMessageRequest,
    sender: Sender,
    id: string,
  ): Promise<Intake | undefined> {
    // An answer must not be shown to a router or a guard as a first message, and a minted id has another key.
    if (call.agent.screensMessages || isKey(id)) {
      return (await this.access.headIfAny(call, id)) ? undefined : this.create(call, request, sender);
    }
    // Otherwise the primary key tells, which saves most sends a read.
    try {
      return await this.create(call, request, sender);
    } catch (error) {
      const isRefusal = error instanceof A2aError && error.reason !== 'UNAVAILABLE';
      if (isRefusal && (await this.access.headIfAny(call, id))) return undefined;
      throw error;
    }
  }

  private async create(call: Call, request: SendMessageRequest, sender: Sender): Promise<Intake> {
    const { message, chosenTaskId } = request;
    const skill = await call.agent.route(request, call.caller);
    const admitted = await skill.admit(call.caller, message, call.native);
    skill.assertTakesMediaOf(message);
    const input = await skill.inputOf({ parts: call.inputParts ?? message.parts }, admitted);
    const json = JSON.stringify(message);
    const record: TaskRecord = {
      // A repeat has the key of the first, so the primary key tells the two apart on any replica.
      key: chosenTaskId ? this.access.keyForChosenId(call, chosenTaskId) : (digestOf(call, request, json) ?? newKey()),
      chosenId: chosenTaskId ?? null,
      agent: call.agent.id,
      owner: ownerOf(call.caller),
      contextId: message.contextId ?? newKey(),
      skill: skill.id,
      dialect: call.version,
      outputBytes: 0,
      ...turnFields(skill, message, turnRequestOf(call, request), { turn: 0, seq: 0, epoch: 0 }),
    };
    const created = await this.writer.create({
      record,
      message: json,
      input: input.stored,
      ...needsOf(record, sender),
    });
    return created
      ? { record, skill, input, request: admitted }
      : { repeats: await this.access.head(call, record.key) };
  }

  /** What it reads of the task is not for the reply, and is given back before the sender waits for that. */
  private async answer(call: Call, request: SendMessageRequest, sender: Sender, id: string): Promise<Intake> {
    const memory = call.memory.another();
    try {
      return await this.beginNextTurn({ ...call, memory }, request, sender, id);
    } finally {
      memory.release();
    }
  }

  private async beginNextTurn(call: Call, request: SendMessageRequest, sender: Sender, id: string): Promise<Intake> {
    const { message } = request;
    const json = JSON.stringify(message);
    const digest = digestOf(call, request, json);
    const task = await this.access.record(call, id, WITHOUT_ARTIFACTS);
    // Before the state is looked at, or a retried answer would answer the next question.
    if (digest && (await this.turns.hasTakenAnswer(task, digest))) return { repeats: headOf(task) };

    const skill = skillToAnswer(call, task, message);
    const { inputBytes } = this.settings.limits;
    if (task.inputBytes! + Buffer.byteLength(json) > inputBytes) {
      const reason = `With this message, the task's messages would be larger than the limit of ${inputBytes} bytes`;
      throw new A2aError('REQUEST_TOO_LARGE', `${reason}. Begin a new task`, { metadata: { taskId: idOf(task) } });
    }
    // The turn runs as the task's owner, and not as the host who answers for it.
    const admitted = call.caller.kind === 'host' ? undefined : await skill.admit(call.caller, message, call.native);
    const schema = task.question?.schema;
    // A question with a schema takes its value as data or as text, whatever else the skill takes.
    if (!schema) skill.assertTakesMediaOf(message);
    const turnRequest: TurnRequest = {
      ...turnRequestOf(call, request),
      ...(call.caller.kind === 'host' && { caller: task.request.caller, answeredBy: call.caller }),
      answerData:
        schema && (await valueOf({ parts: call.inputParts ?? message.parts }, await jsonSchemaCheck(schema), 'answer')),
    };
    const record = { ...task, ...turnFields(skill, message, turnRequest, task), digest, question: undefined };
    if (await this.writer.beginTurn(task, { record, message: json, ...needsOf(record, sender) })) {
      return { record, skill, request: admitted };
    }
    const overtaken = await this.access.record(call, id, WITHOUT_ARTIFACTS);
    if (digest && (await this.turns.hasTakenAnswer(overtaken, digest))) return { repeats: headOf(overtaken) };
    throw refusal(overtaken, 'The question was settled while this message was on its way');
  }
}

/** A skill may read any data part, with or without a schema, and the history shows them all. */
function assertExactNumbers({ parts }: Message): void {
  parts.forEach(({ data }, index) => {
    const inexact = data !== undefined && inexactNumberIn(data, `message.parts[${index}].data`);
    if (inexact) throw A2aError.invalidParams(inexact);
  });
}

function turnRequestOf({ caller, extensions }: Call, { metadata, configuration }: SendMessageRequest): TurnRequest {
  return {
    caller,
    metadata,
    extensions,
    acceptedOutputModes: configuration?.acceptedOutputModes,
    trace: traceHeaders(),
  };
}

type TurnFields = Omit<
  TaskRecord,
  'key' | 'chosenId' | 'agent' | 'owner' | 'contextId' | 'skill' | 'dialect' | 'outputBytes'
>;

function turnFields(
  skill: Skill,
  message: Message,
  request: TurnRequest,
  before: Pick<TaskHead, 'turn' | 'seq' | 'epoch'>,
): TurnFields {
  const durable = skill.options.durable ?? false;
  const status = statusNow(durable ? TaskState.Submitted : TaskState.Working);
  const [turn, seq, epoch] = [before.turn + 1, before.seq + 1, before.epoch + 1];
  const fresh = { attempt: 1, takeovers: 0, artifacts: [] };
  return { durable, state: status.state, status, turn, seq, turnSeq: seq, epoch, request, message, ...fresh };
}

function needsOf(task: TaskHead, { interest, webhook }: Sender): Pick<NewTurn, 'watched' | 'webhook'> {
  return {
    // A sender who waits for a plain skill hears from its run in this very process.
    watched: interest === 'events' || (interest === 'result' && task.durable),
    webhook: webhook?.rowFor(task),
  };
}

/** Throws unless this caller may answer the task with this message now. */
function skillToAnswer({ agent, caller, turn }: Call, task: TaskRecord, { contextId }: Message): Skill {
  if (contextId !== undefined && contextId !== task.contextId) {
    throw A2aError.invalidField('message.contextId', 'is not the context of the task that the message names');
  }
  if (!isWaiting(task.state)) throw refusal(task, `The task is ${stateName(task.state)}, and takes no message now`);
  if (turn !== undefined && turn !== task.turn) {
    throw refusal(task, `The answer is for turn ${turn}, and the task waits for one to turn ${task.turn}`);
  }
  if (task.isOverdue) throw refusal(task, 'The time for an answer has passed');
  if (task.question?.hostOnly && caller.kind !== 'host') {
    throw new A2aError('PERMISSION_DENIED', 'This question is not for the caller to answer');
  }
  const skill = agent.skills.get(task.skill);
  if (!skill) throw A2aError.unavailable(`This replica does not have the task's skill, "${task.skill}"`);
  return skill;
}

function refusal(task: TaskHead, message: string): A2aError {
  return new A2aError('UNSUPPORTED_OPERATION', message, { metadata: { taskId: idOf(task) } });
}
