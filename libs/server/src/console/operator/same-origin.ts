import type { IncomingHttpHeaders } from 'node:http';

/**
 * Whether a browser sent this request for a page of another origin. Such a request may carry an operator's cookies,
 * and the app's CORS policy may let the page read the answer. Only headers that a page cannot set are believed.
 */
export function isFromAnotherOrigin(headers: IncomingHttpHeaders, publicUrl?: string): boolean {
  const { 'sec-fetch-site': site, origin, host } = headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  // Over plain HTTP browsers send only Origin, and leave it out where nothing can be changed or read.
  if (origin === undefined) return false;
  const isPublic = publicUrl !== undefined && origin === new URL(publicUrl).origin;
  return !isPublic && (host === undefined || URL.parse(origin)?.host !== host);
}
