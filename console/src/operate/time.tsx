import type { VNode } from 'preact';
import { roughDuration } from '../content/format.js';

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export function Time({ at }: { at: string }): VNode {
  return <time dateTime={at}>{FULL.format(new Date(at))}</time>;
}

/** Its view renders again with each reading, which keeps it fresh. */
export function RelativeTime({ at }: { at: string }): VNode {
  const ms = Date.now() - Date.parse(at);
  const span = roughDuration(Math.abs(ms));
  return (
    <time dateTime={at} title={FULL.format(new Date(at))}>
      {Math.abs(ms) < 2000 ? 'now' : ms > 0 ? `${span} ago` : `in ${span}`}
    </time>
  );
}
