import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A live process. Its row goes when it leaves or is found dead. */
@Entity('process')
export class ProcessEntity {
  @PrimaryColumn('integer') id!: number;
  @Column('text') name!: string;
  @Column('text') role!: string;
  /** The ids of the agents that it serves. */
  @Column('text', { array: true, nullable: true }) agents!: string[] | null;
  @Column('timestamptz', { name: 'started_at' }) startedAt!: Date;
  @Column('timestamptz', { name: 'seen_at' }) seenAt!: Date;
  /** When it last said that it holds its advisory lock, unless it has since said otherwise. */
  @Column('timestamptz', { name: 'locked_at', nullable: true }) lockedAt!: Date | null;
}
