import { succeedsWithin } from '@a2a/server';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import type { Logger } from '@nestjs/common';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { McpSdk } from './mcp-sdk.js';
import type { McpServerSettings } from './mcp-server.options.js';

const GOODBYE_MS = 1000;

/** One connection to an MCP server, from its handshake until either side ends it. */
export class McpSession {
  readonly client: Client;
  readonly ready: Promise<void>;
  ended = false;
  /** Where the SDK would say only that the connection closed. */
  endReason?: string;
  private readonly transport: Transport;
  private listed?: Promise<McpTool[]>;
  private isProbing = false;

  constructor(
    private readonly sdk: McpSdk,
    private readonly settings: McpServerSettings,
    private readonly logger: Logger,
  ) {
    this.transport = this.createTransport();
    this.client = new sdk.Client({ name: 'nest-a2a', version: '1' });
    this.client.onclose = () => (this.ended = true);
    this.client.setNotificationHandler(sdk.types.ToolListChangedNotificationSchema, () => (this.listed = undefined));
    this.ready = this.connect();
  }

  /** Turns that begin together share one reading. */
  tools(): Promise<McpTool[]> {
    return (this.listed ??= this.list().then(
      (tools) => {
        if (!this.announcesChanges) this.listed = undefined;
        return tools;
      },
      (error: unknown) => {
        this.listed = undefined;
        throw error;
      },
    ));
  }

  /** The server certainly did not act on the request: it has forgotten the session, or is not there. */
  wasLost(error: unknown): boolean {
    if (error instanceof this.sdk.http.StreamableHTTPError) return error.code === 404 || error.code === 400;
    return (error as { cause?: NodeJS.ErrnoException }).cause?.code === 'ECONNREFUSED';
  }

  async close(): Promise<void> {
    this.ended = true;
    if (this.transport instanceof this.sdk.http.StreamableHTTPClientTransport) {
      await succeedsWithin(GOODBYE_MS, this.transport.terminateSession());
    }
    await this.client.close();
  }

  /** Over HTTP an announcement needs a stream that a server may not offer, and a stateless one changes unnoticed. */
  private get announcesChanges(): boolean {
    return !this.settings.url && this.client.getServerCapabilities()?.tools?.listChanged === true;
  }

  private async list(): Promise<McpTool[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    const tools: McpTool[] = [];
    const seen = new Set<string | undefined>();
    for (let cursor: string | undefined; !seen.has(cursor);) {
      seen.add(cursor);
      const page = await this.client.listTools({ cursor }, { timeout: this.settings.timeoutMs });
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    // A tool that runs only as an MCP task cannot be called in the ordinary way.
    return tools.filter(({ execution }) => execution?.taskSupport !== 'required');
  }

  private async connect(): Promise<void> {
    try {
      await this.client.connect(this.transport, { timeout: this.settings.timeoutMs });
    } catch (error) {
      await this.close();
      throw error;
    }
    this.client.onerror = (error) => this.onError(error);
  }

  private onError({ message }: Error): void {
    if (this.ended) return;
    if (message.startsWith('ReadBuffer exceeded')) {
      this.ended = true;
      this.endReason = 'The connection was closed, because a result was larger than 10 MB';
      return this.logger.warn(this.endReason);
    }
    if (!this.isProbing) void this.probe();
  }

  /** Over HTTP nothing says that the server has gone, and calls in flight would wait for their time limit. */
  private async probe(): Promise<void> {
    this.isProbing = true;
    try {
      await this.client.ping();
    } catch (error) {
      if (!(error instanceof this.sdk.types.McpError)) await this.close();
    } finally {
      this.isProbing = false;
    }
  }

  private createTransport(): Transport {
    const { url, headers, command, args, env, cwd } = this.settings;
    if (url) return new this.sdk.http.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    const transport = new this.sdk.StdioClientTransport({ command: command!, args, env, cwd, stderr: 'pipe' });
    createInterface(transport.stderr as Readable).on('line', (line) => this.logger.log(line));
    return transport;
  }
}
