import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * A stretch of time in which the database has certainly lost no commit. The table is unlogged, so its one row outlasts
 * a clean restart and is gone after a crash, a failover or a recovery from a backup. The next heartbeat writes another.
 */
@Entity('era')
export class EraEntity {
  @PrimaryColumn('boolean', { name: 'is_current' }) isCurrent!: true;
  /** Empty for the first, and random for later ones. */
  @Column('text') id!: string;
  @Column('timestamptz', { name: 'began_at' }) beganAt!: Date;
}
