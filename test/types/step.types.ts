import { parts, type Content, type Parts, type Stored, type Task, type TaskContext } from 'nest-a2a';
import { typeOf } from './same.js';

declare class Money {
  toJSON(): string;
  plus(other: Money): Money;
}

declare class Invoice {
  number: string;
  total: Money;
  issued: Date;
  note?: string;
  parent?: Invoice;
  lines: { price: Money }[];
  pay(): void;
}

type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
type Id = string & { brand: 'id' };
declare const task: TaskContext;
declare function stored<T>(): () => Promise<T>;

export async function instances() {
  const invoice = await task.step('load', stored<Invoice>());
  typeOf(invoice.number).is<string>();
  typeOf(invoice.note).is<string | undefined>();
  typeOf(invoice.issued).is<Date>();
  typeOf(invoice.total).is<string>();
  typeOf(invoice.lines[0].price).is<string>();
  // @ts-expect-error: the method is lost
  invoice.pay();
  // @ts-expect-error: at any depth
  invoice.parent?.parent?.pay();
  // @ts-expect-error: so it is no Invoice
  invoice satisfies Invoice;
  // @ts-expect-error: a Map cannot be stored
  (await task.step('map', () => new Map<string, number>())).get('key');
  typeOf(await task.step('url', () => new URL('https://example.com'))).is<string>();
}

export async function keptValues() {
  typeOf(await task.step('number', () => Math.random())).is<number>();
  typeOf(await task.step('nothing', async () => {})).is<void>();
  typeOf(await task.step('bytes', stored<Buffer>())).is<Buffer>();
  typeOf(await task.step('buffer', stored<ArrayBuffer>())).is<ArrayBuffer>();
  typeOf(await task.step('id', stored<Id | null>())).is<Id | null>();
  typeOf(await task.step('tuple', stored<[Date, Money]>())).is<[Date, string]>();
  typeOf(await task.step('thenable', (): PromiseLike<number> => Promise.resolve(1))).is<number>();
  typeOf(await task.step('unknown', stored<unknown>())).is<unknown>();
  typeOf(await task.step('any', stored<any>())).is<any>();
  typeOf(await task.step('field', stored<{ body: any }>())).is<{ body: any }>();
  (await task.step('parts', () => parts('text'))) satisfies Parts;
  (await task.step('json', stored<Json>())) satisfies Json;
  (await task.step('task', stored<Task>())) satisfies Task;
  (await task.step('object', stored<object>())) satisfies object;
  (await task.step('content', stored<Content>())) satisfies Content;
  const literal: { kind: 'paid' } = await task.step('literal', () => ({ kind: 'paid' }));
  return literal;
}

export function once<T>(name: string, work: () => Promise<T>): Promise<Stored<T>> {
  return task.step(name, work);
}

export async function idOf<T extends { id: string }>(load: () => Promise<T>): Promise<string> {
  return (await task.step('load', load)).id;
}
