import { Injectable } from '@nestjs/common';
import { IsString } from 'class-validator';
import { AgentSkill, TaskContext } from 'nest-a2a';

export class AuditDto {
  @IsString() quarter!: string;
}

@Injectable()
export class InvoiceService {
  find(number: string) {
    return `Invoice ${number} is paid`;
  }

  ofQuarter(quarter: string) {
    return [{ id: `${quarter}-1` }, { id: `${quarter}-2` }];
  }

  check(row: { id: string }, signal: AbortSignal) {
    signal.throwIfAborted();
    return `${row.id} is sound. `;
  }
}

@Injectable()
export class InvoiceSkills {
  constructor(private readonly invoices: InvoiceService) {}

  @AgentSkill({ id: 'lookup', description: 'Finds an invoice by its number', default: true })
  lookup(text: string) {
    return this.invoices.find(text);
  }

  @AgentSkill({ id: 'audit', description: 'Audits a quarter', input: AuditDto, durable: true })
  async *audit(input: AuditDto, task: TaskContext) {
    const rows = await task.step('load', () => this.invoices.ofQuarter(input.quarter));
    for (const row of rows) yield await task.step(row.id, () => this.invoices.check(row, task.signal));
  }
}
