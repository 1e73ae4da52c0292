import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext } from 'nest-a2a';
import { A2aClient, InjectAgent } from 'nest-a2a/client';

@Injectable()
export class RelaySkills {
  constructor(@InjectAgent('echo') private readonly echo: A2aClient) {}

  @AgentSkill({ id: 'relay', description: 'Passes a message on, from a step', durable: true })
  async relay(text: string, task: TaskContext): Promise<string> {
    await task.step('pass on', () => this.echo.send(text));
    return 'passed on';
  }
}
