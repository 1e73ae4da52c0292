import { IsNumber, IsOptional, IsPositive, Max } from 'class-validator';
import { IsCurrency } from './is-currency.decorator.js';
import { MAX_AMOUNT, type Currency } from './rates.service.js';

export class ConvertDto {
  @IsPositive()
  @Max(MAX_AMOUNT)
  @IsNumber()
  amount!: number;

  @IsCurrency()
  from!: Currency;

  @IsOptional()
  @IsCurrency()
  to?: Currency;
}
