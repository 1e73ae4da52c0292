import type { CallToolResult, ContentBlock, ReadResourceResult } from '@modelcontextprotocol/sdk/types.js';
import { parts, type TaskContext } from 'nest-a2a';

/** A tool's result as text for the model. Its images and other files go to the caller, as artifacts. */
export async function resultText({ content, structuredContent }: CallToolResult, task: TaskContext): Promise<string> {
  if (content.length === 0) return JSON.stringify(structuredContent ?? 'Done');
  return (await Promise.all(content.map(async (block) => blockText(block, task)))).join('\n');
}

export async function resourceText(
  resource: ReadResourceResult['contents'][number],
  task: TaskContext,
): Promise<string> {
  if ('text' in resource) return resource.text;
  if (resource.mimeType?.startsWith('text/')) return Buffer.from(resource.blob, 'base64').toString();
  return handOver(task, resource.blob, resource.mimeType);
}

function blockText(block: ContentBlock, task: TaskContext): string | Promise<string> {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource') return resourceText(block.resource, task);
  if (block.type === 'resource_link') return `[Resource ${block.name} at ${block.uri}]`;
  return handOver(task, block.data, block.mimeType);
}

async function handOver(task: TaskContext, raw: string, mediaType = 'application/octet-stream'): Promise<string> {
  await task.emit(parts({ raw, mediaType }));
  return `[A file of type ${mediaType}, which the user has been given]`;
}
