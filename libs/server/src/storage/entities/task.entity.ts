import type { ProtocolVersion, TaskState } from '@a2a/protocol';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A task with its current turn. Payloads are JSON in text columns, since jsonb refuses some valid JSON. */
@Entity('task')
export class TaskEntity {
  /** Also the task's id, unless its caller chose one. */
  @PrimaryColumn('uuid') key!: string;
  @Column('text', { name: 'chosen_id', nullable: true }) chosenId!: string | null;
  @Column('text') agent!: string;
  @Column('text') owner!: string;
  @Column('text', { name: 'context_id' }) contextId!: string;
  @Column('text') skill!: string;
  /** The version that its first message came in. */
  @Column('text') dialect!: ProtocolVersion;
  @Column('boolean') durable!: boolean;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;

  @Column('text') state!: TaskState;
  @Column('timestamptz', { name: 'status_at' }) statusAt!: Date;
  /** The same moment by the database's clock. */
  @Column('timestamptz', { name: 'changed_at', nullable: true }) changedAt!: Date | null;
  @Column('text', { name: 'status_message', nullable: true }) statusMessage!: string | null;
  @Column('text', { nullable: true }) metadata!: string | null;
  /** The skill's first argument as it was checked, unless it is read from the first message each time. */
  @Column('text', { nullable: true }) input!: string | null;
  /** What the skill keeps between turns. */
  @Column('text', { nullable: true }) memory!: string | null;
  /** What the messages of its earlier turns come to. */
  @Column('integer', { name: 'input_bytes' }) inputBytes!: number;
  @Column('integer', { name: 'output_bytes' }) outputBytes!: number;

  /** The number of the last event. The task's creation is event 1. */
  @Column('integer') seq!: number;
  /** The last event that `artifacts` covers. Later ones are only in the log. */
  @Column('integer', { name: 'folded_seq' }) foldedSeq!: number;

  @Column('integer') turn!: number;
  /** The event that began this turn. */
  @Column('integer', { name: 'turn_seq' }) turnSeq!: number;
  /** Recognises a repeat of this turn's message. */
  @Column('uuid', { nullable: true }) digest!: string | null;
  @Column('text') request!: string;
  @Column('text') message!: string;
  @Column('text', { nullable: true }) artifacts!: string | null;
  /** The question that a task was still waiting on when it was ended. */
  @Column('text', { nullable: true }) reply!: string | null;
  /** What an answer must satisfy. */
  @Column('text', { nullable: true }) question!: string | null;

  /** The fence: raised whenever the right to write passes on. */
  @Column('integer') epoch!: number;
  @Column('integer', { name: 'process_id', nullable: true }) processId!: number | null;
  @Column('integer') attempt!: number;
  @Column('integer') takeovers!: number;
  /** Its place in its owner's line, which it keeps through a takeover or a handover. */
  @Column('timestamptz', { name: 'queued_at', nullable: true }) queuedAt!: Date | null;
  /** How long earlier runs of this attempt have taken. */
  @Column('double precision', { name: 'spent_ms' }) spentMs!: number;
  /** When a worker claimed it for its current run. */
  @Column('timestamptz', { name: 'started_at', nullable: true }) startedAt!: Date | null;
  /** When a task that pauses before a retry joins its line, or a waiting one runs out of time. */
  @Column('timestamptz', { name: 'due_at', nullable: true }) dueAt!: Date | null;

  /** The process whose callers follow this task, or 0 for several. */
  @Column('integer', { name: 'watched_by', nullable: true }) watchedBy!: number | null;
  /** Whether a webhook reads this task's log. */
  @Column('boolean') pushed!: boolean;
}
