import type { CallToolResult, ContentBlock, ReadResourceResult } from '@modelcontextprotocol/sdk/types.js';
import { parts, type TaskContext } from 'nest-a2a';
import { isDeepStrictEqual } from 'node:util';

/** A tool's result as text for the model. Its images and other files go to the caller, as artifacts. */
export async function resultText({ content, structuredContent }: CallToolResult, task: TaskContext): Promise<string> {
  const texts = await Promise.all(content.map(async (block) => blockText(block, task)));
  // The protocol asks servers to repeat the structured result as text, and many send a summary instead.
  if (structuredContent && !texts.some((text) => isJsonOf(text, structuredContent)))
    texts.push(JSON.stringify(structuredContent));
  return texts.length > 0 ? texts.join('\n') : 'Done';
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

function isJsonOf(text: string, value: object): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(text), JSON.parse(JSON.stringify(value)));
  } catch {
    return false;
  }
}

async function handOver(task: TaskContext, raw: string, mediaType = 'application/octet-stream'): Promise<string> {
  await task.emit(parts({ raw, mediaType }));
  return `[A file of type ${mediaType}, which the user has been given]`;
}
