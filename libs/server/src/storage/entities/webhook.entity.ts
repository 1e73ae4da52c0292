import type { ProtocolVersion } from '@a2a/protocol';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A push config, with its cursor over its task's log. */
@Entity('webhook')
export class WebhookEntity {
  @PrimaryColumn('uuid') key!: string;
  @Column('uuid', { name: 'task_key' }) taskKey!: string;
  /** The config's id within its task. */
  @Column('text') id!: string;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  /** The version that it was registered in, and is notified in. */
  @Column('text') dialect!: ProtocolVersion;
  @Column('text') url!: string;
  /** The agent's public URL, which a worker has no request to tell from. */
  @Column('text') issuer!: string;
  /** The token and the authentication, sealed. */
  @Column('text', { nullable: true }) secrets!: string | null;

  /** The last event that the receiver has, or 0 before the opening Task. */
  @Column('integer', { name: 'delivered_seq' }) deliveredSeq!: number;
  /** The last event of the notifications that are on their way. */
  @Column('integer', { name: 'pending_seq', nullable: true }) pendingSeq!: number | null;
  /** Those notifications, where they cannot be made again or are small and have failed. */
  @Column('text', { nullable: true }) unsent!: string | null;
  /** The era in which it was last claimed. In any other, the receiver may have events that the log has lost. */
  @Column('text') era!: string;
  /** Whether the receiver has the task's final state. */
  @Column('boolean') finished!: boolean;

  /** Failed attempts in a row. */
  @Column('integer') attempts!: number;
  @Column('text', { nullable: true }) error!: string | null;
  @Column('timestamptz', { name: 'failing_since', nullable: true }) failingSince!: Date | null;
  @Column('timestamptz', { name: 'due_at', nullable: true }) dueAt!: Date | null;
  /** Set when delivery has given up. A turn that ends after this event earns one more attempt. */
  @Column('integer', { name: 'stopped_seq', nullable: true }) stoppedSeq!: number | null;

  /** Processes in a row that died with it. From the second on, each is counted before it tries, and taken back if it lives. */
  @Column('integer') takeovers!: number;

  /** The fence: raised whenever a process claims the webhook. */
  @Column('integer') epoch!: number;
  @Column('integer', { name: 'process_id', nullable: true }) processId!: number | null;
}

export type Webhook = Pick<WebhookEntity, 'key' | 'taskKey' | 'id' | 'dialect' | 'url' | 'issuer' | 'secrets'>;
