import {
  ArtifactFold,
  isWithdrawal,
  type ArtifactChange,
  type Message,
  type Metadata,
  type ProtocolVersion,
  type TaskChange,
  type TaskState,
  type TaskStatus,
} from '@a2a/protocol';
import type { Caller } from '../../options/caller.js';
import type { TaskEntity } from '../entities/task.entity.js';

/** Whose a task is and where it stands, without its content. */
export interface TaskHead {
  key: string;
  /** The id that its caller chose, in the dialect that allows it. */
  chosenId: string | null;
  agent: string;
  owner: string;
  contextId: string;
  skill: string;
  dialect: ProtocolVersion;
  durable: boolean;
  state: TaskState;
  seq: number;
  epoch: number;
  turn: number;
  takeovers: number;
}

/** What came with a turn's message, kept for whichever process runs it. */
export interface TurnRequest {
  /** The task's owner. */
  caller: Caller;
  /** Who gave this turn's answer, where that is not the owner. */
  answeredBy?: Caller;
  /** The answer's value, where the question had a schema. */
  answerData?: unknown;
  /** Where version 0.1.0 stored the input that a skill's pipes had made. */
  pipedInput?: string;
  metadata?: Metadata;
  extensions?: string[];
  acceptedOutputModes?: string[];
  /** The headers that continue the request's trace. */
  trace?: Record<string, string>;
}

/** What an answer must satisfy. */
export interface Question {
  schema?: object;
  hostOnly?: boolean;
}

/** A task with its current turn. */
export interface TaskRecord extends TaskHead {
  status: TaskStatus;
  turnSeq: number;
  attempt: number;
  /** Of its messages up to this turn's. Known only where it was read from the store. */
  inputBytes?: number;
  outputBytes: number;
  /** Whether the deadline of its question has passed. */
  isOverdue?: boolean;
  digest?: string;
  request: TurnRequest;
  message: Message;
  artifacts: ArtifactChange[];
  reply?: Message;
  question?: Question;
  metadata?: Metadata;
  /** As stored, since only a run reads it. */
  memory?: string;
  claim?: Claim;
}

/** What a worker learns with a task that it has claimed. The times are by the database's clock. */
export interface Claim extends Pick<TaskEntity, 'input'> {
  /** How long earlier runs of this attempt at the turn have taken. */
  spentMs: number;
  /** Since the task's status last changed. */
  waitedMs: number;
}

export type TaskRow = TaskEntity & { isWhole: boolean; unfolded: string | null; isOverdue: boolean | null };

export type ClaimedRow = TaskRow & Claim;

export function idOf({ chosenId, key }: Pick<TaskHead, 'key' | 'chosenId'>): string {
  return chosenId ?? key;
}

/** Without the content, for what is kept longer than the memory for that. */
export function headOf(task: TaskHead): TaskHead {
  const { key, chosenId, agent, owner, contextId, skill, dialect, durable, state, seq, epoch, turn, takeovers } = task;
  return { key, chosenId, agent, owner, contextId, skill, dialect, durable, state, seq, epoch, turn, takeovers };
}

/** A caller's message as its task shows it. It is stored as it was sent, so that a repeat can be recognised. */
export function addressed(message: Message, task: TaskHead): Message {
  return Object.assign({}, message, { taskId: idOf(task), contextId: task.contextId });
}

export function parsed<T>(json: string | null): T | undefined {
  return json === null ? undefined : (JSON.parse(json) as T);
}

export function jsonInRow(row: TaskRow): (string | null)[] {
  const { statusMessage, request, message, artifacts, unfolded, reply, question, metadata, memory } = row;
  return [statusMessage, request, message, artifacts, unfolded, reply, question, metadata, memory];
}

/** Whether some of the task's output is neither in its artifacts nor came with them. */
export function lacksLog({ foldedSeq, seq, unfolded }: TaskRow): boolean {
  return foldedSeq < seq && unfolded === null;
}

export function addToFold(artifacts: ArtifactFold, changes: TaskChange[]): void {
  for (const change of changes) {
    if (!('artifact' in change)) continue;
    if (isWithdrawal(change)) artifacts.delete(change.artifact.artifactId);
    else artifacts.add(change);
  }
}

export function foldOf(row: TaskRow): ArtifactFold {
  const artifacts = new ArtifactFold();
  for (const change of parsed<ArtifactChange[]>(row.artifacts) ?? []) artifacts.add(change);
  addToFold(artifacts, parsed<TaskChange[][]>(row.unfolded)?.flat() ?? []);
  return artifacts;
}

export function recordOf(row: TaskRow, artifacts = foldOf(row)): TaskRecord {
  return {
    key: row.key,
    chosenId: row.chosenId,
    agent: row.agent,
    owner: row.owner,
    contextId: row.contextId,
    skill: row.skill,
    dialect: row.dialect,
    durable: row.durable,
    state: row.state,
    seq: row.seq,
    epoch: row.epoch,
    turn: row.turn,
    takeovers: row.takeovers,
    status: { state: row.state, message: parsed(row.statusMessage), timestamp: row.statusAt.toISOString() },
    turnSeq: row.turnSeq,
    attempt: row.attempt,
    inputBytes: row.inputBytes + row.message.length + row.request.length,
    outputBytes: row.outputBytes,
    isOverdue: row.isOverdue ?? undefined,
    digest: row.digest ?? undefined,
    request: JSON.parse(row.request) as TurnRequest,
    message: JSON.parse(row.message) as Message,
    artifacts: artifacts.changes,
    reply: parsed(row.reply),
    question: parsed(row.question),
    metadata: parsed(row.metadata),
    memory: row.memory ?? undefined,
  };
}
