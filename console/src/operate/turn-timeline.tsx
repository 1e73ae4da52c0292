import type { ComponentChildren, VNode } from 'preact';
import { toneOf, type Tone } from '../content/badge.js';
import { formatDuration } from '../content/format.js';
import { Json, LongText } from '../content/long-text.js';
import { Artifacts, Parts } from '../content/parts.js';
import { stateName } from '../protocol.js';
import { Problem } from '../shell/problem.js';
import { useReading, type IncidentSummary, type TaskTimeline, type TurnContent } from './operator-api.js';

const INCIDENTS: Record<IncidentSummary['kind'], [title: string, tone: Tone]> = {
  error: ['Error', 'bad'],
  retry: ['Attempt failed', 'bad'],
  takeover: ['Its process died, and it was queued again', 'waiting'],
  handover: ['Its process handed it over', 'plain'],
  interruption: ['Interrupted: its process stopped', 'bad'],
  expiry: ['No answer came in time', 'bad'],
  cancel: ['Cancel requested', 'plain'],
};

export function TurnTimeline({ task, turn }: { task: TaskTimeline; turn: number }): VNode {
  const isLast = turn === task.turn;
  // An answered turn never changes again.
  const { data, error } = useReading<TurnContent>(`/tasks/${task.key}/turns/${turn}`, isLast ? task.seq : 0);
  const since = (at: string | undefined): string | undefined =>
    at && `+${formatDuration(Date.parse(at) - Date.parse(task.createdAt))}`;
  return (
    <section aria-label={`Turn ${turn}`}>
      <h3>Turn {turn}</h3>
      <Problem error={error} />
      {data && (
        <ol class="timeline">
          <Entry title={turn === 1 ? 'Message' : 'Answer'} tone="plain">
            <Parts parts={data.message.parts} />
            <MetadataOf metadata={data.message.metadata} />
          </Entry>
          {happeningsOf(task, turn).map(({ at, title, tone, detail }, index) => (
            <Entry key={index} title={title} tone={tone} time={since(at)}>
              {detail && <LongText code text={detail} limit={tone === 'good' ? 200 : 600} />}
            </Entry>
          ))}
          {data.artifacts.length > 0 && (
            <Entry title="Artifacts" tone="plain">
              <Artifacts artifacts={data.artifacts} />
            </Entry>
          )}
          <Entry
            title={isLast ? stateName(task.state).replace('-', ' ') : 'Asked'}
            tone={isLast ? toneOf(task.state) : 'waiting'}
            time={since(data.endedAt)}
          >
            {data.replies.map(({ messageId, parts }) => (
              <Parts key={messageId} parts={parts} />
            ))}
            <MetadataOf metadata={data.metadata} />
          </Entry>
        </ol>
      )}
    </section>
  );
}

interface Happening {
  at: string;
  title: string;
  tone: Tone;
  detail?: string;
}

/** A turn's steps and incidents in the order of their times. */
function happeningsOf(task: TaskTimeline, turn: number): Happening[] {
  const steps = task.steps
    .filter((step) => step.turn === turn)
    .map(({ at, name, result }): Happening => ({ at, title: `Step: ${name}`, tone: 'good', detail: result }));
  let attempt = 1;
  const incidents = task.incidents
    .filter((incident) => incident.turn === turn)
    .map(({ at, kind, detail }): Happening => {
      const [title, tone] = INCIDENTS[kind];
      return { at, title: kind === 'retry' ? `Attempt ${attempt++} failed` : title, tone, detail };
    });
  return [...steps, ...incidents].sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

function Entry(props: { title: string; tone: Tone; time?: string; children: ComponentChildren }): VNode {
  return (
    <li class={props.tone}>
      <div class="entry-head">
        <strong>{props.title}</strong>
        <span class="hint">{props.time}</span>
      </div>
      {props.children}
    </li>
  );
}

function MetadataOf({ metadata }: { metadata?: object }): VNode | null {
  if (!metadata) return null;
  return (
    <details>
      <summary class="hint">Metadata</summary>
      <Json value={metadata} />
    </details>
  );
}
