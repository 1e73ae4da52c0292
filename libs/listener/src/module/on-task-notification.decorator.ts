import { SetMetadata } from '@nestjs/common';
import type { NotificationFilter } from '../notification.dispatcher.js';

export const ON_TASK_NOTIFICATION = Symbol('A2A notification handler');

/** Calls a provider's method with each verified `TaskNotification`. If it throws, the agent is asked to send it again. */
export function OnTaskNotification(filter: NotificationFilter = {}): MethodDecorator {
  return SetMetadata(ON_TASK_NOTIFICATION, filter);
}
