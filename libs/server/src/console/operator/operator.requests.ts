import { A2aError, isStorableId, TaskState } from '@a2a/protocol';
import { z } from 'zod';
import type { HttpExchange } from '../../bindings/http/http-exchange.js';
import { isKey } from '../../storage/keys.js';

const name = z.string().max(512).refine(isStorableId, 'has a character that no id has');
const key = z.string().refine(isKey, 'must be a UUID');

export const taskSearch = z
  .object({ id: name, agent: name, skill: name, owner: name, state: z.enum(TaskState), pageToken: name })
  .partial();
export const deliverySearch = z
  .object({ id: name, state: z.enum(['pending', 'delivered', 'retrying', 'failed']), pageToken: key })
  .partial();
export const address = z.object({ key });
export const turnAddress = z.object({ key, turn: z.coerce.number().pipe(z.int32().positive()) });

/** A request's query and path parameters together. They are read here, where none of the app's pipes can change them. */
export function parametersOf<T>(exchange: HttpExchange, schema: z.ZodType<T>): T {
  const { params } = exchange.request as { params?: object };
  const { data, error } = schema.safeParse({ ...Object.fromEntries(exchange.query()), ...params });
  if (!error) return data;
  throw A2aError.invalidParams(
    ...error.issues.map(({ path, message }) => ({ field: path.join('.'), description: message })),
  );
}
