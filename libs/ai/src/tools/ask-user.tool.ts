import { SkillError } from 'nest-a2a';
import { textFields, type Tool, type ToolSource, type ToolCall } from './tool.js';

const ASK_USER: Tool = {
  name: 'ask_user',
  description: 'Asks the user a question and waits for the answer. Use it when you cannot go on without one.',
  jsonSchema: textFields({ question: 'The question, as the user should read it' }),
  // A call with a question ends the turn instead.
  run: () => Promise.reject(new SkillError('question is required')),
};

/** It has no name to put before its tool's, so in a clash the other tool is the one that is renamed. */
export const askUserSource: ToolSource = { name: '', tools: () => [ASK_USER] };

export function questionOf({ name, input }: ToolCall): string | undefined {
  return (name === ASK_USER.name && typeof input?.question === 'string' && input.question.trim()) || undefined;
}
