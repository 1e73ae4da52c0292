import { Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext, type TaskAborted } from 'nest-a2a';
import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Adds a line to the file JOURNAL, from which a test learns what ran where and when. */
function note(task: TaskContext, what: string): void {
  appendFileSync(
    process.env.JOURNAL!,
    `${JSON.stringify({ task: task.id, what, pid: process.pid, at: Date.now() })}\n`,
  );
}

/** Waits until the test makes the file that lets this task go on. */
async function released(task: TaskContext): Promise<void> {
  while (!existsSync(`${process.env.JOURNAL}.${task.id}`)) await sleep(20, undefined, { signal: task.signal });
}

function noteStart(task: TaskContext): void {
  note(task, 'start');
  task.signal.addEventListener('abort', () => note(task, `abort: ${(task.signal.reason as TaskAborted).kind}`));
}

@Injectable()
export class TroubleSkills {
  @AgentSkill({ id: 'echo', description: 'Returns its text', default: true })
  echo(text: string): string {
    return text;
  }

  @AgentSkill({ id: 'quick', description: 'Returns its text from a worker', durable: true })
  quick(text: string, task: TaskContext): string {
    note(task, 'start');
    return text;
  }

  @AgentSkill({ id: 'held', description: 'Does a step, waits to be released, and does another', durable: true })
  async *held(_text: string, task: TaskContext): AsyncGenerator<string> {
    noteStart(task);
    yield await task.step('one', () => (note(task, 'one'), 'one '));
    note(task, 'held');
    await released(task);
    note(task, 'released');
    yield await task.step('two', () => (note(task, 'two'), 'two'));
  }

  @AgentSkill({ id: 'plain', description: 'The same as held, but not durable' })
  plain(text: string, task: TaskContext): AsyncGenerator<string> {
    return this.held(text, task);
  }

  @AgentSkill({ id: 'block', description: 'Keeps the event loop busy for 15 seconds', durable: true })
  block(_text: string, task: TaskContext): string {
    noteStart(task);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15_000);
    return 'done';
  }

  @AgentSkill({ id: 'poison', description: 'Kills its worker, once its neighbours have started', durable: true })
  async poison(_text: string, task: TaskContext): Promise<void> {
    note(task, 'start');
    await sleep(200);
    process.kill(process.pid, 'SIGKILL');
  }

  @AgentSkill({ id: 'careless', description: 'Leaves promises unawaited that will reject', durable: true })
  async careless(_text: string, task: TaskContext): Promise<void> {
    void task.step('throws', () => Promise.reject(new Error('Nobody awaits this')));
    void task.step('outlives the run', () => once(task.signal, 'abort'));
    note(task, 'held');
    await once(task.signal, 'abort');
    void task.step('comes too late', () => {});
    void task.emit('too late');
    void task.progress('too late');
    await sleep(10);
    note(task, 'survived');
  }
}

@Injectable()
export class NewerSkills {
  @AgentSkill({ id: 'newer', description: 'Exists only in the newer release', durable: true })
  newer(_text: string, task: TaskContext): string {
    note(task, 'start');
    return 'newer';
  }
}
