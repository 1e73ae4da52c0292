import { Injectable, Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { A2aModule, AgentSkill, type A2aFeatureOptionsFactory, type A2aOptionsFactory } from 'nest-a2a';
import { A2aClientModule, RemoteAgents, type A2aClientOptionsFactory } from 'nest-a2a/client';
import { A2aListenerModule, NotificationReceiver, type A2aListenerOptionsFactory } from 'nest-a2a/listener';
import { outputText, TestAgent } from 'nest-a2a/testing';

@Injectable()
class Options
  implements A2aOptionsFactory, A2aFeatureOptionsFactory, A2aClientOptionsFactory, A2aListenerOptionsFactory
{
  createA2aOptions() {
    return { agent: { name: 'Main', description: 'The default agent' }, auth: 'anonymous' as const };
  }

  createA2aFeatureOptions() {
    return { agents: [{ id: 'billing', name: 'Billing', description: 'A further agent' }] };
  }

  createA2aClientOptions() {
    return { agents: { peer: 'http://127.0.0.1/a2a' } };
  }

  createA2aListenerOptions() {
    return { url: 'http://127.0.0.1/hooks', agents: { peer: { unsigned: true, token: 'token' } } };
  }
}

@Module({ providers: [Options], exports: [Options] })
class OptionsModule {}

@Injectable()
class BillingSkills {
  @AgentSkill({ id: 'echo', description: 'Repeats', agent: 'billing' })
  echo(text: string) {
    return text;
  }
}

it.each([
  ['useClass', { useClass: Options }],
  ['useExisting', { imports: [OptionsModule], useExisting: Options }],
])(
  'takes options through %s',
  async (_name, source) => {
    const moduleRef = await Test.createTestingModule({
      imports: [
        A2aModule.forRootAsync(source),
        A2aModule.forFeatureAsync(source),
        A2aClientModule.forRootAsync(source),
        A2aListenerModule.forRootAsync(source),
      ],
      providers: [BillingSkills],
    }).compile();
    const agent = await TestAgent.start(moduleRef, { agent: 'billing' });
    try {
      expect(outputText(await agent.send('hello'))).toBe('hello');
      expect(moduleRef.get(RemoteAgents).get('peer').name).toBe('peer');
      expect(moduleRef.get(NotificationReceiver).settings.path).toBe('/hooks');
    } finally {
      await agent.close();
    }
  },
  90_000,
);
