import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type AgentOptions } from 'nest-a2a';

export const CITATIONS = 'https://example.com/extensions/citations/v1';

export const agent: AgentOptions = {
  name: 'Support',
  description: 'Answers questions about orders',
  extensions: [{ uri: CITATIONS, description: 'Names the source of each answer', required: true }],
};

@Injectable()
export class SupportSkills {
  @AgentSkill({ id: 'policy', description: 'Explains the returns policy' })
  policy(_text: string, task: TaskContext): string {
    return task.extensions.includes(CITATIONS) ? '30 days [terms, section 4]' : '30 days';
  }

  @AgentSkill({ id: 'refund', description: 'Refunds an order', hidden: true, scopes: ['refunds'] })
  refund(order: string): string {
    return `Refunded ${order}`;
  }
}
