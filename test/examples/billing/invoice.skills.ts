import { Injectable, NotFoundException } from '@nestjs/common';
import { Matches } from 'class-validator';
import { AgentSkill, file, TaskContext, type TurnEnding } from 'nest-a2a';
import { z } from 'zod';
import { InvoiceService, type Invoice } from './invoice.service.js';

export class QuarterDto {
  @Matches(/^\d{4}-Q[1-4]$/)
  quarter!: string;
}

const YesOrNo = z.enum(['yes', 'no']);

@Injectable()
export class InvoiceSkills {
  constructor(private readonly invoices: InvoiceService) {}

  @AgentSkill({ id: 'lookup', description: 'Finds an invoice by its number', default: true })
  lookup(text: string): Invoice {
    const invoice = this.invoices.find(text.trim());
    if (!invoice) throw new NotFoundException('There is no such invoice');
    return invoice;
  }

  @AgentSkill({ id: 'summary', description: "Lists a quarter's invoices", input: QuarterDto })
  async *summary({ quarter }: QuarterDto): AsyncGenerator<string> {
    for (const { number, total } of this.invoices.ofQuarter(quarter)) yield `${number}: ${total}\n`;
  }

  @AgentSkill({ id: 'export', description: 'Exports a quarter', input: QuarterDto, outputModes: ['text/csv'] })
  async export({ quarter }: QuarterDto, task: TaskContext): Promise<void> {
    await task.progress('Collecting the invoices');
    const rows = this.invoices.ofQuarter(quarter).map(({ number, total }) => `${number},${total}\n`);
    const csv = file(Buffer.from(rows.join('')), { filename: `${quarter}.csv`, mediaType: 'text/csv' });
    await task.artifact('invoices').end(csv);
  }

  @AgentSkill({ id: 'refund', description: 'Refunds an invoice, once confirmed' })
  refund(text: string, task: TaskContext<{ total: number }, typeof YesOrNo>): string | TurnEnding {
    if (!task.answer) {
      task.state.total = this.lookup(text).total;
      return task.inputRequired(`Refund ${task.state.total}?`, YesOrNo);
    }
    return task.answer.data === 'yes' ? `Refunded ${task.state.total}` : task.reject('Nothing was refunded');
  }
}
