import type { VNode } from 'preact';
import { linkWith, route } from '../shell/route.js';

export function Pager({ nextPageToken }: { nextPageToken?: string }): VNode {
  return (
    <div class="row end">
      {route.value.query.pageToken && <a href={linkWith({ pageToken: undefined })}>Newest</a>}
      {nextPageToken && <a href={linkWith({ pageToken: nextPageToken })}>Older</a>}
    </div>
  );
}
