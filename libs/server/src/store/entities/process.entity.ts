import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** A live process. Its row goes when it leaves or is found dead. */
@Entity('process')
export class ProcessEntity {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') name!: string;
  @Column('text') role!: string;
  @Column('timestamptz', { name: 'started_at' }) startedAt!: Date;
  @Column('timestamptz', { name: 'seen_at' }) seenAt!: Date;
  /** When it last took its advisory lock. */
  @Column('timestamptz', { name: 'locked_at', nullable: true }) lockedAt!: Date | null;
}
