import { Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { A2aHealthController, A2aModule } from 'nest-a2a';
import { appConfig, type Config } from './app.config.js';
import { CurrencySkill } from './currency/currency.skill.js';
import { RatesService } from './currency/rates.service.js';
import { EchoSkill } from './echo/echo.skill.js';
import { ExpensesBacklog } from './expenses/expenses.backlog.js';
import { ExpensesSkill } from './expenses/expenses.skill.js';
import { LedgerService } from './expenses/ledger.service.js';
import { NewsSkill } from './news/news.skill.js';

@Module({
  imports: [
    ConfigModule.forRoot({ load: [appConfig], isGlobal: true }),
    A2aModule.forRootAsync({
      inject: [ConfigService],
      useFactory: (config: ConfigService<Config, true>) => ({
        agent: { name: 'Sample agent', description: 'Converts currencies, digests news feeds and books expenses' },
        ...config.get('a2a', { infer: true }),
      }),
    }),
    A2aModule.registerQueue({ skill: 'expenses' }),
  ],
  controllers: [A2aHealthController],
  providers: [EchoSkill, CurrencySkill, RatesService, NewsSkill, ExpensesSkill, ExpensesBacklog, LedgerService],
})
export class AppModule {}
