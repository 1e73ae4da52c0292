import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type TurnEnding } from 'nest-a2a';
import { z } from 'zod';

const Expense = z.object({ amount: z.number().positive(), purpose: z.string() });
const Decision = z.object({ approved: z.boolean() });

const THREE_DAYS_MS = 3 * 24 * 3_600_000;

@Injectable()
export class Payroll {
  readonly payments = new Map<string, { to: string; amount: number }>();

  pay(to: string, amount: number, idempotencyKey: string): void {
    this.payments.set(idempotencyKey, { to, amount });
  }
}

@Injectable()
export class ExpenseSkill {
  constructor(private readonly payroll: Payroll) {}

  @AgentSkill({ id: 'expense', description: 'Pays an expense that a manager approves', input: Expense, durable: true })
  async claim({ amount, purpose }: z.infer<typeof Expense>, task: TaskContext): Promise<string | TurnEnding> {
    if (!task.answer) {
      const deadline = new Date(Date.now() + THREE_DAYS_MS);
      return task.inputRequired(`Approve ${amount} for ${purpose}?`, Decision, { from: 'host', deadline });
    }
    const manager = task.answer.from.id;
    if (!Decision.parse(task.answer.data).approved) return task.reject(`Declined by ${manager}`);
    await task.step('pay', ({ idempotencyKey }) => this.payroll.pay(task.caller.id, amount, idempotencyKey));
    return `Paid ${amount}, approved by ${manager}`;
  }
}
