import { Module } from '@nestjs/common';
import { A2aModule } from 'nest-a2a';
import { InvoiceService, InvoiceSkills } from './invoice.skills.js';

@Module({
  imports: [
    A2aModule.forRoot({ agent: { name: 'Billing', description: 'Answers invoice questions' }, auth: 'anonymous' }),
  ],
  providers: [InvoiceSkills, InvoiceService],
})
export class AppModule {}
