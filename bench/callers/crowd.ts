import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOKEN } from './http.js';

export interface Outcome {
  /** When the request was due, in milliseconds from the start. */
  dueAt: number;
  /** From then to the end of its reply. */
  latencyMs: number;
  isRefused: boolean;
}

/** Enough of a reply's end to hold a task's state, or a stream's last event. */
const TAIL = 1024;

/**
 * Callers who come at a fixed rate, however slowly they are answered. They use bare sockets, since at three times a
 * server's rate any HTTP client would take more of the machine than the server does.
 */
export class Crowd {
  private readonly idle: Socket[] = [];
  private readonly sockets: Socket[] = [];

  constructor(private readonly port: number) {}

  /** A request that finds no free connection waits for one, and that time counts. */
  async open(connections: number): Promise<void> {
    while (this.sockets.length < connections) {
      const socket = connect({ port: this.port, host: '127.0.0.1', noDelay: true });
      this.sockets.push(socket);
      await once(socket, 'connect');
      this.idle.push(socket);
    }
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  async offer(perSecond: number, seconds: number, bodyOf: (index: number) => string): Promise<Outcome[]> {
    const [start, total, outcomes] = [performance.now(), Math.floor(perSecond * seconds), [] as Outcome[]];
    let failure: Error | undefined;
    for (let sent = 0; outcomes.length < total && !failure; await sleep(2)) {
      const due = Math.min(total, ((performance.now() - start) * perSecond) / 1000);
      for (; sent < due && this.idle.length > 0; sent++) {
        const dueAt = (sent * 1000) / perSecond;
        // The one that has been idle longest, so that the server closes none.
        this.exchange(this.idle.shift()!, bodyOf(sent)).then(
          (isRefused) => outcomes.push({ dueAt, latencyMs: performance.now() - start - dueAt, isRefused }),
          (error: Error) => (failure = error),
        );
      }
    }
    if (failure) throw failure;
    return outcomes;
  }

  /** Resolves to whether the request was refused, and rejects unless it was that or its task was completed. */
  private exchange(socket: Socket, body: string): Promise<boolean> {
    const head = `POST / HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\na2a-version: 1.0\r\nauthorization: Bearer ${TOKEN}`;
    return new Promise((resolve, reject) => {
      let [first, tail] = ['', ''];
      const onClose = (): void => reject(new Error('The agent closed a connection'));
      const onData = (chunk: Buffer): void => {
        first ||= chunk.toString('latin1', 0, TAIL);
        tail = tail.slice(-TAIL) + chunk.toString('latin1', Math.max(0, chunk.length - TAIL));
        if (!tail.endsWith(first.includes('text/event-stream') ? '\r\n0\r\n\r\n' : '}}')) return;
        this.idle.push(socket.off('data', onData).off('close', onClose));
        const isRefused = first.startsWith('HTTP/1.1 503') && first.includes('retry-after');
        if (isRefused || tail.includes('TASK_STATE_COMPLETED')) resolve(isRefused);
        else reject(new Error(`A wrong reply: ${tail}`));
      };
      socket.on('data', onData).on('close', onClose).write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
    });
  }
}
