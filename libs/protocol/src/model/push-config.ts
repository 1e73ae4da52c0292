export interface PushConfig {
  /** Tells a task's configs apart. The agent chooses one unless it is set. */
  id?: string;
  /** The task that it is for. It is left out where a message brings the config. */
  taskId?: string;
  /** Where notifications are posted. */
  url: string;
  /** Sent with each notification, so that the receiver can recognise it. */
  token?: string;
  /** The `Authorization` header of each notification. */
  authentication?: { scheme: string; credentials?: string };
}
