import type { VNode } from 'preact';
import type { Reading } from './operator-api.js';

export function ViewHeading({ data, error, children }: Reading<unknown> & { children: string }): VNode {
  return (
    <header class="row">
      <h1>{children}</h1>
      {data !== undefined && !error && <span class="live">Live</span>}
    </header>
  );
}
