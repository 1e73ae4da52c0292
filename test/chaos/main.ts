import { InvalidArgumentError, Option, program } from 'commander';
import { randomInt } from 'node:crypto';
import { MIB } from './evidence.js';
import { FAULT_NAMES, type FaultName } from './faults.js';
import { SABOTAGE, type SabotageName } from './sabotage.js';
import type { Backend } from './stage.js';
import { checkTakeoverTimes } from './takeover-times.js';
import { runTrial } from './trial.js';

const TASKS_PER_FAULT = 250;
const BURDENS = { sizes: [0.1, 0.3, 0.5, 1, 2, 8, 15].map((size) => size * MIB), slowPercent: 10 };
const SHOWN_PER_RULE = 5;

interface Arguments {
  backend: Backend[];
  tasks: number;
  seed: string;
  faults: FaultName[];
  minutes: number;
  patience: number;
  break?: SabotageName;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

const BACKENDS = ['postgres', 'redis'];
const given = program
  .name('npm run chaos --')
  .description('Runs tasks on four processes while breaking them and their servers, and checks every guarantee.')
  .addOption(new Option('--backend <names...>', 'where the queues are').choices(BACKENDS).default(BACKENDS))
  .option('--tasks <count>', `tasks for each backend, with a fault for every ${TASKS_PER_FAULT}`, count, 10_000)
  .option('--seed <text>', 'decides the tasks and the faults', `${randomInt(1_000_000)}`)
  .addOption(
    new Option('--faults <names...>', 'the faults to draw from').choices(FAULT_NAMES).default(FAULT_NAMES, 'all'),
  )
  .option('--minutes <count>', 'the time limit for each backend', count, 60)
  .option('--patience <seconds>', 'how long one task may take', count, 180)
  .addOption(new Option('--break <part>', 'runs a broken copy of the build').choices(Object.keys(SABOTAGE)))
  .parse()
  .opts<Arguments>();

const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());

for (const backend of given.backend) {
  const began = Date.now();
  const say = (text: string): void => console.log(`${Math.round((Date.now() - began) / 1000)} s`.padStart(7), text);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), given.minutes * 60_000);
  interrupted.signal.addEventListener('abort', () => stop.abort());

  console.log(`\nQueues on ${backend}, ${given.tasks} tasks, seed ${given.seed}`);
  const { violations, counts } = await runTrial({
    ...given,
    backend,
    rounds: Math.ceil(given.tasks / TASKS_PER_FAULT),
    burdens: BURDENS,
    patienceMs: given.patience * 1000,
    signal: stop.signal,
    sabotage: given.break,
    onFault: (name, tasksSent) => say(`${name} after ${tasksSent} tasks`),
  }).finally(() => clearTimeout(timer));

  say(
    Object.entries(counts)
      .map(([name, number]) => `${number} ${name}`)
      .join(', '),
  );
  if (!given.break && !stop.signal.aborted) violations.push(...(await checkTakeoverTimes(backend, say)));
  for (const rule of new Set(violations.map((violation) => violation.rule))) {
    const broken = violations.filter((violation) => violation.rule === rule);
    console.log(`FAILED ${broken.length} times: ${rule}`);
    for (const { detail } of broken.slice(0, SHOWN_PER_RULE)) console.log(`  ${detail}`);
  }
  if (violations.length > 0) process.exitCode = 1;
  else console.log('Every guarantee held.');
  if (interrupted.signal.aborted) break;
}
