import { Injectable } from '@nestjs/common';

export interface Invoice {
  number: string;
  quarter: string;
  total: number;
}

@Injectable()
export class InvoiceService {
  private readonly invoices: Invoice[] = [
    { number: 'A-1', quarter: '2027-Q1', total: 120 },
    { number: 'A-2', quarter: '2027-Q1', total: 80 },
  ];

  find(number: string): Invoice | undefined {
    return this.invoices.find((invoice) => invoice.number === number);
  }

  ofQuarter(quarter: string): Invoice[] {
    return this.invoices.filter((invoice) => invoice.quarter === quarter);
  }
}
