import { isWaiting, type StatusChange } from '@a2a/protocol';
import { compileSchema, type Schema } from '../../skills/input/schema.js';
import type { TurnEnding } from '../../skills/task-context.js';
import type { Question, TaskHead } from '../../storage/tasks/task-record.js';
import { statusOf } from '../status.js';

/** What an answer to this ending must satisfy, if it is a question. */
export async function questionOf({
  state,
  options: { schema, from, deadline },
}: TurnEnding): Promise<Question | undefined> {
  if (!isWaiting(state)) return undefined;
  if (deadline && Number.isNaN(deadline.getTime())) throw new TypeError("A question's deadline is an invalid Date");
  return { schema: schema && (await storable(schema)), hostOnly: from === 'host' || undefined };
}

/** The answer may come to any process, which has only the stored form to check it by. */
async function storable(schema: Schema): Promise<object> {
  const { jsonSchema, hasCustomChecks } = await compileSchema(schema);
  const stored = "An answer's schema is stored as JSON Schema";
  if (!jsonSchema) throw new TypeError(`${stored}, and this one's library cannot produce that`);
  if (hasCustomChecks) {
    throw new TypeError(`${stored}, which cannot hold a refinement or a custom validator. Check that in the skill`);
  }
  return jsonSchema;
}

export function finalStatusOf(task: TaskHead, ending: TurnEnding, question?: Question): StatusChange['status'] {
  const status = statusOf(task, ending.state, ending.parts);
  if (status.message && question) {
    status.message.metadata = { turn: task.turn, ...(question.schema && { answerSchema: question.schema }) };
  }
  if (status.message && ending.options.asMessage) status.message.taskId = undefined;
  return status;
}
