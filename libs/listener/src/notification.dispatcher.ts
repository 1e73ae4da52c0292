import type { TaskState } from '@a2a/protocol';
import { hash } from 'node:crypto';
import { NotificationRefusal } from './notification.refusal.js';
import type { HandledStore } from './repeats/handled.store.js';
import type { TaskNotification } from './task-notification.js';

export interface NotificationFilter {
  /** Names from the listener's `agents`. @default all */
  agent?: string | string[];
  /** The states to hear of. It leaves out notifications that carry only an artifact. @default all */
  state?: TaskState | TaskState[];
}

export interface NotificationHandler extends NotificationFilter {
  /** Unique, and the same on every replica: repeats are recognised for each handler. */
  name: string;
  handle(notification: TaskNotification): unknown;
}

const LEASE_MS = 300_000;
/** Longer than an agent goes on retrying. */
const KEEP_MS = 48 * 3_600_000;

/** Gives each notification to each matching handler, until that handler has once succeeded with it. */
export class NotificationDispatcher {
  private readonly handlers: NotificationHandler[] = [];

  constructor(private readonly store: HandledStore) {}

  add(handler: NotificationHandler): void {
    if (this.handlers.some(({ name }) => name === handler.name)) {
      throw new Error(`Two notification handlers are named ${handler.name}. Rename one`);
    }
    this.handlers.push(handler);
  }

  /** Resolves to the errors of the handlers that failed. */
  async dispatch(notification: TaskNotification): Promise<Error[]> {
    const matching = this.handlers.filter(
      ({ agent, state }) => allows(agent, notification.agent) && allows(state, notification.status?.state),
    );
    const outcomes = await Promise.allSettled(matching.map((handler) => this.once(handler, notification)));
    return outcomes.flatMap((outcome, index) => {
      if (outcome.status === 'fulfilled') return [];
      if (outcome.reason instanceof NotificationRefusal) return outcome.reason;
      return new Error(`${matching[index].name} failed on a notification from ${notification.agent}`, {
        cause: outcome.reason,
      });
    });
  }

  private async once(handler: NotificationHandler, notification: TaskNotification): Promise<unknown> {
    if (notification.id === undefined) return handler.handle(notification);
    const key = hash('sha256', JSON.stringify([handler.name, notification.agent, notification.id]), 'base64url');
    const claim = await this.store.claim(key, LEASE_MS);
    if (claim === 'handled') return undefined;
    // Not a success yet: the delivery that holds the claim may still fail.
    if (claim === 'busy') throw new NotificationRefusal(503, 'This notification is being handled');
    try {
      await handler.handle(notification);
    } catch (error) {
      await this.store.release(key);
      throw error;
    }
    return this.store.complete(key, KEEP_MS);
  }
}

function allows<T>(filter: T | T[] | undefined, value: T | undefined): boolean {
  return filter === undefined || (Array.isArray(filter) ? filter.includes(value!) : filter === value);
}
