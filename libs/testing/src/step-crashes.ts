import { AgentRegistry, TaskReader, TaskRecovery, TaskRunner } from '@a2a/server';
import type { INestApplicationContext } from '@nestjs/common';
import type { Step, Stored, TaskContext } from 'nest-a2a';

export interface Crash {
  step: string;
  /** `during` is after the step's work, and before its result is stored. */
  moment: 'during' | 'after';
}

/** Loses a run at a step, as the death of its process would, and recovers the task as a replica would. */
export class StepCrashes {
  /** Those that have yet to happen. */
  readonly planned: Crash[] = [];

  constructor(private readonly app: INestApplicationContext) {
    for (const skill of app.get(AgentRegistry).skills) {
      const invoke = skill.invoke.bind(skill);
      skill.invoke = (input, task, request) => invoke(input, this.watching(task), request);
    }
  }

  private watching(task: TaskContext): TaskContext {
    const step = task.step.bind(task);
    task.step = async <Result>(
      name: string,
      work: (step: Step) => Result | PromiseLike<Result>,
    ): Promise<Stored<Result>> => {
      let ran = false;
      const result = await step(name, async (info) => {
        const outcome = await work(info);
        ran = true;
        await this.crashIfPlanned(task, `${name}`, 'during');
        return outcome;
      });
      if (ran) await this.crashIfPlanned(task, `${name}`, 'after');
      return result;
    };
    return task;
  }

  private async crashIfPlanned({ id }: TaskContext, step: string, moment: Crash['moment']): Promise<void> {
    const index = this.planned.findIndex((crash) => crash.step === step && crash.moment === moment);
    if (index < 0) return;
    this.planned.splice(index, 1);
    const head = await this.app.get(TaskReader).head(id);
    await this.app.get(TaskRecovery).recover(head!, 'takeover');
    await this.app.get(TaskRunner).verify(id);
    // A dead process runs no catch or finally block.
    await new Promise(() => {});
  }
}
