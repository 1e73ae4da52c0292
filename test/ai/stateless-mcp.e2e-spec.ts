import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { startApp, type TestApp } from '../support/app.js';
import { listenOnLoopback, LOOPBACK, ScriptedModel } from '../support/index.js';
import { scriptedSkill, toolNamesOf, toolResultsOf } from './fixtures.js';

let results: Record<string, CallToolResult> = { first: { content: [] } };
let model: ScriptedModel;
let agent: TestApp;

/** A new server for each request, with no session. */
async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== 'POST') return void response.writeHead(405).end();
  const mcp = new McpServer({ name: 'stateless', version: '1' });
  for (const [name, result] of Object.entries(results)) mcp.registerTool(name, {}, () => result);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.on('close', () => void mcp.close());
  await mcp.connect(transport);
  await transport.handleRequest(request, response);
}
const server = createServer((request, response) => void serve(request, response));

beforeAll(async () => {
  model = await ScriptedModel.start(() => ({ text: 'Done' }));
  const url = `http://${LOOPBACK}:${await listenOnLoopback(server)}`;
  agent = await startApp({ providers: [scriptedSkill(model, 'chat', { mcp: { shop: { url } }, askUser: false })] });
});
afterAll(async () => {
  await agent.close();
  await model.close();
  server.close().closeAllConnections();
});

describe('a stateless MCP server', () => {
  it('has its tools read again for each turn', async () => {
    await agent.rpc.send('Go');
    results = { second: { content: [] } };
    await agent.rpc.send('Go');
    expect(model.requests.map(toolNamesOf)).toEqual([['first'], ['second']]);
  });

  it.each([
    [['Found one'], 'Found one\n{"id":7,"paid":true}'],
    [['{"id":7}'], '{"id":7}\n{"id":7,"paid":true}'],
    [['Found one', '{ "paid": true, "id": 7 }'], 'Found one\n{ "paid": true, "id": 7 }'],
    [[], '{"id":7,"paid":true}'],
  ])('has its structured result shown once beside the texts %j', async (texts, shown) => {
    const content = texts.map((text) => ({ type: 'text' as const, text }));
    results = { order: { content, structuredContent: { id: 7, paid: true } } };
    model.script({ toolCalls: [{ name: 'order' }] });
    await agent.rpc.send('Go');
    expect(toolResultsOf(model.requests[1])).toEqual([shown]);
  });
});
