import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('signing_key')
export class SigningKeyEntity {
  @PrimaryColumn('text') kid!: string;
  @Column('text') algorithm!: SigningAlgorithm;
  @Column('text', { name: 'public_jwk' }) publicJwk!: string;
  /** PEM, sealed. */
  @Column('text', { name: 'private_key' }) privateKey!: string;
  /** It is published at once, and signs from this time. */
  @Column('timestamptz', { name: 'active_at' }) activeAt!: Date;
  /** When it is no longer published. Only the newest key of an algorithm has none. */
  @Column('timestamptz', { name: 'expires_at', nullable: true }) expiresAt!: Date | null;
}

export type SigningAlgorithm = 'ES256' | 'RS256';
