import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type TurnEnding } from 'nest-a2a';
import { setTimeout as sleep } from 'node:timers/promises';

/** What the benchmark needs besides the probe's skills. */
@Injectable()
export class BenchSkills {
  @AgentSkill({ id: 'clock', description: 'Streams the time at which it makes each chunk' })
  async *clock(_text: string, task: TaskContext): AsyncGenerator<string> {
    await sleep(100);
    for (let i = 0; i < Number(task.metadata.n); i++) {
      await sleep(5);
      yield `at ${process.hrtime.bigint()};`;
    }
  }

  @AgentSkill({ id: 'slow', description: 'Says whose task begins, and takes its time', durable: true, concurrency: 4 })
  async slow(_text: string, task: TaskContext): Promise<void> {
    console.log(`began for ${task.caller.id}`);
    // Unevenly, so that slots come free one at a time.
    await sleep(1000 + 1000 * Math.random());
  }

  @AgentSkill({ id: 'talk', description: 'Asks again after every answer' })
  talk(_text: string, task: TaskContext): TurnEnding {
    return task.inputRequired(`That was turn ${task.turn}. What else?`);
  }

  @AgentSkill({ id: 'broadcast', description: 'Waits for an answer, then streams n chunks of the given size' })
  async *broadcast(_text: string, task: TaskContext): AsyncGenerator<string, TurnEnding | undefined> {
    if (!task.answer) return task.inputRequired('Ready?');
    const chunk = 'x'.repeat(Number(task.metadata.bytes));
    for (let i = 0; i < Number(task.metadata.n); i++) yield chunk;
    return undefined;
  }
}
