import { expect, it } from 'vitest';
import { pythonJson } from './python-json.js';

it('writes numbers and text as Python writes them back', () => {
  const numbers = [0, 0.0001, 0.00001, -1.5e-7, 1e-10, 1e21, 12.5];
  expect(pythonJson({ numbers, text: '1e-7 🌍 \ud83c' })).toBe(
    '{"numbers":[0,0.0001,1e-05,-1.5e-07,1e-10,1e+21,12.5],"text":"1e-7 🌍 \uFFFD"}',
  );
});
