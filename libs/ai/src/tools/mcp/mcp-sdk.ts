import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type * as Http from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type * as Types from '@modelcontextprotocol/sdk/types.js';
import { importPeer } from '../../peers.js';

export interface McpSdk {
  Client: typeof Client;
  StdioClientTransport: typeof StdioClientTransport;
  http: typeof Http;
  types: typeof Types;
}

export function loadMcpSdk(): Promise<McpSdk> {
  return importPeer('@modelcontextprotocol/sdk', async () => ({
    Client: (await import('@modelcontextprotocol/sdk/client/index.js')).Client,
    StdioClientTransport: (await import('@modelcontextprotocol/sdk/client/stdio.js')).StdioClientTransport,
    http: await import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
    types: await import('@modelcontextprotocol/sdk/types.js'),
  }));
}
