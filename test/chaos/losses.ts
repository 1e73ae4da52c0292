import type { TestDatabase } from '../support/index.js';
import type { Loss, TaskRow } from './evidence.js';

interface Contents {
  tasks: Map<string, TaskRow>;
  runs: Set<string>;
}

/** What failovers have lost, found by reading the database just before each and just after, while no process can reach it. */
export class Losses {
  readonly ofTasks = new Map<string, Loss[]>();
  /** The executions of steps whose results were lost. */
  readonly runs = new Set<string>();

  async measure(database: TestDatabase, failOver: () => Promise<void>): Promise<void> {
    const before = await contentsOf(database);
    await failOver();
    const after = await contentsOf(database);
    for (const [id, had] of before.tasks) {
      const kept = after.tasks.get(id);
      if (kept?.seq !== had.seq) this.ofTasks.set(id, [...(this.ofTasks.get(id) ?? []), { had, kept }]);
    }
    for (const run of before.runs) if (!after.runs.has(run)) this.runs.add(run);
  }
}

async function contentsOf(database: TestDatabase): Promise<Contents> {
  const tasks = await database.query<TaskRow & { key: string }>('SELECT key, state, seq, turn FROM a2a.task');
  const steps = await database.query<{ run: string }>(
    "SELECT substring(substr(outcome, 1, 200) FROM '[0-9a-f-]{36}') AS run FROM a2a.step",
  );
  return { tasks: new Map(tasks.map(({ key, ...row }) => [key, row])), runs: new Set(steps.map(({ run }) => run)) };
}
