import type { RequestActivity } from '../bindings/dispatcher.js';
import type { StepActivity } from '../engine/runs/task-run.js';
import type { TurnActivity } from '../engine/runs/task.runner.js';
import type { CommitActivity } from '../storage/tasks/task.writer.js';
import type { NotificationActivity } from '../webhooks/delivery/notification.sender.js';

/** All that the layers below run through `Activities`. */
export type Activity = RequestActivity | TurnActivity | StepActivity | CommitActivity | NotificationActivity;
