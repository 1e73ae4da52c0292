import { eventOf, TaskFold, TaskState, type StreamResponse, type Task } from '@a2a/protocol';
import { changesBetween } from './changes-between.js';

/** What a stream's reader has been told about a task so far. */
export class TaskView {
  id?: string;
  state?: TaskState;
  private fold?: TaskFold;

  get task(): Task | undefined {
    return this.fold?.task;
  }

  /** Records an event and returns it. A task that the reader has already seen comes back as what changed in it. */
  tell(event: StreamResponse): StreamResponse[] {
    const { task, statusUpdate, artifactUpdate } = event;
    const update = statusUpdate ?? artifactUpdate;
    this.id ??= task?.id ?? update?.taskId;
    this.state = (task ?? statusUpdate)?.status.state ?? this.state;
    if (task) {
      const seen = this.task;
      this.fold = new TaskFold(task);
      return seen ? changesBetween(seen, task).map((change) => eventOf(task.id, task.contextId, change)) : [event];
    }
    if (update) {
      // A 0.3 agent that continues a task starts with an update.
      this.fold ??= new TaskFold({
        id: update.taskId,
        contextId: update.contextId,
        status: { state: TaskState.Working },
      });
      this.fold.apply(update);
    }
    return [event];
  }
}
