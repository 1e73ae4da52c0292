import { Injectable, Module, NotFoundException } from '@nestjs/common';
import { TaskContext } from 'nest-a2a';
import { AgentTool, llmSkill } from 'nest-a2a/ai';
import { z } from 'zod';

const ORDERS = [{ id: 'A-1', customer: 'ann', status: 'shipped' }];

@Injectable()
export class OrderTools {
  @AgentTool({ description: "Finds one of the customer's orders", input: z.object({ id: z.string() }) })
  findOrder({ id }: { id: string }, task: TaskContext): object {
    const order = ORDERS.find((order) => order.id === id && order.customer === task.caller.id);
    if (!order) throw new NotFoundException(`There is no order ${id}`);
    return order;
  }
}

@Module({
  providers: [
    OrderTools,
    llmSkill({
      id: 'support',
      description: 'Answers questions about orders',
      instructions: 'You work for a shop. Be brief.',
      model: { provider: 'ollama', name: 'llama3.2', baseUrl: process.env.OLLAMA_URL },
      tools: [OrderTools],
    }),
  ],
})
export class ShopModule {}
