import { signal } from '@preact/signals';

export interface Route {
  view: string;
  query: Record<string, string | undefined>;
}

/** Kept in the fragment, so every view has an address to share and the server has one page. */
export const route = signal(currentRoute());

addEventListener('hashchange', () => (route.value = currentRoute()));

function currentRoute(): Route {
  const [view, search] = location.hash.replace(/^#\/?/, '').split('?');
  return { view: view || 'try', query: Object.fromEntries(new URLSearchParams(search)) };
}

/** A query string without the empty values, or nothing. */
export function searchOf(query: Route['query']): string {
  const entries = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return entries.length > 0 ? `?${new URLSearchParams(entries)}` : '';
}

export function linkTo(view: string, query: Route['query'] = {}): string {
  return `#/${view}${searchOf(query)}`;
}

/** The present view with some of its query changed. */
export function linkWith(changes: Route['query']): string {
  return linkTo(route.value.view, { ...route.value.query, ...changes });
}
