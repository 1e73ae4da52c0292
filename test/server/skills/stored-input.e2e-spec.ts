import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Injectable, UsePipes, ValidationPipe } from '@nestjs/common';
import { Exclude, Transform, Type } from 'class-transformer';
import { IsDate, IsDefined, IsString, ValidateBy, ValidateNested } from 'class-validator';
import { A2aService, AgentSkill, TaskContext, TaskState, type Schema } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { createStorage, message, type TestStorage } from '../../support/index.js';

/** Stands for a check such as "must be in the future". */
let isInTime = true;

class Line {
  @IsString() sku!: string;
  @IsString() @Exclude() coupon!: string;

  label() {
    return this.sku.toUpperCase();
  }
}

class GiftLine extends Line {
  @IsString() wrapping = randomUUID();
}

class Note {
  text = 'none';
}

class Order {
  @IsString() reference = randomUUID();
  @ValidateBy({ name: 'inTime', validator: { validate: () => isInTime } }) @IsDate() @Type(() => Date) payBy!: Date;

  @ValidateNested({ each: true })
  @Type(() => Line, { discriminator: { property: 'kind', subTypes: [{ name: 'gift', value: GiftLine }] } })
  lines!: Line[];

  @IsDefined() @Type(() => Note) note = new Note();

  unchecked = 'dropped by the whitelist';
}

class Link {
  @IsDefined() @Transform(({ value }) => new URL(value)) url!: URL;
}

const Payment = z.object({
  reference: z.string().default(randomUUID),
  cents: z.coerce.bigint().prefault('9007199254740993'),
  payBy: z.coerce.date().refine(() => isInTime),
});

const ORDER = {
  payBy: '2027-01-31T00:00:00Z',
  lines: [
    { sku: 'a', coupon: 'x' },
    { kind: 'gift', sku: 'b', coupon: 'y' },
  ],
};

const inputs: unknown[] = [];

function twoTurns(input: unknown, task: TaskContext) {
  inputs.push(input);
  return task.answer ? 'done' : task.inputRequired('Go on?');
}

@Injectable()
class PipedSkills {
  @AgentSkill<Order>({ id: 'piped', description: 'Checks with a pipe', input: z.looseObject({}) })
  @UsePipes(new ValidationPipe({ transform: true, whitelist: true }))
  piped(order: Order, task: TaskContext) {
    return twoTurns(order, task);
  }
}

const providersWith = (payment: Schema) => [
  PipedSkills,
  skill('dto', twoTurns, { input: Order }),
  skill('durable dto', twoTurns, { input: Order, durable: true }),
  skill('zod', twoTurns, { input: payment }),
  skill('link', twoTurns, { input: Link, durable: true }),
  skill('id', ({ id }: { id: unknown }) => `${String(id)}`, { input: z.object({ id: z.unknown() }) }),
  skill('text', (text) => text, { input: z.string() }),
  skill('count', (_text, task) =>
    task.answer ? 'done' : task.inputRequired('How many?', z.object({ n: z.number() })),
  ),
];

let storage: TestStorage;
let agent: TestApp;

beforeAll(async () => {
  storage = await createStorage();
  agent = await startApp({ storage, providers: providersWith(Payment) });
});
afterAll(async () => {
  await agent.close();
  await storage.remove();
});

async function inputsOfTwoTurns(skill: string, data: object, between?: () => Promise<void>) {
  inputs.length = 0;
  isInTime = true;
  const { id } = await agent.rpc.send([{ data }], { skill });
  isInTime = false;
  await between?.();
  expect((await agent.rpc.send('yes', { taskId: id })).status.state).toBe(TaskState.Completed);
  expect(inputs).toHaveLength(2);
  return inputs;
}

describe('the checked input', () => {
  it.each(['dto', 'durable dto'])(
    'is the same in each turn, with its classes and excluded fields: %s',
    async (skill) => {
      const [first, second] = (await inputsOfTwoTurns(skill, ORDER)) as Order[];
      expect(second).toStrictEqual(first);
      expect([second, ...second.lines].map(({ constructor }) => constructor)).toEqual([Order, Line, GiftLine]);
      expect(second.lines.map((line) => line.label() + line.coupon)).toEqual(['Ax', 'By']);
      expect([second.payBy, 'unchecked' in second]).toEqual([new Date(ORDER.payBy), false]);
    },
  );

  it('meets its pipes once', async () => {
    const [first, second] = (await inputsOfTwoTurns('piped', { ...ORDER, lines: [] })) as Order[];
    expect(second).toStrictEqual(first);
    expect(second).toBeInstanceOf(Order);
  });

  it('outlives a deploy that adds a required field', async () => {
    const [first, second] = await inputsOfTwoTurns('zod', { payBy: ORDER.payBy }, async () => {
      await agent.close();
      agent = await startApp({ storage, providers: providersWith(Payment.extend({ iban: z.string() })) });
    });
    expect(second).toStrictEqual(first);
  });

  it("is parsed again where it holds a transform's instance", async () => {
    const [, second] = (await inputsOfTwoTurns('link', { url: 'https://shop.example/a' })) as Link[];
    expect(second.url.pathname).toBe('/a');
  });

  it('has the excluded fields of an instance that the host sends', async () => {
    isInTime = true;
    const lines = [Object.assign(new Line(), { sku: 'a', coupon: 'x' })];
    await agent.app
      .get(A2aService)
      .as('ada')
      .send({ ...ORDER, lines }, { skillId: 'dto' });
    expect((inputs.at(-1) as Order).lines[0].coupon).toBe('x');
  });
});

describe('a number that would change', () => {
  async function replyTo(number: string, ...args: Parameters<typeof message>) {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: message(...args) });
    return (await (await agent.rpc.post(body.replace('"NUMBER"', number))).json()) as any;
  }

  it.each(['9007199254740993', '1e400'])('is refused with its path: %s', async (number) => {
    const asData = await replyTo(number, [{ data: { id: 'NUMBER' } }], { skill: 'id' });
    const asText = await replyTo(number, `{"id": ${number}}`, { skill: 'id' });
    const { id: taskId } = await agent.rpc.send('?', { skill: 'count' });
    const asAnswer = await replyTo(number, `{"n": ${number}}`, { taskId });
    expect([asData, asText, asAnswer].map(({ error }) => [error.code, error.message])).toEqual([
      [-32602, expect.stringMatching(/parts\[0]\.data\.id: .*Send it as a string/)],
      [-32602, expect.stringContaining('input.id: ')],
      [-32602, expect.stringContaining('answer.n: ')],
    ]);
  });

  it('is taken as text for a string, and in metadata', async () => {
    const { result } = await replyTo('9007199254740993', '9007199254740993', {
      skill: 'text',
      metadata: { at: 'NUMBER' },
    });
    expect(result.task.artifacts[0].parts).toEqual([{ text: '9007199254740993' }]);
  });
});
