import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { listenOnLoopback, LOOPBACK } from '../support/index.js';

const PACKAGE = resolve('node_modules/@modelcontextprotocol/server-everything');

/** MCP's reference server as a program on standard input and output. */
export const EVERYTHING = `${PACKAGE}/dist/index.js`;

interface Instance {
  server: McpServer;
  cleanup(sessionId?: string): void;
}

/** The same server over streamable HTTP. Its own launcher would listen on every interface. */
export class EverythingOverHttp {
  url = '';
  /** The JSON-RPC methods that arrived, and DELETE for a session that was ended. */
  readonly methods: string[] = [];
  authorization?: string;
  readonly instances: Instance[] = [];
  private readonly sessions = new Map<string, StreamableHTTPServerTransport>();
  private readonly http = createServer((request, response) => {
    this.handle(request, response).catch(() => response.destroy());
  });

  static async start(port = 0): Promise<EverythingOverHttp> {
    const everything = new EverythingOverHttp();
    everything.url = `http://${LOOPBACK}:${await listenOnLoopback(everything.http, port)}/mcp`;
    return everything;
  }

  get toolCalls(): number {
    return this.methods.filter((method) => method === 'tools/call').length;
  }

  forgetSessions(): void {
    this.sessions.clear();
  }

  async close(): Promise<void> {
    const closed = once(this.http.close(), 'close');
    this.http.closeAllConnections();
    await closed;
    for (const instance of this.instances) {
      instance.cleanup();
      await instance.server.close();
    }
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = request.method === 'POST' ? ((await json(request)) as { method: string }) : undefined;
    const id = request.headers['mcp-session-id'] as string | undefined;
    const transport = id ? this.sessions.get(id) : await this.openSession();
    if (!transport) return void response.writeHead(404).end();
    this.methods.push(body?.method ?? request.method!);
    this.authorization = request.headers.authorization;
    await transport.handleRequest(request, response, body);
  }

  private async openSession(): Promise<StreamableHTTPServerTransport> {
    const factory = (await import(`${PACKAGE}/dist/server/index.js`)) as { createServer(): Instance };
    const instance = factory.createServer();
    const id = randomUUID();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    this.instances.push(instance);
    this.sessions.set(id, transport);
    await instance.server.connect(transport);
    return transport;
  }
}
