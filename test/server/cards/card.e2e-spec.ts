import { AgentCard as OfficialCard } from '@a2a-js/sdk';
import { Validator } from '@cfworker/json-schema';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Type } from 'class-transformer';
import { IsArray, IsIn, IsInt, IsOptional, Min, ValidateNested } from 'class-validator';
import type { AgentCard } from 'nest-a2a';
import { z } from 'zod';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { message } from '../../support/index.js';

class LineDto {
  @IsInt()
  @Min(1)
  quantity!: number;
}

class OrderDto {
  @IsArray()
  @ValidateNested({ each: true })
  @Type(() => LineDto)
  lines!: LineDto[];

  @IsOptional()
  @IsIn(['post', 'courier'])
  by?: string;
}

const described = {
  name: 'Billing',
  description: 'Answers invoice questions',
  version: '2.1.0',
  provider: { organization: 'Example', url: 'https://example.com' },
  documentationUrl: 'https://example.com/docs',
  iconUrl: 'https://example.com/icon.png',
};
const scan = {
  name: 'Scan',
  tags: ['ocr'],
  examples: ['Read this'],
  inputModes: ['image/*'],
  outputModes: ['text/csv'],
};

const fetchCard = (base: string, headers = {}, name = 'agent-card.json') =>
  fetch(`${base}/.well-known/${name}`, { headers });
const cardAt = async (...args: Parameters<typeof fetchCard>) => (await (await fetchCard(...args)).json()) as AgentCard;
const V1 = { 'a2a-version': '1.0' };

describe('the agent card', () => {
  let agent: TestApp;
  beforeAll(async () => {
    agent = await startApp({
      options: { agent: described, auth: { bearer: { a: 'token' } } },
      providers: [
        skill('scan', () => {}, scan),
        skill('order', () => {}, { input: OrderDto }),
        skill('weather', () => {}, { input: z.object({ city: z.string(), on: z.coerce.date().optional() }) }),
      ],
    });
  });
  afterAll(() => agent.close());

  it('comes from the options and the decorators, and needs no credentials', async () => {
    const card = await cardAt(agent.url, V1);
    expect(card).toMatchObject({ ...described, capabilities: { streaming: true } });
    expect(card.supportedInterfaces[0]).toEqual({
      url: agent.rpc.url,
      protocolBinding: 'JSONRPC',
      protocolVersion: '1.0',
    });
    expect(card.skills.slice(0, 2)).toEqual([
      { id: 'scan', description: 'scan', ...scan },
      { id: 'order', name: 'order', description: 'order', tags: ['order'] },
    ]);
  });

  it("publishes schemas that agree with the skills' own checks", async () => {
    const { extensions } = (await cardAt(agent.url)).capabilities;
    const schemas = extensions?.find(({ uri }) => uri === 'urn:nest-a2a:input-schemas:v1')?.params as any;
    const samples: [string, object][] = [
      ['order', { lines: [{ quantity: 1 }], by: 'post' }],
      ['order', { lines: [{ quantity: 0 }] }],
      ['order', { lines: { quantity: 1 } }],
      ['order', { lines: [], by: 'air' }],
      ['order', {}],
      ['weather', { city: 'Oslo', on: '2031-01-01' }],
      ['weather', {}],
    ];
    for (const [id, data] of samples) {
      const { error } = await agent.rpc.as('token').reply('SendMessage', message([{ data }], { skill: id }));
      expect([data, new Validator(schemas[id], '2020-12').validate(data).valid]).toEqual([data, !error]);
    }
  });

  it('is the same under both names, at the origin and below the endpoint', async () => {
    const card = await cardAt(agent.url);
    expect(await cardAt(agent.url, {}, 'agent.json')).toEqual(card);
    expect(await cardAt(agent.rpc.url)).toEqual(card);
    expect(await cardAt(agent.rpc.url, {}, 'agent.json')).toEqual(card);
  });

  it('is pure 1.0 when asked for so, and otherwise has what 0.3 readers need', async () => {
    const pure = await cardAt(agent.url, V1);
    expect(Object.keys(OfficialCard.toJSON(OfficialCard.fromJSON(pure)) as object).sort()).toEqual(
      Object.keys(pure).sort(),
    );
    expect(await cardAt(agent.url)).toMatchObject({
      supportedInterfaces: pure.supportedInterfaces,
      protocolVersion: '0.3.0',
      url: agent.rpc.url,
      preferredTransport: 'JSONRPC',
      securitySchemes: { default: { type: 'http', scheme: 'Bearer' } },
      security: [{ default: [] }],
    });
  });

  it('can be cached, by version', async () => {
    const { headers } = await fetchCard(agent.url);
    const conditional = { 'if-none-match': `W/${headers.get('etag')}` };
    expect([headers.get('cache-control'), headers.get('vary')]).toEqual([
      expect.stringContaining('max-age'),
      expect.stringContaining('A2A-Version'),
    ]);
    expect((await fetchCard(agent.url, conditional)).status).toBe(304);
    expect((await fetchCard(agent.url, { ...conditional, ...V1 })).status).toBe(200);
  });
});

it('gives the public URL, the versions and the media types that the options set', async () => {
  const agent = await startApp({
    options: {
      agent: { ...described, inputModes: ['text/plain'] },
      path: '/agents/billing/',
      publicUrl: 'https://example.com/billing/',
      versions: ['1.0'],
    },
    providers: [skill('echo', (text) => text)],
  });
  try {
    const card = await cardAt(agent.url);
    expect(new Set(card.supportedInterfaces.map(({ protocolVersion }) => protocolVersion))).toEqual(new Set(['1.0']));
    expect([card.supportedInterfaces[0].url, card.defaultInputModes]).toEqual([
      'https://example.com/billing',
      ['text/plain'],
    ]);
    expect([card.securitySchemes, 'url' in card]).toEqual([undefined, false]);
    expect((await agent.rpc.with({ 'a2a-version': undefined }).refusal('message/send')).code).toBe(-32009);
    expect((await agent.rpc.refusal('SendMessage', message([{ data: {} }]))).code).toBe(-32005);
  } finally {
    await agent.close();
  }
});
