import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Whose an agent id is. */
@Entity('agent')
export class AgentEntity {
  @PrimaryColumn('text') id!: string;
  /** Every name that it has had, so that a replica from before a rename still boots. The latest is last. */
  @Column('text', { array: true }) names!: string[];
}
