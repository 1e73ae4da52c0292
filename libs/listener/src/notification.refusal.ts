/** Why a notification was not taken, with the HTTP status to answer. After a 503, the same one may be taken later. */
export class NotificationRefusal extends Error {
  override readonly name: string = 'NotificationRefusal';

  constructor(
    readonly status: 400 | 401 | 413 | 503,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
