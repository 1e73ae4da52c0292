import { describe, expect, it } from 'vitest';
import { RequestTimeoutException, type CallHandler, type ExecutionContext } from '@nestjs/common';
import { from, mergeMap, race } from 'rxjs';
import { skill, startApp } from '../../support/app.js';
import { gate, message, outputOf } from '../../support/index.js';

describe.each(['express', 'fastify'] as const)("a host's time limit on requests, on %s", (adapter) => {
  it('may answer before a stream has opened', async () => {
    const [routing, refused, ran] = [gate(), gate(), gate()];
    let limited = true;
    const timeLimit = from(routing.opened).pipe(mergeMap(() => Promise.reject(new RequestTimeoutException())));
    const intercept = (_: ExecutionContext, next: CallHandler) =>
      limited ? race(next.handle(), timeLimit) : next.handle();
    const router = () => (routing.open(), refused.opened.then(() => 'echo'));
    const agent = await startApp({
      adapter,
      options: { agent: { name: 'Test', description: 'Routes slowly', router } },
      providers: [skill('echo', (text) => (ran.open(), text))],
      configure: (app) => app.useGlobalInterceptors({ intercept }),
    });
    try {
      expect((await agent.rpc.request('SendStreamingMessage', message('late'))).status).toBe(408);
      limited = false;
      refused.open();
      await ran.opened;
      expect(outputOf(await agent.rpc.send('next'))).toBe('next');
    } finally {
      await agent.close();
    }
  });
});
