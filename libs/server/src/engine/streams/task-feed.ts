import { Injectable } from '@nestjs/common';
import { Commits } from '../../storage/tasks/commits.js';
import { LogReader } from '../../storage/tasks/log.reader.js';
import { Follower } from './follower.js';

/** Passes committed events to the followers of their tasks. A follower of a quiet task costs no database work. */
@Injectable()
export class TaskFeed {
  private readonly followers = new Map<string, Set<Follower>>();
  private closed = false;

  constructor(
    commits: Commits,
    private readonly log: LogReader,
  ) {
    commits.local.subscribe((commit) => this.followers.get(commit.task.key)?.forEach((each) => each.offer(commit)));
    commits.elsewhere.subscribe((key) => this.followers.get(key)?.forEach((each) => each.catchUp()));
    commits.missed.subscribe(() => this.all().forEach((each) => each.catchUp()));
  }

  get size(): number {
    return this.all().length;
  }

  follow(key: string, afterSeq: number): Follower {
    const follower = new Follower(key, afterSeq, this.log, this.remove);
    this.followers.set(key, (this.followers.get(key) ?? new Set<Follower>()).add(follower));
    if (this.closed) follower.close();
    return follower;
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

  private all(): Follower[] {
    return [...this.followers.values()].flatMap((followers) => [...followers]);
  }

  private readonly remove = (follower: Follower): void => {
    const followers = this.followers.get(follower.key);
    if (followers?.delete(follower) && followers.size === 0) this.followers.delete(follower.key);
  };
}
