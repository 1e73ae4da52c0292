import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The events of one task that were committed together. */
@Entity('event')
export class EventEntity {
  @PrimaryColumn('uuid', { name: 'task_key' }) taskKey!: string;
  @PrimaryColumn('integer', { name: 'last_seq' }) lastSeq!: number;
  @Column('integer', { name: 'first_seq' }) firstSeq!: number;
  @Column('timestamptz') at!: Date;
  @Column('text') changes!: string;
}
