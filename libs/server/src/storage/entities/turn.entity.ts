import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A turn that was answered. It never changes again. */
@Entity('turn')
export class TurnEntity {
  @PrimaryColumn('uuid', { name: 'task_key' }) taskKey!: string;
  @PrimaryColumn('integer') turn!: number;
  @Column('integer', { name: 'first_seq' }) firstSeq!: number;
  @Column('timestamptz', { name: 'ended_at' }) endedAt!: Date;
  @Column('uuid', { nullable: true }) digest!: string | null;
  @Column('text') request!: string;
  @Column('text') message!: string;
  @Column('text', { nullable: true }) artifacts!: string | null;
  @Column('text', { nullable: true }) reply!: string | null;
}
