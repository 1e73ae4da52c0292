import { expect, it } from 'vitest';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { skill, startApp } from '../../support/app.js';

it.each([{}, { routerOptions: { ignoreTrailingSlash: true } }])(
  'the console is served with and without a trailing slash on Fastify with %j',
  async (options) => {
    const { url, close } = await startApp({
      adapter: new FastifyAdapter(options),
      options: { console: true },
      providers: [skill('echo', (text) => text)],
    });
    const answers = await Promise.all(['', '/'].map((end) => fetch(`${url}/a2a/console${end}`)));
    const pages = await Promise.all(answers.map((answer) => answer.text()));
    await close();
    expect(pages).toEqual([expect.stringContaining('<title>A2A console'), pages[0]]);
  },
);
