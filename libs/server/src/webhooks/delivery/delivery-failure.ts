/** An attempt that the receiver did not take. It has no status if no answer came. */
export class DeliveryFailure extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly retryAfter?: string,
  ) {
    super(message);
  }
}
