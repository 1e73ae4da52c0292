import { Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { a2aConfig, A2aModule, type A2aEnvironmentOptions } from 'nest-a2a';
import { InvoiceService } from './invoice.service.js';
import { InvoiceSkills } from './invoice.skills.js';

@Module({
  imports: [
    ConfigModule.forRoot({ isGlobal: true, load: [a2aConfig] }),
    A2aModule.forRootAsync({
      inject: [ConfigService],
      useFactory: (config: ConfigService) => ({
        agent: { name: 'Billing', description: 'Answers invoice questions' },
        auth: { bearer: { storefront: config.getOrThrow<string>('STOREFRONT_TOKEN') } },
        ...config.get<A2aEnvironmentOptions>('a2a'),
      }),
    }),
  ],
  providers: [InvoiceSkills, InvoiceService],
})
export class BillingModule {}
