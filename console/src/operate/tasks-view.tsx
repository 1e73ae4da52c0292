import type { VNode } from 'preact';
import { StateBadge } from '../content/badge.js';
import { formatDuration } from '../content/format.js';
import { isTerminal } from '../protocol.js';
import { Problem } from '../shell/problem.js';
import { linkWith, route, searchOf } from '../shell/route.js';
import { useReading, type TaskList, type TaskSummary } from './operator-api.js';
import { Pager } from './pager.js';
import { Table, type Column } from './table.js';
import { TaskFilters } from './task-filters.js';
import { callerOf, ownerOf, skillOf } from './task-names.js';
import { TaskPanel } from './task-panel.js';
import { RelativeTime } from './time.js';
import { ViewHeading } from './view-heading.js';

const COLUMNS: Column<TaskSummary>[] = [
  { title: 'State', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Task', class: 'fill', cell: (task) => <TaskLink task={task} /> },
  { title: 'Caller', class: 'minor', cell: ({ owner }) => callerOf(owner) },
  { title: 'Took', class: 'minor number', cell: tookOf },
  { title: 'Changed', class: 'number', cell: ({ changedAt }) => <RelativeTime at={changedAt} /> },
];

export function TasksView(): VNode {
  const { task: chosen, caller, ...filter } = route.value.query;
  const search = searchOf({ ...filter, owner: caller && ownerOf(caller) });
  const { data, error } = useReading<TaskList>(`/tasks${search}`);
  // Whoever searches for a task's id wants its timeline.
  const found = data?.tasks.length === 1 && data.tasks[0].id === filter.id ? data.tasks[0].key : undefined;
  const task = chosen ?? found;
  const closed = linkWith({ task: undefined, id: found ? undefined : filter.id });
  return (
    <main class={task ? 'tasks with-task' : 'tasks'}>
      <section class="page" aria-label="Tasks">
        <ViewHeading data={data} error={error}>
          Tasks
        </ViewHeading>
        <TaskFilters />
        <Problem error={error} />
        {data && (
          <Table
            label="Tasks"
            columns={COLUMNS}
            rows={data.tasks}
            keyOf={({ key }) => key}
            empty={search ? 'No task matches.' : 'No tasks yet.'}
          />
        )}
        <Pager nextPageToken={data?.nextPageToken} />
      </section>
      {task && <TaskPanel key={task} taskKey={task} closed={closed} />}
    </main>
  );
}

function TaskLink({ task }: { task: TaskSummary }): VNode {
  return (
    <a class="row-link" href={linkWith({ task: task.key })} aria-current={task.key === route.value.query.task}>
      <strong>{skillOf(task)}</strong> <bdi class="hint">{task.opening ?? task.id}</bdi>
    </a>
  );
}

function tookOf({ state, createdAt, changedAt }: TaskSummary): string {
  return isTerminal(state) ? formatDuration(Date.parse(changedAt) - Date.parse(createdAt)) : '';
}
