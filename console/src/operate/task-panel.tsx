import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { StateBadge } from '../content/badge.js';
import { counted } from '../content/format.js';
import { isActive, isTerminal } from '../protocol.js';
import { Problem } from '../shell/problem.js';
import { linkTo } from '../shell/route.js';
import { ActionButton } from './action-button.js';
import { Delivery } from './delivery.js';
import { useReading, type DeliveryList, type TaskTimeline } from './operator-api.js';
import { callerOf, skillOf } from './task-names.js';
import { Time } from './time.js';
import { TurnTimeline } from './turn-timeline.js';

const TURNS_AT_ONCE = 5;

/** `closed` is the address of the view without this panel. */
export function TaskPanel({ taskKey, closed }: { taskKey: string; closed: string }): VNode {
  const { data: task, error } = useReading<TaskTimeline>(`/tasks/${encodeURIComponent(taskKey)}`);
  const panel = useRef<HTMLElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  useLayoutEffect(() => panel.current?.focus(), []);
  const close = (): void => {
    location.hash = closed;
    // On a narrow window the list is hidden until then.
    addEventListener('hashchange', () => requestAnimationFrame(() => opener.current?.focus()), { once: true });
  };
  return (
    <section
      ref={panel}
      class="task-panel"
      aria-label="Task"
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <header class="row">
        <h2>{task ? skillOf(task) : 'Task'}</h2>
        {task && <StateBadge state={task.state} />}
        <span class="spacer" />
        {task && !isTerminal(task.state) && (
          <ActionButton path={`/tasks/${task.key}/cancel`} question="Cancel this task? Its caller will see it end.">
            Cancel task
          </ActionButton>
        )}
        <button type="button" class="small" onClick={close}>
          Close
        </button>
      </header>
      <Problem error={error} />
      {task && <Facts task={task} />}
      {task && <Turns task={task} />}
      {task && <Webhooks taskKey={task.key} />}
    </section>
  );
}

function Facts({ task }: { task: TaskTimeline }): VNode {
  const { id, contextId, owner, createdAt, state, process, durable, dialect, attempt } = task;
  return (
    <dl class="facts">
      <dt>Id</dt>
      <dd>
        <code>{id}</code>
      </dd>
      <dt>Context</dt>
      <dd>
        <a href={linkTo('tasks', { id: contextId })}>
          <code>{contextId}</code>
        </a>
      </dd>
      <dt>Caller</dt>
      <dd>
        <a href={linkTo('tasks', { caller: callerOf(owner) })}>{callerOf(owner)}</a>, in A2A {dialect}
      </dd>
      <dt>Created</dt>
      <dd>
        <Time at={createdAt} />
      </dd>
      <dt>Run</dt>
      <dd>
        {durable ? `Durable, attempt ${attempt}` : 'Plain'}
        {task.stepCount > 0 && `, ${counted(task.stepCount, 'step')}`}
        {isActive(state) && (process ? `, on ${process}` : ', waiting for a worker')}
      </dd>
    </dl>
  );
}

function Turns({ task }: { task: TaskTimeline }): VNode {
  const [first, setFirst] = useState(Math.max(1, task.turn + 1 - TURNS_AT_ONCE));
  const turns = Array.from({ length: task.turn + 1 - first }, (_, index) => first + index);
  return (
    <>
      {task.stepCount > task.steps.length && <p class="hint">Only the last {task.steps.length} steps are shown.</p>}
      {first > 1 && (
        <button type="button" class="link" onClick={() => setFirst(Math.max(1, first - TURNS_AT_ONCE))}>
          Show earlier turns
        </button>
      )}
      {turns.map((turn) => (
        <TurnTimeline key={turn} task={task} turn={turn} />
      ))}
    </>
  );
}

function Webhooks({ taskKey }: { taskKey: string }): VNode | null {
  const { data } = useReading<DeliveryList>(`/deliveries?id=${taskKey}`);
  if (!data?.deliveries.length) return null;
  return (
    <section aria-label="Webhooks">
      <h3>Webhooks</h3>
      <ul class="deliveries sheet">
        {data.deliveries.map((delivery) => (
          <Delivery key={delivery.id} delivery={delivery} />
        ))}
      </ul>
    </section>
  );
}
