import type { VNode } from 'preact';
import { Problem } from '../shell/problem.js';
import { linkTo } from '../shell/route.js';
import { setup } from '../shell/setup.js';
import { useReading, type ProcessSummary, type QueueSummary, type Workload } from './operator-api.js';
import { Table, type Column } from './table.js';
import { skillOf } from './task-names.js';
import { RelativeTime } from './time.js';
import { ViewHeading } from './view-heading.js';

const QUEUE_COLUMNS: Column<QueueSummary>[] = [
  {
    title: 'Skill',
    class: 'fill',
    cell: (queue) => (
      <a href={linkTo('tasks', { skill: queue.skill, agent: setup.agents.length > 1 ? queue.agent : undefined })}>
        {skillOf(queue)}
      </a>
    ),
  },
  { title: 'Queued', class: 'number', cell: ({ queued }) => queued.toLocaleString() },
  { title: 'Running', class: 'number', cell: ({ running }) => running.toLocaleString() },
  { title: 'Oldest', class: 'number', cell: ({ oldestAt }) => (oldestAt ? <RelativeTime at={oldestAt} /> : '–') },
];

const PROCESS_COLUMNS: Column<ProcessSummary>[] = [
  { title: 'Process', class: 'fill', cell: ({ name }) => <code>{name}</code> },
  { title: 'Role', cell: ({ role }) => role },
  { title: 'Running', class: 'number', cell: ({ running }) => running.toLocaleString() },
  { title: 'Started', class: 'minor number', cell: ({ startedAt }) => <RelativeTime at={startedAt} /> },
  { title: 'Heartbeat', class: 'number', cell: ({ seenAt }) => <RelativeTime at={seenAt} /> },
];

export function WorkersView(): VNode {
  const { data, error } = useReading<Workload>('/workers');
  return (
    <main class="page centred">
      <ViewHeading data={data} error={error}>
        Workers
      </ViewHeading>
      <Problem error={error} />
      {data && <WorkloadView {...data} />}
    </main>
  );
}

function WorkloadView({ backend, processes, queues }: Workload): VNode {
  const workers = processes.filter(({ role }) => role !== 'api').length;
  const queued = queues.reduce((sum, queue) => sum + queue.queued, 0);
  const running = processes.reduce((sum, process) => sum + process.running, 0);
  const figures = { Running: running, Queued: queued, Workers: workers };
  return (
    <>
      {workers === 0 && queued > 0 && (
        <Problem error={new Error('Tasks are queued, and no process has the role "worker" or "all" to run them.')} />
      )}
      <dl class="figures">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name} class="sheet">
            <dt>{name}</dt>
            <dd>{figure.toLocaleString()}</dd>
          </div>
        ))}
      </dl>
      <h2>Queues, on {backend === 'redis' ? 'Redis' : 'Postgres'}</h2>
      <Table label="Queues" columns={QUEUE_COLUMNS} rows={queues} keyOf={skillOf} empty="No skill is durable." />
      <h2>Processes</h2>
      <Table label="Processes" columns={PROCESS_COLUMNS} rows={processes} keyOf={({ id }) => id} empty="None." />
    </>
  );
}
