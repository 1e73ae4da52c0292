import type { IncomingMessage, ServerResponse } from 'node:http';

const watched = new WeakSet<ServerResponse>();

/** The response to a pipelined request has no socket until its turn, and Node never closes it if that does not come. */
export function closeWithConnection({ socket }: IncomingMessage, response: ServerResponse): void {
  if (response.socket !== null || response.writableEnded || watched.has(response)) return;
  watched.add(response);
  const close = (): void => void response.destroy().emit('close');
  if (socket.destroyed) return close();
  socket.setMaxListeners(0).once('close', close);
  response.once('socket', () => socket.off('close', close));
}
