import type { Provider } from '@nestjs/common';
import { textOf, type StreamResponse, type Task } from 'nest-a2a';
import { llmSkill, type LlmSkillOptions } from 'nest-a2a/ai';
import type { ChatRequest, ScriptedModel } from '../support/index.js';

export function scriptedSkill(model: ScriptedModel, id: string, options: Partial<LlmSkillOptions> = {}): Provider {
  return llmSkill({ id, description: `Does ${id}`, model: model.options, retries: 0, ...options });
}

export const statusText = ({ status }: Task): string => textOf(status.message ?? { parts: [] });

export const progressOf = (events: StreamResponse[]): string[] =>
  events.flatMap(({ statusUpdate }) => (statusUpdate?.status.message ? textOf(statusUpdate.status.message) : []));

/** A request's messages as `role: content`. */
export const linesOf = ({ messages }: ChatRequest): string[] =>
  messages.map(({ role, content }) => `${role}: ${typeof content === 'string' ? content : JSON.stringify(content)}`);

export const toolNamesOf = ({ tools = [] }: ChatRequest): string[] => tools.map((tool) => tool.function.name);

export const toolResultsOf = ({ messages }: ChatRequest): unknown[] =>
  messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
