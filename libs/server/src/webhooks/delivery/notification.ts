export interface Notification {
  /** The same for the same body. */
  id: string;
  taskId: string;
  body: Buffer;
  /** The time of the status that it carries. */
  statusAt?: string;
}

/** What tells a receiver of a range of events. It may be nothing. */
export interface NotificationBatch {
  lastSeq: number;
  notifications: Notification[];
  /** Whether its range is enough to make it again. A whole Task that may still change has to be stored instead. */
  canBeRemade: boolean;
}

type Stored = Omit<Notification, 'body'> & { body: string };

export function bytesOf(notifications: Notification[]): number {
  return notifications.reduce((sum, { body }) => sum + body.length, 0);
}

export function storedForm(notifications: Notification[]): string {
  return JSON.stringify(notifications.map((each): Stored => ({ ...each, body: each.body.toString() })));
}

export function restored(json: string): Notification[] {
  return (JSON.parse(json) as Stored[]).map((each) => ({ ...each, body: Buffer.from(each.body) }));
}
