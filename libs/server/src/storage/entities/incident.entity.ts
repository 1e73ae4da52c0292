import { Column, Entity, PrimaryColumn } from 'typeorm';

export type IncidentKind = 'error' | 'retry' | 'takeover' | 'handover' | 'interruption' | 'expiry' | 'cancel';

/** Why a run, or a wait, did not end in the ordinary way. For operators: callers never see it. */
@Entity('incident')
export class IncidentEntity {
  @PrimaryColumn('uuid', { name: 'task_key' }) taskKey!: string;
  /** The epoch that it ended. */
  @PrimaryColumn('integer') epoch!: number;
  @Column('timestamptz') at!: Date;
  @Column('integer') turn!: number;
  @Column('text') kind!: IncidentKind;
  /** As a JSON string. */
  @Column('text', { nullable: true }) detail!: string | null;
}
