import { isTerminal, isWaiting, TaskState } from '@a2a/protocol';
import { Inject, Injectable, Logger, Optional } from '@nestjs/common';
import { decodeValue } from '../../skills/values/stored-value.js';
import { Database } from '../../storage/database/database.js';
import { readStepsByPrefix } from '../../storage/sql/read-steps.sql.js';
import { Commits, endOfTurnIn } from '../../storage/tasks/commits.js';
import { labelOf } from '../../storage/tasks/task-label.js';

/** Undoes what steps started elsewhere. `nest-a2a/client` provides one, under a token that it need not import. */
export interface StepCleanup {
  /** Of the names of the steps. */
  prefix: string;
  cleanUp(result: unknown, wasWaiting: boolean): Promise<void>;
}

const STEP_CLEANUP = Symbol.for('nest-a2a.step-cleanup');

/** Cleans up after a task that ended without completing, which a run cannot do if the task had none at the time. */
@Injectable()
export class StepCleaner {
  private readonly logger = new Logger('A2aCleanup');

  constructor(
    private readonly database: Database,
    commits: Commits,
    @Optional() @Inject(STEP_CLEANUP) cleanup?: StepCleanup,
  ) {
    if (!cleanup) return;
    commits.local.subscribe((commit) => {
      const [{ task }, state] = [commit, endOfTurnIn(commit)];
      if (!state || !isTerminal(state) || state === TaskState.Completed) return;
      this.cleanUp(task.key, isWaiting(task.state), cleanup).catch((error: Error) => {
        this.logger.warn(`Could not clean up after a task: ${labelOf(task)} error=${JSON.stringify(error.message)}`);
      });
    });
  }

  private async cleanUp(key: string, wasWaiting: boolean, cleanup: StepCleanup): Promise<void> {
    // Names are stored as JSON strings.
    const prefix = JSON.stringify(cleanup.prefix).slice(0, -1);
    const steps = await this.database.query<{ outcome: string }>(readStepsByPrefix, [key, prefix]);
    await Promise.all(
      steps.map(({ outcome }) => cleanup.cleanUp(decodeValue<{ result: unknown }>(outcome).result, wasWaiting)),
    );
  }
}
