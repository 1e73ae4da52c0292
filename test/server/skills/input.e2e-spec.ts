import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Type } from 'class-transformer';
import { IsDate, IsInt, IsObject, IsOptional, IsString, Min, ValidateNested } from 'class-validator';
import { dataOf, parts, type ListTasksResponse, type Part } from 'nest-a2a';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message, outputOf } from '../../support/index.js';

class LineDto {
  @IsInt()
  @Min(1)
  quantity!: number;
}

class OrderDto {
  @IsString()
  customer!: string;

  @IsOptional()
  @ValidateNested({ each: true })
  @Type(() => LineDto)
  lines?: LineDto[];

  @IsOptional()
  @IsDate()
  @Type(() => Date)
  due?: Date;

  @IsOptional()
  @IsObject()
  notes?: object;
}

const handmade = {
  '~standard': {
    version: 1 as const,
    vendor: 'test',
    validate: async (value: unknown) => (value === 42 ? { value } : { issues: [{ message: 'must be the answer' }] }),
  },
};

describe("a skill's input", () => {
  let agent: TestApp;
  const inputOf = async (id: string, content: string | Part[]) =>
    dataOf((await agent.rpc.send(content, { skill: id })).artifacts![0]);
  const refusalOf = (id: string, content: string | Part[]) =>
    agent.rpc.refusal('SendMessage', message(content, { skill: id, contextId: 'refused' }));

  beforeAll(async () => {
    const reflect = (input: unknown) => ({ input });
    agent = await startApp({
      options: { singleUser: true },
      providers: [
        skill('text', reflect),
        skill('parts', (_text, task) => parts(...task.message.parts)),
        skill('order', reflect, { input: OrderDto }),
        skill('classes', (order: OrderDto) => `${order.lines?.[0] instanceof LineDto} ${order.due?.getUTCFullYear()}`, {
          input: OrderDto,
        }),
        skill('zod', reflect, { input: z.object({ city: z.string().trim(), days: z.int().default(3) }) }),
        skill('code', reflect, { input: z.string().regex(/^\d+$/) }),
        skill('handmade', reflect, { input: handmade }),
        skill('picture', () => 'seen', { inputModes: ['image/*', 'text'] }),
      ],
    });
  });
  afterAll(() => agent.close());

  it("is the message's text parts, one per line", async () => {
    expect(await inputOf('text', [{ text: 'a' }, { data: 1 }, { text: 'b' }])).toEqual({ input: 'a\nb' });
    expect(await inputOf('text', [{ data: 1 }])).toEqual({ input: '' });
  });

  it('keeps every kind of part exactly, in the reply and in the store', async () => {
    const sent = [
      { text: 'nul \0, half a pair \ud83d, "quotes", \\u0000, {a,b}, \u2028 and 😀', metadata: { snake_case: 1 } },
      { raw: Buffer.from([0, 255, 254]).toString('base64'), filename: '../a b.bin', mediaType: 'application/x-a' },
      { url: 'https://example.com/a.pdf?x=1#y', mediaType: 'application/pdf' },
      { data: JSON.parse('{"z":1,"a":[null,1e-7],"__proto__":{"b":2},"\\u0000":"NULL"}') },
      { data: null },
      { data: false },
      { text: '' },
    ];
    const task = await agent.rpc.send(sent, { skill: 'parts' });
    const stored = await agent.rpc.get(task.id);
    expect(stored).toEqual(task);
    expect(JSON.stringify(stored.artifacts![0].parts)).toBe(JSON.stringify(sent));
    expect(JSON.stringify(stored.history![0].parts)).toBe(JSON.stringify(sent));
  });

  it.each<[string, string | Part[]]>([
    ['a data part', [{ text: 'Please order this' }, { data: { customer: 'c' } }]],
    ['JSON text', ' {"customer": "c"}\n'],
    ['JSON text with a byte-order mark', '\uFEFF{"customer": "c"}'],
    ['JSON in a code fence', '```json\n{"customer": "c"}\n```'],
    ['data with fields that the DTO does not have', [{ data: { customer: 'c', isAdmin: true } }]],
    [
      'a JSON file',
      [{ raw: Buffer.from('\uFEFF{"customer": "c"}').toString('base64'), mediaType: 'application/json' }],
    ],
  ])('fills a DTO from %s', async (_name, content) => {
    expect(await inputOf('order', content)).toEqual({ input: { customer: 'c' } });
  });

  it('gives a DTO its nested classes and its transformed values', async () => {
    const data = { customer: 'c', lines: [{ quantity: 1 }], due: '2031-05-05' };
    expect(outputOf(await agent.rpc.send([{ data }], { skill: 'classes' }))).toBe('true 2031');
  });

  it('survives keys that objects have a meaning for', async () => {
    const text = '{"customer": "c", "__proto__": {"a": 1}, "notes": {"constructor": "x", "b": {"constructor": {}}}}';
    expect(await inputOf('order', text)).toMatchObject({ input: { customer: 'c', notes: {} } });
    expect({}).not.toHaveProperty('a');
  });

  it("takes a Standard Schema's output, from any library", async () => {
    expect(await inputOf('zod', '{"city": " Oslo "}')).toEqual({ input: { city: 'Oslo', days: 3 } });
    expect(await inputOf('handmade', '42')).toEqual({ input: 42 });
    expect(await inputOf('code', '123')).toEqual({ input: '123' });
  });

  it.each<[string, string | Part[], string[]]>([
    ['order', [{ data: { customer: 1, lines: [{ quantity: 0 }] } }], ['input.customer', 'input.lines.0.quantity']],
    ['order', 'three boxes, please', ['input']],
    ['order', [{ data: [{ customer: 'c' }] }], ['input']],
    ['order', `{"customer": "c", "notes": {"a": ${'['.repeat(20_000)}${']'.repeat(20_000)}}}`, ['input']],
    ['zod', '{"days": "2"}', ['input.city', 'input.days']],
    ['handmade', '41', ['input']],
  ])('is refused by %s, naming each field at fault (%#)', async (id, content, fields) => {
    const { code, data } = await refusalOf(id, content);
    expect(code).toBe(-32602);
    expect(data).toContainEqual({
      '@type': 'type.googleapis.com/google.rpc.BadRequest',
      fieldViolations: fields.map((field) => ({ field, description: expect.any(String) })),
    });
  });

  it('is refused with the syntax error when it is almost JSON', async () => {
    expect((await refusalOf('order', '{"customer": "c",}')).message).toMatch(
      /input: cannot be read as JSON: .*position 17/,
    );
  });

  it('is refused in a media type that the skill does not take', async () => {
    const takes = [{ text: 'look' }, { raw: 'AA==', mediaType: 'IMAGE/png; q=1' }, { url: 'https://example.com/a' }];
    expect(outputOf(await agent.rpc.send(takes, { skill: 'picture' }))).toBe('seen');
    for (const part of [{ raw: 'AA==', mediaType: 'audio/ogg' }, { data: {} }]) {
      expect(await refusalOf('picture', [part])).toMatchObject({
        code: -32005,
        message: expect.stringContaining('image/*'),
      });
    }
  });

  it('leaves no task behind when it is refused', async () => {
    await Promise.all([refusalOf('order', '{}'), refusalOf('picture', [{ data: 1 }]), refusalOf('nothing', 'a')]);
    const { tasks } = await agent.rpc.call<ListTasksResponse>('ListTasks', { contextId: 'refused' });
    expect(tasks).toEqual([]);
  });
});
