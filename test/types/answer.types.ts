import type { TaskContext } from 'nest-a2a';
import type { A2aClient } from 'nest-a2a/client';
import { z } from 'zod';
import { typeOf } from './same.js';

const Decision = z.object({ approved: z.boolean(), limit: z.string().transform(Number).default(0) });

declare class BookingDto {
  seats: number;
  day: Date;
  isLarge(): boolean;
}

export function bySchema(task: TaskContext<{ total: number }, typeof Decision>, client: A2aClient) {
  // No default or transform is applied to an answer.
  typeOf(task.answer!.data).is<{ approved: boolean; limit?: string | undefined }>();
  typeOf(task.state.total).is<number | undefined>();
  task.inputRequired('Approve?', Decision);
  // @ts-expect-error: the answer would not have the type that is declared
  task.inputRequired('How many?', z.number());
  // @ts-expect-error: the answer could come without that data
  task.inputRequired('Approve?');
  return client.delegate(task, 'ask', 'Hello');
}

export function byDto(task: TaskContext<object, typeof BookingDto>) {
  typeOf(task.answer!.data).is<{ seats: number; day: string }>();
  task satisfies TaskContext;
  return task.inputRequired('When?', BookingDto);
}

export function byNothing(task: TaskContext) {
  typeOf(task.answer!.data).is<unknown>();
  return [task.inputRequired('Approve?', Decision), task.inputRequired('When?', BookingDto)];
}
