import { Injectable } from '@nestjs/common';
import { AgentSkill, parts, TaskContext, type Answer, type Parts, type TurnEnding } from 'nest-a2a';
import { ConvertDto } from './convert.dto.js';
import { CURRENCIES, RatesService, type Currency } from './rates.service.js';

@Injectable()
export class CurrencySkill {
  constructor(private readonly rates: RatesService) {}

  @AgentSkill({
    id: 'convert',
    name: 'Currency converter',
    description: 'Converts an amount at fixed sample rates, and asks for the target currency if it is missing',
    tags: ['currency', 'finance'],
    examples: ['{"amount": 100, "from": "USD", "to": "EUR"}', '{"amount": 100, "from": "USD"}'],
    input: ConvertDto,
  })
  convert({ amount, from, to }: ConvertDto, task: TaskContext): Parts | TurnEnding {
    const target = to ?? (task.answer && currencyIn(task.answer));
    if (!target) return task.inputRequired(`Convert ${amount} ${from} to which currency? (${CURRENCIES.join(', ')})`);

    const conversion = this.rates.convert(amount, from, target);
    return parts(`${amount} ${from} is ${conversion.result} ${target} at the sample rate`, { data: conversion });
  }
}

/** The one currency that an answer names, as in `eur`, `To EUR, please` or `{ "to": "EUR" }`. */
function currencyIn({ text, data }: Answer): Currency | undefined {
  const words = `${text} ${JSON.stringify(data)}`.toUpperCase().split(/\W+/);
  const named = CURRENCIES.filter((currency) => words.includes(currency));
  return named.length === 1 ? named[0] : undefined;
}
