import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayNotEmpty,
  IsNumber,
  IsObject,
  IsPositive,
  Length,
  Max,
  ValidateNested,
} from 'class-validator';
import { IsCurrency } from '../currency/is-currency.decorator.js';
import { MAX_AMOUNT, type Currency } from '../currency/rates.service.js';

export class ExpenseDto {
  @Length(1, 200)
  description!: string;

  @IsPositive()
  @Max(MAX_AMOUNT)
  @IsNumber()
  amount!: number;

  @IsCurrency()
  currency!: Currency;
}

export class ExpenseReportDto {
  @ArrayNotEmpty()
  @ArrayMaxSize(1000)
  @IsObject({ each: true })
  @ValidateNested({ each: true })
  @Type(() => ExpenseDto)
  expenses!: ExpenseDto[];
}
