import { Injectable } from '@nestjs/common';
import { throughOutage } from '../../storage/database/outage.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { Commits } from '../../storage/tasks/commits.js';
import { LogReader } from '../../storage/tasks/log.reader.js';
import type { TaskHead } from '../../storage/tasks/task-record.js';
import { TaskWriter } from '../../storage/tasks/task.writer.js';
import type { Call } from '../call.js';
import { Follower } from './follower.js';

/** Passes committed events to the followers of their tasks. A follower of a quiet task costs no database work. */
@Injectable()
export class TaskFeed {
  private readonly followers = new Map<string, Set<Follower>>();
  private closed = false;

  constructor(
    commits: Commits,
    private readonly log: LogReader,
    private readonly writer: TaskWriter,
    private readonly budget: MemoryBudget,
  ) {
    commits.local.subscribe((commit) => this.followers.get(commit.task.key)?.forEach((each) => each.offer(commit)));
    commits.elsewhere.subscribe((key) => this.catchUp(key));
    commits.missed.subscribe(() => this.followers.forEach((_followers, key) => void this.recheck(key)));
  }

  get size(): number {
    return this.all().length;
  }

  /** It lasts until it is released, as it is when the caller goes. */
  follow(call: Call, { key, seq, owner }: TaskHead): Follower {
    const follower = new Follower(key, seq, this.budget.open(owner), this.log, this.remove);
    this.followers.set(key, (this.followers.get(key) ?? new Set<Follower>()).add(follower));
    if (this.closed) follower.close();
    call.onHangUp?.(follower.release);
    return follower;
  }

  /** For the sender of a message. What was read to check it is given back, since the turn's run may need that memory. */
  followTurn(call: Call, task: TaskHead): Follower {
    if (call.memory.bytes > 0) call.memory.give(call.memory.bytes);
    return this.follow(call, task);
  }

  /** For each followed task, the last event that all of its followers have. */
  positions(): Map<string, number> {
    const lowest = (followers: Set<Follower>): number =>
      [...followers].reduce((min, { seq }) => Math.min(min, seq), Infinity);
    return new Map([...this.followers].map(([key, followers]) => [key, lowest(followers)]));
  }

  /** Ends every stream, so that its client can resume elsewhere. */
  close(): void {
    this.closed = true;
    for (const follower of this.all()) follower.close();
  }

  private catchUp(key: string): void {
    this.followers.get(key)?.forEach((each) => each.catchUp());
  }

  /** A database that has lost commits may have lost the mark by which other processes tell this one of the task. */
  private async recheck(key: string): Promise<void> {
    this.catchUp(key);
    await throughOutage(
      () => this.writer.watch(key),
      () => this.followers.has(key),
    ).catch(() => {});
    this.catchUp(key);
  }

  private all(): Follower[] {
    return [...this.followers.values()].flatMap((followers) => [...followers]);
  }

  private readonly remove = (follower: Follower): void => {
    const followers = this.followers.get(follower.key);
    if (followers?.delete(follower) && followers.size === 0) this.followers.delete(follower.key);
  };
}
