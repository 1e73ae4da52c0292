import { isWaiting, type StatusChange } from '@a2a/protocol';
import { compileSchema } from '../skills/schema.js';
import type { TurnEnding } from '../skills/task-context.js';
import type { Question, TaskHead } from '../store/task-record.js';
import { statusOf } from './status.js';

/** What an answer to this ending must satisfy, if it is a question. */
export async function questionOf({ state, options: { schema, from } }: TurnEnding): Promise<Question | undefined> {
  if (!isWaiting(state)) return undefined;
  const jsonSchema = schema && (await compileSchema(schema)).jsonSchema;
  if (schema && !jsonSchema) {
    throw new TypeError("An answer's schema is stored as JSON Schema, and this one's library cannot produce that");
  }
  return { schema: jsonSchema, hostOnly: from === 'host' || undefined };
}

export function finalStatusOf(task: TaskHead, ending: TurnEnding, question?: Question): StatusChange['status'] {
  const status = statusOf(task, ending.state, ending.parts);
  if (status.message && question?.schema) status.message.metadata = { answerSchema: question.schema };
  if (status.message && ending.options.asMessage) status.message.taskId = undefined;
  return status;
}
