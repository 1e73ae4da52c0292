import { Injectable, Module } from '@nestjs/common';
import { A2aModule, AgentSkill } from 'nest-a2a';

@Injectable()
export class BillingSkills {
  @AgentSkill({ agent: 'billing', id: 'lookup', description: 'Finds an invoice by its number' })
  lookup(number: string): string {
    return `Invoice ${number} is paid`;
  }
}

@Module({
  imports: [
    A2aModule.forFeature({
      agents: [{ id: 'billing', name: 'Billing', description: 'Answers invoice questions' }],
    }),
  ],
  providers: [BillingSkills],
})
export class BillingModule {}
