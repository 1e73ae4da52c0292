import { subscribe } from 'node:diagnostics_channel';
import type { Server } from 'node:http';

const NODE_DEFAULT_MS = 5000;

// Node closes a connection that has been idle for five seconds. A test process can be held up for as long, by an embedded
// database that starts on a busy machine, and then sends on a connection that is being closed. So only clients close them.
subscribe('http.server.request.start', (message) => {
  const { server } = message as { server: Server };
  if (server.keepAliveTimeout === NODE_DEFAULT_MS) server.keepAliveTimeout = 0;
});
