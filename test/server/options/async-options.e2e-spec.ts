import { afterAll, describe, expect, it } from 'vitest';
import { Inject, Injectable, Module, type Type } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { setImmediate } from 'node:timers/promises';
import { A2aModule, type A2aFeatureOptionsFactory, type A2aOptionsFactory, type AgentCard } from 'nest-a2a';
import { llmSkillAsync, type LlmSkillOptionsFactory } from 'nest-a2a/ai';
import { A2aClientModule, getAgentToken, type A2aClient, type A2aClientOptionsFactory } from 'nest-a2a/client';
import { A2aGrpcModule, type A2aGrpcOptionsFactory } from 'nest-a2a/grpc';
import { A2aListenerModule, type A2aListenerOptionsFactory } from 'nest-a2a/listener';
import { databaseOptionOf } from '../../support/app.js';
import { createStorage } from '../../support/index.js';

const storage = await createStorage();
afterAll(() => storage.remove());

const WORD = Symbol('word');

@Module({ providers: [{ provide: WORD, useFactory: () => setImmediate('billing') }], exports: [WORD] })
class WordModule {}

@Injectable()
class Options
  implements
    A2aOptionsFactory,
    A2aFeatureOptionsFactory,
    A2aClientOptionsFactory,
    A2aListenerOptionsFactory,
    A2aGrpcOptionsFactory,
    LlmSkillOptionsFactory
{
  constructor(@Inject(WORD) private readonly word: string) {}

  async createA2aOptions() {
    const agent = { name: this.word, description: 'The default agent' };
    return { agent, auth: 'anonymous' as const, database: databaseOptionOf(storage) };
  }

  createA2aFeatureOptions() {
    return { agents: [{ id: this.word, name: 'Feature', description: 'A further agent' }] };
  }

  createA2aClientOptions() {
    return { agents: { [this.word]: 'http://127.0.0.1/a2a' } };
  }

  createA2aListenerOptions() {
    return { url: `http://127.0.0.1/hooks/${this.word}`, agents: { peer: { unsigned: true, token: 'token' } } };
  }

  createA2aGrpcOptions() {
    return { port: 0, publicAddress: `${this.word}.test:443` };
  }

  createLlmSkillOptions() {
    const model = { provider: 'ollama' as const, name: 'unused' };
    return { id: `${this.word}-chat`, description: 'Chats', agent: this.word, model };
  }
}

@Module({ imports: [WordModule], providers: [Options], exports: [Options] })
class OptionsModule {}

describe('options from a class', () => {
  it.each<[string, { imports: Type[]; useClass?: Type<Options>; useExisting?: Type<Options> }]>([
    ['useClass', { imports: [WordModule], useClass: Options }],
    ['useExisting', { imports: [OptionsModule], useExisting: Options }],
  ])('reach every module and an LLM skill through %s', async (_name, source) => {
    const moduleRef = await Test.createTestingModule({
      imports: [
        ...source.imports,
        A2aModule.forRootAsync(source),
        A2aModule.forFeatureAsync(source),
        A2aClientModule.forRootAsync({ ...source, names: ['billing'] }),
        A2aListenerModule.forRootAsync(source),
        A2aGrpcModule.forRootAsync(source),
      ],
      providers: [llmSkillAsync(source)],
    }).compile();
    const app = moduleRef.createNestApplication({ logger: false });
    try {
      await app.listen(0, '127.0.0.1');
      const url = await app.getUrl();
      const cardAt = async (path: string) => {
        const response = await fetch(`${url}${path}/.well-known/agent-card.json`, {
          headers: { 'A2A-Version': '1.0' },
        });
        return (await response.json()) as AgentCard;
      };

      const card = await cardAt('');
      expect(card.name).toBe('billing');
      expect(card.supportedInterfaces.map((each) => each.url)).toContain('billing.test:443');
      expect(await cardAt('/a2a/billing')).toMatchObject({ name: 'Feature', skills: [{ id: 'billing-chat' }] });
      expect(app.get<A2aClient>(getAgentToken('billing')).name).toBe('billing');
      expect(await (await fetch(`${url}/hooks/billing?validationToken=here`)).text()).toBe('here');
    } finally {
      await app.close();
    }
  });

  it('are checked as any others are', async () => {
    class Mistaken implements A2aOptionsFactory {
      createA2aOptions() {
        return { agent: { name: '', description: 'Has no name' }, auth: 'anonymous' as const };
      }
    }
    const compiling = Test.createTestingModule({ imports: [A2aModule.forRootAsync({ useClass: Mistaken })] }).compile();
    await expect(compiling).rejects.toThrow('agent.name: must not be empty');
  });

  it('must be named to llmSkillAsync in some way', () => {
    expect(() => llmSkillAsync({})).toThrow('needs useFactory, useClass or useExisting');
  });
});
