import { ForbiddenException, Injectable } from '@nestjs/common';
import { A2aError, A2aService, TaskState, type Task } from 'nest-a2a';

/** Someone who has signed in to the host application. */
export interface Employee {
  id: string;
  isManager: boolean;
}

/** A question that waits for a manager. */
export interface Approval {
  taskId: string;
  turn: number;
}

@Injectable()
export class Approvals {
  constructor(private readonly a2a: A2aService) {}

  async pending(): Promise<Approval[]> {
    const { tasks } = await this.a2a.asHost().list({ status: TaskState.InputRequired });
    return tasks.map(({ id, status }) => ({ taskId: id, turn: status.message?.metadata?.turn as number }));
  }

  async decide(employee: Employee, { taskId, turn }: Approval, approved: boolean): Promise<Task> {
    if (!employee.isManager || (await this.isOwn(employee, taskId))) throw new ForbiddenException();
    return this.a2a.asHost(employee.id).answer(taskId, { approved }, { turn });
  }

  /** Acting as a caller, one finds only that caller's tasks. */
  private async isOwn({ id }: Employee, taskId: string): Promise<boolean> {
    try {
      await this.a2a.as(id).get(taskId, { historyLength: 0 });
      return true;
    } catch (error) {
      if (error instanceof A2aError && error.reason === 'TASK_NOT_FOUND') return false;
      throw error;
    }
  }
}
