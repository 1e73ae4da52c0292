import { Injectable } from '@nestjs/common';
import { AgentSkill, parts, TaskContext, type Parts } from 'nest-a2a';

@Injectable()
export class EchoSkill {
  @AgentSkill({
    id: 'echo',
    name: 'Echo',
    description: 'Sends back the text, files and data that it is given',
    examples: ['Hello'],
    inputModes: ['*/*'],
    outputModes: ['*/*'],
    default: true,
  })
  echo(_text: string, task: TaskContext): Parts {
    return parts(...task.message.parts);
  }
}
