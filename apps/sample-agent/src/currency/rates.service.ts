import { Injectable } from '@nestjs/common';

/** Units of each currency per US dollar. Round numbers for trying the agent out, not market rates. */
const SAMPLE_RATES = { USD: 1, EUR: 0.9, GBP: 0.8, JPY: 150, CHF: 0.88, CAD: 1.35, AUD: 1.5, INR: 84, CNY: 7.2 };

export type Currency = keyof typeof SAMPLE_RATES;
export const CURRENCIES = Object.keys(SAMPLE_RATES) as Currency[];

/** Keeps every result exact to its last digit. */
export const MAX_AMOUNT = 1e9;

export interface Conversion {
  amount: number;
  from: Currency;
  to: Currency;
  rate: number;
  result: number;
}

@Injectable()
export class RatesService {
  convert(amount: number, from: Currency, to: Currency): Conversion {
    const rate = SAMPLE_RATES[to] / SAMPLE_RATES[from];
    return { amount, from, to, rate: Number(rate.toPrecision(6)), result: roundToMinorUnit(amount * rate, to) };
  }
}

function roundToMinorUnit(amount: number, currency: Currency): number {
  const { maximumFractionDigits } = new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions();
  return Number(amount.toLocaleString('en', { maximumFractionDigits, useGrouping: false }));
}
