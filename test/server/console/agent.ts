import type { Provider } from '@nestjs/common';
import { file, parts } from 'nest-a2a';
import { once } from 'node:events';
import { z } from 'zod';
import { skill } from '../../support/app.js';
import { gate } from '../../support/index.js';

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b></script><a href="javascript:0">link</a>';

const order = z.object({
  customer: z.string().describe('Who orders'),
  express: z.boolean().optional(),
  address: z.object({ city: z.string() }).optional(),
  lines: z.array(z.object({ size: z.enum(['S', 'L']), count: z.int().min(1) })).min(1),
  extras: z.record(z.string(), z.number()).optional(),
});

/** The `story` skill stops after its first chunk until a test opens this. */
export const story = { goesOn: gate() };

export const SKILLS: Provider[] = [
  skill('echo', (_text, task) => parts(...task.message.parts), { default: true, examples: ['Good morning'] }),
  skill('story', async function* (_text, task) {
    if (task.turn === 1) {
      yield 'Once upon ';
      await story.goesOn.opened;
      yield 'a time';
      return task.inputRequired('Who is the hero?');
    }
    if (task.turn === 2) {
      task.state.hero = task.answer!.text;
      return task.inputRequired('How old?', z.object({ age: z.int().multipleOf(10) }));
    }
    yield `${task.state.hero as string} was ${(task.answer!.data as { age: number }).age}`;
  }),
  skill('endless', async (_text, task) => {
    await task.progress('Still going');
    await once(task.signal, 'abort');
  }),
  skill('order', (input: object) => input, { input: order }),
  skill('markup', (_text, task) => task.inputRequired(MARKUP, z.object({ [MARKUP]: z.enum([MARKUP]) })), {
    description: MARKUP,
  }),
  skill('page', () => file(Buffer.from(MARKUP), { filename: 'page.html', mediaType: 'text/html' })),
  skill(
    'flaky',
    async (text, task) => {
      await task.step('reserve', () => ({ seat: 14 }));
      if (task.attempt === 1) throw new Error(`The printer jammed on ${text}`);
      return 'Ticket printed';
    },
    { durable: true, attempts: 2, backoffMs: 1 },
  ),
];
