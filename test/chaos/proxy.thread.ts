import { parentPort, workerData } from 'node:worker_threads';
import { TcpProxy } from '../support/tcp-proxy.js';

export type ProxyCommand = 'cut' | 'stall' | 'resume';

// In a thread of its own, or every query would wait for the callers' event loop.
const proxy = await TcpProxy.before(workerData as string);
parentPort!.on('message', (command: ProxyCommand) => {
  proxy[command]();
  parentPort!.postMessage('done');
});
parentPort!.postMessage(proxy.url);
