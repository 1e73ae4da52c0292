import { Injectable, Logger } from '@nestjs/common';
import { OnTaskNotification, stateName, TaskNotification, TaskState, textOf } from 'nest-a2a/listener';

@Injectable()
export class TaskLog {
  private readonly logger = new Logger(TaskLog.name);

  @OnTaskNotification()
  record({ taskId, status, artifacts }: TaskNotification): void {
    for (const { artifact } of artifacts) this.logger.log(`Task ${taskId} wrote ${JSON.stringify(artifact.parts)}`);
    if (status) this.logger.log(`Task ${taskId} is ${stateName(status.state)}`);
  }

  @OnTaskNotification({ state: [TaskState.InputRequired, TaskState.Failed] })
  alert({ taskId, message }: TaskNotification): void {
    this.logger.warn(`Task ${taskId} needs attention: ${JSON.stringify(message && textOf(message))}`);
  }
}
