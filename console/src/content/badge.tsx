import type { VNode } from 'preact';
import { isActive, isWaiting, stateName, TaskState } from '../protocol.js';

export type Tone = 'good' | 'busy' | 'waiting' | 'bad' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ state }: { state: TaskState }): VNode {
  return <Badge tone={toneOf(state)}>{stateName(state)}</Badge>;
}

export function toneOf(state: TaskState): Tone {
  if (isActive(state)) return 'busy';
  if (isWaiting(state)) return 'waiting';
  if (state === TaskState.Canceled) return 'plain';
  return state === TaskState.Completed ? 'good' : 'bad';
}
