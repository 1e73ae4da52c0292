import { TaskState, type ListTasksResponse } from '@a2a/protocol';
import assert from 'node:assert/strict';
import type { TestDatabase } from '../../test/support/index.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates, type Work } from '../measure.js';
import type { Stage } from '../stage.js';
import { echoing, getting, listing, storeTasks } from '../works.js';
import type { Suite } from './suite.js';

/** Copies of a task that the agent made, with contexts, times and version 8 keys of their own. */
const COPY_TASKS = `
  INSERT INTO a2a.task
  SELECT copy.*
  FROM a2a.task t, generate_series(1, $1::int) n, jsonb_populate_record(t, jsonb_build_object(
    'key', overlay(gen_random_uuid()::text placing '8' from 15), 'context_id', lpad(to_hex(n), 8, '0') || substr(gen_random_uuid()::text, 9), 'status_at', t.status_at - (1000000 - n) * interval '1 second'
  )) copy
  WHERE t.key = (SELECT key FROM a2a.task LIMIT 1)`;

export const million: Suite = async (stage, report) => {
  const [small, large] = [await filled(stage, 1000), await filled(stage, 1_000_000)];

  async function compare(title: string, callers: number, workFor: (store: Filled) => Work): Promise<void> {
    const rates = await compareRates({ small: workFor(small), large: workFor(large) }, { callers });
    report.ratio(`${title}, ${callers} callers`, 'per s', rates.large, ['With 1,000', rates.small], { atLeast: 0.8 });
  }

  report.section('With 1,000,000 stored tasks of one caller');
  await compare('GetTask', 64, ({ agent, ids }) => getting(agent, ids));
  await compare('A later ListTasks page of 50', 8, ({ agent, pageToken }) => listing(agent, pageToken));
  report.value('The first page, with its count', 'ms', await firstPageMs(large), { atMost: 150 });
  report.value('The same with a status', 'ms', await firstPageMs(large, TaskState.Completed), { atMost: 150 });
  // Last, since it adds tasks to both.
  await compare('Blocking send', 64, ({ agent }) => echoing(agent));
  const [{ bytes }] = await large.database.query<{ bytes: number }>(
    "SELECT (pg_total_relation_size('a2a.task') / count(*))::int AS bytes FROM a2a.task",
  );
  report.value('Table and indexes, per echo task', 'bytes', bytes);
};

interface Filled {
  agent: JsonRpcCaller;
  database: TestDatabase;
  /** A random sample of its tasks. */
  ids: string[];
  /** For its second page. */
  pageToken: string;
}

/** The median of nine. */
async function firstPageMs({ agent }: Filled, status?: TaskState): Promise<number> {
  const times: number[] = [];
  while (times.length < 9) {
    const began = performance.now();
    assert.equal((await agent.call<ListTasksResponse>('ListTasks', { status })).totalSize, 1_000_000);
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[4];
}

async function filled(stage: Stage, count: number): Promise<Filled> {
  const database = await stage.database();
  const agent = new JsonRpcCaller(await stage.agent(database.env));
  await storeTasks(agent, 1000);
  await database.query(COPY_TASKS, [count - 1000]);
  await database.query('VACUUM ANALYZE');
  await database.query('CHECKPOINT');
  const sample = await database.query<{ key: string }>('SELECT key FROM a2a.task ORDER BY random() LIMIT 200000');
  const { nextPageToken: pageToken } = await agent.call<ListTasksResponse>('ListTasks', {});
  return { agent, database, ids: sample.map(({ key }) => key), pageToken };
}
