import { isWaiting, textOf, type SendMessageResponse } from '@a2a/protocol';

/** What an agent said, as text: its message, the question that its task asks, or else its artifacts or last status. */
export function replyText({ task, message }: SendMessageResponse): string {
  if (!task) return message ? textOf(message) : '';
  const status = task.status.message ? textOf(task.status.message) : '';
  const artifacts = (task.artifacts ?? []).map(textOf).filter(Boolean).join('\n');
  return isWaiting(task.status.state) ? status : artifacts || status;
}
