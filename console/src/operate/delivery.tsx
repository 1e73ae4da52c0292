import type { VNode } from 'preact';
import { Badge, type Tone } from '../content/badge.js';
import { counted } from '../content/format.js';
import { linkTo } from '../shell/route.js';
import { ActionButton } from './action-button.js';
import type { DeliverySummary } from './operator-api.js';
import { RelativeTime } from './time.js';

export const DELIVERY_TONES: Record<DeliverySummary['state'], Tone> = {
  failed: 'bad',
  retrying: 'waiting',
  pending: 'busy',
  delivered: 'good',
};

export function Delivery({ delivery, linksTask }: { delivery: DeliverySummary; linksTask?: boolean }): VNode {
  const { id, taskId, url, state, attempts, error, createdAt, nextAttemptAt } = delivery;
  const isFailing = state === 'failed' || state === 'retrying';
  return (
    <li>
      <div class="row">
        <Badge tone={DELIVERY_TONES[state]}>{state}</Badge>
        <code class="spacer">{url}</code>
        {isFailing && <ActionButton path={`/deliveries/${id}/retry`}>Retry now</ActionButton>}
      </div>
      {isFailing && <p>{error}</p>}
      <p class="hint">
        Registered <RelativeTime at={createdAt} />
        {isFailing && ` · ${counted(attempts, 'failed attempt')}`}
        {state === 'retrying' && nextAttemptAt && (
          <>
            {' · next '}
            <RelativeTime at={nextAttemptAt} />
          </>
        )}
        {linksTask && (
          <>
            {' · '}
            <a href={linkTo('tasks', { id: taskId })}>Task {taskId}</a>
          </>
        )}
      </p>
    </li>
  );
}
