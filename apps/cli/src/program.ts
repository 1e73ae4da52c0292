import { Command, Option } from 'commander';
import { createRequire } from 'node:module';
import {
  DEFAULT_HOST,
  historyFlag,
  LOG_LEVELS,
  port,
  repeated,
  urlFlag,
  wholeNumber,
  withAgentFlags,
  withOutputFlags,
} from './flags.js';

type Action = (...parameters: never[]) => void | Promise<void>;

/** Each command is loaded when it runs, so that none pays for what another needs. */
function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...parameters: unknown[]) => Promise<void> {
  return async (...parameters) => (await load())[name](...(parameters as never[]));
}

const { version } = createRequire(import.meta.url)('nest-a2a/package.json') as { version: string };
const STATES = [
  'submitted',
  'working',
  'input-required',
  'auth-required',
  'completed',
  'failed',
  'canceled',
  'rejected',
];

export const program = new Command('nest-a2a')
  .description('Serves A2A agents from a config file, and talks to any A2A agent')
  .version(version)
  .exitOverride();

const callCommand = (usage: string, description: string, parent = program): Command =>
  withAgentFlags(parent.command(usage).description(description));
const configFlag = (): Option => new Option('-c, --config <file>', 'a YAML or JSON file').env('A2A_CONFIG');
const tasks = (): Promise<typeof import('./commands/task.commands.js')> => import('./commands/task.commands.js');
const pushes = (): Promise<typeof import('./commands/push.commands.js')> => import('./commands/push.commands.js');

program
  .command('serve')
  .description('run the agents of a config file, or an echo agent')
  .addOption(configFlag())
  .addOption(new Option('--host <address>', 'the address to bind').env('HOST'))
  .addOption(new Option('-p, --port <port>', 'the port to listen on').env('PORT').argParser(port))
  .addOption(new Option('--role <role>', 'what this process does').choices(['all', 'api', 'worker']))
  .addOption(new Option('--log-level <level>', 'the least that is logged').choices(LOG_LEVELS).default('info'))
  .action(lazy(() => import('./commands/serve.command.js'), 'serve'));

callCommand('card', "show an agent's card")
  .option('--extended', 'the card for authenticated callers')
  .action(lazy(() => import('./commands/card.command.js'), 'card'));

withOutputFlags(callCommand('send', 'send a message and stream the answer'))
  .argument('[text...]', 'the text, or - for standard input')
  .option('-f, --file <path>', 'attach a file, by path or URL (repeatable)', repeated)
  .option('-d, --data <json>', 'attach data: JSON, @file or @- (repeatable)', repeated)
  .option('--metadata <json>', "the message's metadata")
  .option('-s, --skill <id>', 'the skill to use')
  .option('-t, --task <id>', 'answer this waiting task')
  .option('--context <id>', 'continue this conversation')
  .addOption(historyFlag())
  .option('--no-wait', "print the task's id as soon as it exists")
  .option('--webhook <url>', 'have notifications sent there')
  .addOption(webhookTokenFlag())
  .action(lazy(() => import('./commands/send.command.js'), 'send'));

withOutputFlags(callCommand('chat', 'hold a conversation; Ctrl-C cancels the running task'))
  .option('-s, --skill <id>', 'the skill to use')
  .option('-t, --task <id>', 'begin by answering this waiting task')
  .option('--context <id>', 'continue this conversation')
  .action(lazy(() => import('./commands/chat.command.js'), 'chat'));

withOutputFlags(callCommand('get <task>', 'show a task')).addOption(historyFlag()).action(lazy(tasks, 'get'));

callCommand('list', 'list your tasks, newest first')
  .option('--context <id>', 'only those of this conversation')
  .addOption(new Option('--state <state>', 'only those in this state').choices(STATES))
  .option('-n, --limit <n>', 'at most this many', wholeNumber(1), 50)
  .addOption(historyFlag())
  .action(lazy(tasks, 'list'));

callCommand('cancel <task>', 'cancel a task').action(lazy(tasks, 'cancel'));

withOutputFlags(callCommand('subscribe <task>', 'follow a task until it ends or asks')).action(
  lazy(tasks, 'subscribe'),
);

const push = program.command('push').description("manage a task's webhooks");
callCommand('set <task> <webhook>', 'add a webhook, or replace the one with --id', push)
  .option('--id <id>', "the webhook's id")
  .addOption(webhookTokenFlag())
  .action(lazy(pushes, 'set'));
callCommand('get <task> <id>', 'show a webhook', push).action(lazy(pushes, 'get'));
callCommand('list <task>', 'list the webhooks', push).action(lazy(pushes, 'list'));
callCommand('delete <task> <id>', 'remove a webhook', push).action(lazy(pushes, 'remove'));

program
  .command('listen')
  .description("print an agent's verified notifications")
  .addOption(urlFlag('the agent to trust'))
  .option('--jwks-url <url>', "where the agent's keys are, if not at its origin")
  .addOption(webhookTokenFlag())
  .option('--unsigned', 'trust an agent that does not sign, by the token alone')
  .option('--host <address>', 'the address to bind', DEFAULT_HOST)
  .option('-p, --port <port>', 'the port to listen on', port, 8001)
  .option('--public-url <url>', "this listener's URL as the agent reaches it")
  .option('--json', 'print JSON')
  .action(lazy(() => import('./commands/listen.command.js'), 'listen'));

program
  .command('migrate')
  .description('bring the database up to date')
  .option('--database <url>', 'a postgres:// URL (default: DATABASE_URL, or that of --config)')
  .option('--schema <name>', "the service's schema (default: A2A_DATABASE_SCHEMA, that of --config, or a2a)")
  .addOption(configFlag())
  .action(lazy(() => import('./commands/migrate.command.js'), 'migrateDatabase'));

program
  .command('schema')
  .description("print the config file's JSON Schema, for editors")
  .action(lazy(() => import('./commands/schema.command.js'), 'schema'));

function webhookTokenFlag(): Option {
  return new Option('--webhook-token <token>', 'the token that notifications carry').env('A2A_WEBHOOK_TOKEN');
}
