import { InvalidArgumentError, Option, type Command } from 'commander';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 8000;
export const DEFAULT_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;
export const LOG_LEVELS = ['fatal', 'error', 'warn', 'info', 'debug', 'verbose'] as const;

/** How to reach an agent, and how to print what it says. */
export interface AgentFlags {
  url: string;
  token?: string;
  apiKey?: string;
  header?: string[];
  protocol?: '1.0' | '0.3';
  timeout?: number;
  json?: boolean;
}

export interface OutputFlags {
  json?: boolean;
  quiet?: boolean;
  history?: number;
  save?: string;
}

export function withAgentFlags(command: Command): Command {
  return command
    .addOption(urlFlag("the agent's URL"))
    .addOption(new Option('--token <token>', 'a bearer token').env('A2A_TOKEN'))
    .addOption(new Option('--api-key <key>', 'an API key').env('A2A_API_KEY'))
    .option('-H, --header <name:value>', 'a header for every request (repeatable)', repeated)
    .addOption(new Option('--protocol <version>', 'speak only this version').choices(['1.0', '0.3']))
    .option('--timeout <seconds>', 'give up after this long', wholeNumber(1, 2_000_000))
    .option('--json', 'print JSON');
}

export function withOutputFlags(command: Command): Command {
  return command.option('-o, --save <folder>', 'save returned files there').option('-q, --quiet', 'leave out progress');
}

export function urlFlag(description: string): Option {
  return new Option('-u, --url <url>', description).env('A2A_URL').default(DEFAULT_URL);
}

export function historyFlag(): Option {
  return new Option('--history <n>', "include the task's last n messages").argParser(wholeNumber(0));
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(min: number, max = 2 ** 31 - 1): (value: string) => number {
  return (value) => {
    const number = /^\d+$/.test(value.trim()) ? Number(value) : NaN;
    if (number >= min && number <= max) return number;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const port = wholeNumber(0, 65_535);

export interface ServeFlags {
  config?: string;
  host?: string;
  port?: number;
  role?: 'all' | 'api' | 'worker';
  logLevel: (typeof LOG_LEVELS)[number];
}
