import { isWaiting, textOf, textOfArtifacts, type SendMessageResponse } from '@a2a/protocol';

/** What an agent said, as text: its message, the question that its task asks, or else its artifacts or last status. */
export function replyText({ task, message }: SendMessageResponse): string {
  if (!task) return message ? textOf(message) : '';
  const status = task.status.message ? textOf(task.status.message) : '';
  return isWaiting(task.status.state) ? status : textOfArtifacts(task.artifacts) || status;
}
