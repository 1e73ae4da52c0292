import { DEFAULT_URL, type AgentFlags } from '../flags.js';

/** A command for the user to paste. It reaches the same agent, and an id that the agent chose stays one word. */
export function nextCommand({ url }: Pick<AgentFlags, 'url'>, command: string, ...words: string[]): string {
  const isImplied = url === (process.env.A2A_URL ?? DEFAULT_URL);
  return ['nest-a2a', command, ...(isImplied ? [] : ['--url', url]), ...words].map(shellWord).join(' ');
}

function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
