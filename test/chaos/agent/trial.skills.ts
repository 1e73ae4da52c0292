import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type TurnEnding } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StepNote, Work } from '../evidence.js';

function note(entry: StepNote): void {
  appendFileSync(process.env.JOURNAL!, `${JSON.stringify(entry)}\n`);
}

@Injectable()
export class TrialSkills {
  @AgentSkill({ id: 'plain', description: 'Counts in each turn' })
  plain(text: string, task: TaskContext): AsyncGenerator<string> {
    return this.count(text, task, (_name, work) => work());
  }

  @AgentSkill({ id: 'durable', description: 'Counts in each turn, one step for each number', durable: true })
  durable(text: string, task: TaskContext): AsyncGenerator<string> {
    return this.count(text, task, async (step, work) => {
      const { chunk, run } = await task.step(step, async () => {
        const run = randomUUID();
        note({ task: task.id, step, run, what: 'began' });
        return { run, chunk: await work() };
      });
      note({ task: task.id, step, run, what: 'stored' });
      return chunk;
    });
  }

  /** It ignores the task's signal, so only the engine keeps a run that has lost its task from doing harm. */
  private async *count(
    text: string,
    task: TaskContext,
    perform: (name: string, work: () => Promise<string>) => Promise<string>,
  ): AsyncGenerator<string, TurnEnding | undefined> {
    const [work, ...bulk] = text.split('\n');
    const { turns, chunks, pauseMs } = JSON.parse(work) as Work;
    while (existsSync(process.env.HOLD!)) await sleep(20);
    for (let index = 0; index < chunks; index++) {
      const chunk = `<${task.caller.id} ${task.answer?.text ?? 'start'} ${index}>${(task.turn === 1 && bulk[index]) || ''}`;
      yield await perform(`${task.turn}.${index}`, () => sleep(pauseMs, chunk));
    }
    return task.turn < turns ? task.inputRequired(`Question ${task.turn}`) : undefined;
  }
}
