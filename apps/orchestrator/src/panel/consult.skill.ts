import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type TurnEnding } from 'nest-a2a';
import { A2aClientError, RemoteTaskError } from 'nest-a2a/client';
import { Panel } from './panel.js';

@Injectable()
export class ConsultSkill {
  constructor(private readonly panel: Panel) {}

  /** Kill the process half way: the next one rejoins the same two remote tasks. */
  @AgentSkill({
    id: 'consult',
    name: 'Consult two agents',
    description: 'Puts a message to two agents at once, and passes on their answers and questions',
    examples: ['{"amount": 100, "from": "USD"}'],
    durable: true,
  })
  async consult(text: string, task: TaskContext): Promise<TurnEnding> {
    const replies = await Promise.all(
      this.panel.members.map(({ agent, skillId }) =>
        agent.delegate(task, agent.name, text, { skillId }).catch(asFailure),
      ),
    );
    for (const reply of replies) if (!(reply instanceof Error) && reply.question) return reply.question.relay();

    const failures = replies.filter((reply) => reply instanceof Error).map(({ message }) => message);
    if (failures.length === replies.length) return task.fail(failures.join('\n'));
    return task.complete(failures.join('\n') || undefined);
  }
}

/** One agent's failure leaves the other's answer worth having. Any other error ends the run. */
function asFailure(error: unknown): RemoteTaskError | A2aClientError {
  if (error instanceof RemoteTaskError || error instanceof A2aClientError) return error;
  throw error;
}
