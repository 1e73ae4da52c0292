import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext } from 'nest-a2a';
import { RatesService } from '../currency/rates.service.js';
import { ExpenseReportDto } from './expenses.dto.js';
import { LedgerService } from './ledger.service.js';

@Injectable()
export class ExpensesSkill {
  constructor(
    private readonly rates: RatesService,
    private readonly ledger: LedgerService,
  ) {}

  /** Kill the process half way: the task goes on in the next one, from the first expense that is not booked yet. */
  @AgentSkill({
    id: 'expenses',
    name: 'Expense report',
    description: 'Books each expense of a report in US dollars, in a pretend ledger',
    tags: ['expenses', 'finance'],
    examples: ['{"expenses": [{"description": "Train", "amount": 45, "currency": "EUR"}]}'],
    input: ExpenseReportDto,
    durable: true,
  })
  async *book({ expenses }: ExpenseReportDto, task: TaskContext): AsyncGenerator<string> {
    let total = 0;
    for (const [index, { description, amount, currency }] of expenses.entries()) {
      const { dollars, reference } = await task.step(`expense ${index}`, async ({ idempotencyKey }) => {
        const { result } = this.rates.convert(amount, currency, 'USD');
        return { dollars: result, reference: await this.ledger.book(result, idempotencyKey, task.signal) };
      });
      total += dollars;
      yield `${description}: ${dollars.toFixed(2)} USD, booked as ${reference}\n`;
    }
    yield `Total: ${total.toFixed(2)} USD\n`;
  }
}
