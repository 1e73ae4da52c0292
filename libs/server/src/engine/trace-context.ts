import { context, propagation, ROOT_CONTEXT, trace } from '@opentelemetry/api';

/** The active span as headers, if there is one. Baggage is left out, since this is stored and sent to webhooks. */
export function traceHeaders(): Record<string, string> | undefined {
  const span = trace.getSpan(context.active());
  if (!span) return undefined;
  const headers = {};
  propagation.inject(trace.setSpan(ROOT_CONTEXT, span), headers);
  return headers;
}
