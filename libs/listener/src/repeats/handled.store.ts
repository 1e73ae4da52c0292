export type Claim = 'claimed' | 'busy' | 'handled';

/** Remembers which notifications each handler has had. Replicas that share a store handle a notification once. */
export interface HandledStore {
  /**
   * Must be atomic: of all who claim a free key, one gets `claimed`. The others get `busy` until the key is completed,
   * released, or `leaseMs` old, which frees the claim of a process that died.
   */
  claim(key: string, leaseMs: number): Claim | Promise<Claim>;
  /** Later claims get `handled`, for `keepMs`. */
  complete(key: string, keepMs: number): unknown;
  /** The handler failed, so the key is free again. It must leave a completed key as it is. */
  release(key: string): unknown;
}
