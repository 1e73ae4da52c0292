import { Column, Entity, PrimaryColumn } from 'typeorm';

/** When a dead process was last alive. It is kept until its tasks have been taken over. */
@Entity('departure')
export class DepartureEntity {
  @PrimaryColumn('integer', { name: 'process_id' }) processId!: number;
  @Column('timestamptz', { name: 'seen_at' }) seenAt!: Date;
}
