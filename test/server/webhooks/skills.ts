import type { Provider } from '@nestjs/common';
import { skill } from '../../support/app.js';

export const counted = (n: number): string => Array.from({ length: n }, (_, i) => `${i} `).join('');

export const SKILLS: Provider[] = [
  skill('echo', (text) => text, { default: true }),
  skill('ask', (_text, task) => (task.answer ? task.answer.text : task.inputRequired('And then?'))),
  // Asks first, so that a test has its webhook in place before any chunk.
  skill('count', async function* (_text, task) {
    if (!task.answer) return task.inputRequired('How many?');
    for (let i = 0; i < Number(task.answer.text); i++) yield `${i} `;
  }),
];
