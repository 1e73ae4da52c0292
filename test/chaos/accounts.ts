import type { StreamResponse, Task } from '@a2a/protocol';
import { bulkOf, shortened } from './bulk.js';
import type { Loss, Plan } from './evidence.js';

/** A task's state and the text of its artifacts, which is what all accounts of it must agree on. */
export class Account {
  state = '';
  wasInterrupted = false;
  private readonly texts = new Map<string, string>();

  get output(): string {
    return [...this.texts.values()].join('');
  }

  get summary(): string {
    return `${this.state} ${JSON.stringify([...this.texts])}`;
  }

  add({ task, statusUpdate, artifactUpdate }: StreamResponse): this {
    if (task) this.texts.clear();
    const status = (task ?? statusUpdate)?.status;
    if (status) {
      this.state = status.state;
      this.wasInterrupted = JSON.stringify(status.message ?? '').includes('interrupted');
    }
    for (const { artifactId, parts } of task?.artifacts ?? (artifactUpdate ? [artifactUpdate.artifact] : [])) {
      const earlier = artifactUpdate?.append ? this.texts.get(artifactId) : '';
      this.texts.set(artifactId, earlier + parts.map(({ text }) => text).join(''));
    }
    return this;
  }
}

/** What the accounts of one task are held against: what was stored in the end, and the output that its plan calls for. */
export class Truth {
  readonly id: string;
  readonly final: Account;
  private readonly whole: string;
  /** An answer that was on its way may then meet an earlier question. */
  private readonly hasLostAnswer: boolean;

  constructor(
    private readonly plan: Plan,
    stored: Task,
    losses: Loss[],
  ) {
    this.id = stored.id;
    this.final = new Account().add({ task: stored });
    this.hasLostAnswer = losses.some(({ had, kept }) => had.turn > (kept?.turn ?? 1));
    this.whole = this.comparable(wholeOutputOf(plan));
  }

  /** False once any text is doubled, missing or altered. */
  canLeadToWhole({ output }: Account): boolean {
    return this.whole.startsWith(this.comparable(output));
  }

  /** Only a cancel may cut a durable task short. A plain one may also be interrupted. */
  isRightOutcome(account: Account): boolean {
    if (account.state === 'TASK_STATE_COMPLETED') return this.comparable(account.output) === this.whole;
    if (!this.canLeadToWhole(account)) return false;
    if (account.state === 'TASK_STATE_CANCELED') return this.plan.cancelAfterMs !== undefined;
    return !this.plan.durable && account.wasInterrupted;
  }

  /** Whether the task did end so, on a primary that was then lost. */
  wasLostEnding(account: Account, losses: Loss[]): boolean {
    return losses.some(({ had }) => had.state === account.state) && this.isRightOutcome(account);
  }

  private comparable(output: string): string {
    return this.hasLostAnswer ? output.replaceAll(/answer-\d/g, 'answer') : output;
  }
}

function wholeOutputOf(plan: Plan): string {
  const [{ caller, work }, bulk] = [plan, bulkOf(plan).map(shortened)];
  let output = '';
  for (let turn = 1; turn <= work.turns; turn++) {
    for (let index = 0; index < work.chunks; index++) {
      output += turn > 1 ? `<${caller} answer-${turn} ${index}>` : `<${caller} start ${index}>${bulk[index] ?? ''}`;
    }
  }
  return output;
}
