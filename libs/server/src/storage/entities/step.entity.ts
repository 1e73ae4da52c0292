import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('step')
export class StepEntity {
  @PrimaryColumn('uuid', { name: 'task_key' }) taskKey!: string;
  /** Derived from the task and the step's name, and given to the step as its idempotency key. */
  @PrimaryColumn('uuid') key!: string;
  @Column('timestamptz') at!: Date;
  @Column('integer') turn!: number;
  /** As a JSON string. */
  @Column('text') name!: string;
  /** Its result and the output that it emitted. */
  @Column('text') outcome!: string;
}
