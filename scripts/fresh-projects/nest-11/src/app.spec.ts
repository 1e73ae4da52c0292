import { Inject, Injectable, Scope, UseGuards, UseInterceptors, type ExecutionContext } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { A2aModule, AgentSkill, type SkillRequest } from 'nest-a2a';
import { A2aListenerModule } from 'nest-a2a/listener';
import { outputText, TestAgent } from 'nest-a2a/testing';
import { map } from 'rxjs';
import { AppModule } from './app.module';
import { callAgent } from './call-agent';

jest.setTimeout(90_000);

@Injectable()
class TesterGuard {
  canActivate(context: ExecutionContext) {
    return context.switchToHttp().getRequest().user.id === 'tester';
  }
}

@Injectable({ scope: Scope.REQUEST })
class ScopedSkills {
  constructor(@Inject(REQUEST) private readonly request: SkillRequest) {}

  @AgentSkill({ id: 'whoami', description: 'Names the caller', durable: true })
  @UseGuards(TesterGuard)
  @UseInterceptors({ intercept: (_, next) => next.handle().pipe(map((id) => `${id}!`)) })
  whoami() {
    return this.request.a2a.caller.id;
  }
}

it('serves the first example beside a listener', async () => {
  const listener = A2aListenerModule.forRoot({
    url: 'http://127.0.0.1/notify',
    agents: { billing: { unsigned: true, token: 'token' } },
  });
  const moduleRef = await Test.createTestingModule({ imports: [AppModule, listener] }).compile();
  await callAgent(moduleRef.createNestApplication());
});

it('names the package that lending a queue needs', async () => {
  const imports = [AppModule, A2aModule.registerQueue({ skill: 'audit' })];
  await expect(Test.createTestingModule({ imports }).compile()).rejects.toThrow('needs @nestjs/bullmq');
});

it('tests skills without a port', async () => {
  const moduleRef = await Test.createTestingModule({ imports: [AppModule], providers: [ScopedSkills] }).compile();
  const agent = await TestAgent.start(moduleRef);
  try {
    agent.crashAfterStep('Q1-1');
    const audit = await agent.send({ quarter: 'Q1' }, { skillId: 'audit' });
    expect(outputText(audit)).toBe('Q1-1 is sound. Q1-2 is sound. ');
    expect(outputText(await agent.send('hi', { skillId: 'whoami' }))).toBe('tester!');
    await expect(agent.as('stranger').send('hi', { skillId: 'whoami' })).rejects.toThrow('Forbidden');
  } finally {
    await agent.close();
  }
});
