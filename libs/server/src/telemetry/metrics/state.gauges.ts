import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent.registry.js';
import { ExpiringCache } from '../../concurrency/expiring-cache.js';
import { succeedsWithin } from '../../concurrency/within.js';
import { TaskRunner } from '../../engine/runs/task.runner.js';
import { TaskFeed } from '../../engine/streams/task-feed.js';
import { Database } from '../../storage/database/database.js';
import { MemoryBudget } from '../../storage/memory/memory-budget.js';
import { READ_QUEUES, type QueueRow } from '../../storage/sql/read-queues.sql.js';
import { ofAgents } from '../../storage/sql/scope.sql.js';
import type { Instruments, Reading } from './instruments.js';

/** However often the metrics are collected, the database is asked no more often than this. */
const READ_EVERY_MS = 1000;
const PATIENCE_MS = 2000;

type QueueState = QueueRow & { oldestSeconds: number };

const READ_QUEUE_STATES = `
  SELECT *, greatest(extract(epoch FROM now() - "oldestAt"), 0)::float8 AS "oldestSeconds" FROM (${READ_QUEUES}) queues`;

const COUNT_FAILING = `
  SELECT count(*) FILTER (WHERE w.stopped_seq IS NULL)::int AS retrying, count(w.stopped_seq)::int AS failed
  FROM a2a.webhook w JOIN a2a.task t ON t.key = w.task_key
  WHERE w.failing_since IS NOT NULL AND ${ofAgents('$1')}`;

/** How things stand for this process's agents, read only when the metrics are collected. */
@Injectable()
export class StateGauges {
  private readonly reads = new ExpiringCache(READ_EVERY_MS, (sql: string) =>
    this.database.orm((manager) => manager.query<unknown[]>(sql, [this.registry.ids])),
  );

  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
    private readonly runner: TaskRunner,
    private readonly feed: TaskFeed,
    private readonly budget: MemoryBudget,
  ) {}

  declare(instruments: Instruments): void {
    const labels = ['agent', 'skill'];
    instruments.gauge({ name: 'a2a_running_tasks', help: 'Turns that this process is running' }, () => [
      [this.runner.size, {}],
    ]);
    instruments.gauge(
      { name: 'a2a_memory_used_ratio', help: "How much of this process's memory budget is taken" },
      () => [[this.budget.used / this.budget.capacity, {}]],
    );
    instruments.gauge({ name: 'a2a_open_streams', help: 'Streams and blocking sends that follow a task here' }, () => [
      [this.feed.size, {}],
    ]);
    instruments.gauge({ name: 'a2a_queue_depth', help: 'Durable tasks that wait for any worker', labels }, () =>
      this.byQueue(({ queued }) => queued),
    );
    instruments.gauge(
      { name: 'a2a_queue_oldest_seconds', help: 'How long the oldest of them has waited', labels },
      () => this.byQueue(({ oldestSeconds }) => oldestSeconds),
    );
    instruments.gauge(
      { name: 'a2a_webhooks_failing', help: 'Push configs that are retrying or have given up', labels: ['state'] },
      async () => {
        const [counts = {}] = (await this.rows<Record<string, number>>(COUNT_FAILING)) ?? [];
        return Object.entries(counts).map(([state, count]) => [count, { state }]);
      },
    );
  }

  /** An empty queue reads 0, so that its series does not come and go. */
  private async byQueue(valueOf: (queue: QueueState) => number): Promise<Reading[]> {
    const busy = await this.rows<QueueState>(READ_QUEUE_STATES);
    if (!busy) return [];
    const idle = this.registry.skills.filter(
      ({ options, agentId, id }) =>
        options.durable && !busy.some(({ agent, skill }) => agent === agentId && skill === id),
    );
    return [
      ...busy.map((queue): Reading => [valueOf(queue), { agent: queue.agent, skill: queue.skill }]),
      ...idle.map(({ agentId, id }): Reading => [0, { agent: agentId, skill: id }]),
    ];
  }

  /** Undefined while the database is away, which is when the other metrics are needed most. */
  private async rows<Row>(sql: string): Promise<Row[] | undefined> {
    const reading = this.reads.get(sql) as Promise<Row[]>;
    return (await succeedsWithin(PATIENCE_MS, reading)) ? reading : undefined;
  }
}
