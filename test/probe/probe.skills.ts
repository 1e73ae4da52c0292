import { Injectable } from '@nestjs/common';
import { AgentSkill, parts, TaskContext, type TurnEnding } from 'nest-a2a';
import { appendFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { kitBehaviourFor } from './kit-behaviours.js';

interface Counting {
  n?: number;
  pauseMs?: number;
  log?: string;
}

@Injectable()
export class ProbeSkills {
  @AgentSkill({ id: 'echo', description: "Returns the message's parts", default: true })
  echo(_text: string, task: TaskContext): unknown {
    return kitBehaviourFor(task)?.(task) ?? parts(...task.message.parts);
  }

  @AgentSkill({ id: 'count', description: 'Streams the first n numbers, pauseMs apart' })
  async *count(_text: string, task: TaskContext): AsyncGenerator<string> {
    const { n = 1, pauseMs } = task.metadata as Counting;
    for (let i = 0; i < n; i++) {
      if (pauseMs) await sleep(pauseMs, undefined, { signal: task.signal });
      yield `${i} `;
    }
  }

  @AgentSkill({ id: 'job', description: 'Counts in durable steps, each of which adds a line to log', durable: true })
  async *job(_text: string, task: TaskContext): AsyncGenerator<string> {
    const { n = 1, pauseMs, log } = task.metadata as Counting;
    for (let i = 0; i < n; i++) {
      yield await task.step(`round ${i}`, async () => {
        if (pauseMs) await sleep(pauseMs, undefined, { signal: task.signal });
        if (log) await appendFile(log, `${task.id} ${i}\n`);
        return `${i} `;
      });
    }
  }

  @AgentSkill({ id: 'ask', description: 'Asks twice, then joins the three texts' })
  ask(text: string, task: TaskContext<{ answers: string[] }>): string | TurnEnding {
    const answers = (task.state.answers ??= []);
    if (task.answer) answers.push(task.answer.text);
    return answers.length < 2 ? task.inputRequired('And then?') : [text, ...answers].join(' ');
  }

  @AgentSkill({ id: 'shout', description: 'Returns the text in upper case', agent: 'shouter' })
  shout(text: string): string {
    return text.toUpperCase();
  }

  @AgentSkill({ id: 'fail', description: 'Throws' })
  fail(): never {
    throw new Error('secret detail');
  }
}
