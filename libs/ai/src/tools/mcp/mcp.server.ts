import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { Logger } from '@nestjs/common';
import { SkillError, type TaskContext } from 'nest-a2a';
import { secretsIn, withoutSecrets } from '../../redaction.js';
import { textFields, type Tool, type ToolSource } from '../tool.js';
import { resourceText, resultText } from './mcp-content.js';
import { loadMcpSdk, type McpSdk } from './mcp-sdk.js';
import type { McpServerSettings } from './mcp-server.options.js';
import { McpSession } from './mcp.session.js';

/** An MCP server's tools and resources. Its one session is shared by all tasks, and opened again when it has ended. */
export class McpServer implements ToolSource {
  private readonly logger: Logger;
  private session?: McpSession;
  private closed = false;

  private constructor(
    readonly name: string,
    private readonly settings: McpServerSettings,
    private readonly sdk: McpSdk,
  ) {
    this.logger = new Logger(`MCP ${name}`);
  }

  /** Begins to connect, so that a wrong command shows in the log at boot. A server that is down does not stop it. */
  static async start(name: string, settings: McpServerSettings): Promise<McpServer> {
    const server = new McpServer(name, settings, await loadMcpSdk());
    server.tools().catch(() => {});
    return server;
  }

  async tools(): Promise<Tool[]> {
    const all = await this.request(async (session) => [
      ...(await session.tools()).map((tool) => this.toolOf(tool)),
      ...(session.client.getServerCapabilities()?.resources ? this.resourceTools() : []),
    ]);
    const { tools: chosen } = this.settings;
    if (!chosen) return all;
    const missing = chosen.filter((name) => !all.some((tool) => tool.name === name));
    if (missing.length > 0) this.logger.warn(`The server has no tool named ${missing.join(' or ')}`);
    return all.filter(({ name }) => chosen.includes(name));
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.session?.close();
  }

  private toolOf({ name, description, inputSchema }: McpTool): Tool {
    return {
      name,
      description,
      // OpenAI refuses an object schema without properties.
      jsonSchema: { properties: {}, ...inputSchema },
      run: async (input, task) => {
        const result = await this.call(task, ({ client }, options) =>
          client.callTool({ name, arguments: input }, undefined, options),
        );
        const text = await resultText(result as CallToolResult, task);
        if (result.isError) throw new SkillError(text);
        return text;
      },
    };
  }

  private resourceTools(): Tool[] {
    const list: Tool = {
      name: 'list_resources',
      description: `Lists the resources and URI templates that ${this.name} can read`,
      jsonSchema: textFields({ cursor: 'The nextCursor of the previous page' }, []),
      run: ({ cursor }, task) =>
        this.call(task, async ({ client }, options) => ({
          ...(await client.listResources({ cursor: (cursor as string) || undefined }, options)),
          // A server that has no templates may not know the method.
          resourceTemplates: (await client.listResourceTemplates({}, options).catch(() => {}))?.resourceTemplates,
        })),
    };
    const read: Tool = {
      name: 'read_resource',
      description: `Reads a resource of ${this.name}`,
      jsonSchema: textFields({ uri: 'The URI of the resource' }),
      run: async ({ uri }, task) => {
        const { contents } = await this.call(task, ({ client }, options) =>
          client.readResource({ uri: uri as string }, options),
        );
        return (await Promise.all(contents.map((resource) => resourceText(resource, task)))).join('\n');
      },
    };
    return [list, read];
  }

  private call<Result>(
    task: TaskContext,
    send: (session: McpSession, options: RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    // The SDK never takes its listener off a signal, and would cancel finished requests along with the task.
    const running = new AbortController();
    const cancel = (): void => running.abort(task.signal.reason);
    task.signal.throwIfAborted();
    task.signal.addEventListener('abort', cancel);
    const options: RequestOptions = {
      signal: running.signal,
      timeout: this.settings.timeoutMs,
      resetTimeoutOnProgress: true,
      onprogress: ({ message, progress, total }) =>
        void (async () => task.progress(message ?? `${this.name}: ${progress}${total ? ` of ${total}` : ''}`))().catch(
          () => {},
        ),
    };
    return this.request((session) => send(session, options), running.signal).finally(() =>
      task.signal.removeEventListener('abort', cancel),
    );
  }

  /** Tries once more only where the first try cannot have had an effect. */
  private async request<Result>(send: (session: McpSession) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (let isRetry = false; ; isRetry = true) {
      const session = await this.connected();
      try {
        return await send(session);
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof this.sdk.types.McpError) {
          const said = session.endReason ?? withoutSecrets(error.message, secretsIn(this.settings.headers));
          throw new SkillError(`${this.name}: ${said}`);
        }
        if (isRetry || !session.wasLost(error)) throw this.unavailable(error);
        await session.close();
      }
    }
  }

  private async connected(): Promise<McpSession> {
    if (this.closed) throw new SkillError('The agent is shutting down');
    if (!this.session || this.session.ended) this.session = new McpSession(this.sdk, this.settings, this.logger);
    const { session } = this;
    await session.ready.catch((error: unknown) => Promise.reject(this.unavailable(error)));
    return session;
  }

  private unavailable(error: unknown): SkillError {
    const { message, cause } = error as Error & { cause?: Error };
    const said = withoutSecrets(cause?.message ?? message, secretsIn(this.settings.headers));
    if (!this.closed) this.logger.warn(`Unavailable: ${JSON.stringify(said.slice(0, 500))}`);
    return new SkillError(`The MCP server "${this.name}" is unavailable. The agent's log has the reason`);
  }
}
