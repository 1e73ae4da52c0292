import { isTerminal } from '@a2a/protocol';
import { Injectable, Logger } from '@nestjs/common';
import { Subscription } from 'rxjs';
import { detached } from '../../concurrency/detached.js';
import { detailOf } from '../../skills/error-detail.js';
import { Commits, endOfTurnIn } from '../../storage/tasks/commits.js';
import { labelOf } from '../../storage/tasks/task-label.js';
import { idOf, type TaskHead } from '../../storage/tasks/task-record.js';
import type { TaskEvent, TaskEventListener } from './task-event.js';

/** The lifecycle of tasks, as this process commits it. Nothing is made while nobody listens. */
@Injectable()
export class TaskEvents {
  private readonly logger = new Logger('A2aTasks');

  constructor(private readonly commits: Commits) {}

  /** Returns a function that stops it. A listener that fails is logged, and changes nothing. */
  listen(listener: TaskEventListener): () => void {
    const subscription = this.subscribe((event, task) => {
      const report = (error: unknown): void =>
        this.logger.error(`A listener failed: ${labelOf(task)}`, detailOf(error));
      // An event may come from another caller's request, as a cancel does.
      void detached(() => Promise.resolve(event).then(listener).catch(report));
    });
    return () => subscription.unsubscribe();
  }

  /** `next` is called within the commit's own work, and must not throw. */
  subscribe(next: (event: TaskEvent, task: TaskHead) => void): Subscription {
    const tell = (type: TaskEvent['type'], task: TaskHead, more?: Partial<TaskEvent>): void => {
      const { contextId, agent, skill, owner, turn, state } = task;
      next({ type, taskId: idOf(task), contextId, agent, skill, owner, turn, state, at: new Date(), ...more }, task);
    };
    const { begun, released, local } = this.commits;
    const subscription = new Subscription();
    subscription.add(
      begun.subscribe((task) => {
        const { kind, id } = task.request.answeredBy ?? task.request.caller;
        tell(task.turn === 1 ? 'created' : 'answered', task, { actor: { kind, id } });
      }),
    );
    subscription.add(released.subscribe(({ task, incident }) => tell(incident, task)));
    subscription.add(
      local.subscribe((commit) => {
        const state = endOfTurnIn(commit);
        if (state) tell(isTerminal(state) ? 'ended' : 'waiting', commit.task, { state });
      }),
    );
    return subscription;
  }
}
