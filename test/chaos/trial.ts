import type { ListTasksResponse, StreamResponse, Task } from '@a2a/protocol';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { gate, removeFolder, scratchFolder, until } from '../support/index.js';
import { check, type Violation } from './checker.js';
import {
  addressOf,
  CALLERS,
  hasEnded,
  MIB,
  type Dealings,
  type Evidence,
  type Hardships,
  type Plan,
} from './evidence.js';
import { FAULTS, scheduleFaults, type FaultName } from './faults.js';
import { Line } from './line.js';
import { burdened, planTasks, type Burdens } from './plans.js';
import { Random } from './random.js';
import { copyBroken, type SabotageName } from './sabotage.js';
import { Session } from './session.js';
import { Stage, type Backend } from './stage.js';

const AGENT = 'dist/test/chaos/agent/main.js';

/** Tasks that callers have open at once. */
const OPEN_TASKS = 64;
const HELD_WAIT_MS = 120_000;

export interface TrialOptions {
  backend: Backend;
  seed: string;
  tasks: number;
  /** One fault strikes in each round, while that round's share of the tasks is being sent. */
  rounds: number;
  faults: FaultName[];
  /** Without them, every task is small and quick. */
  burdens?: Burdens;
  /** How long a caller waits for its task, and then the trial for the webhooks. */
  patienceMs: number;
  /** Ends the trial early. Whatever is unfinished by then counts against it. */
  signal: AbortSignal;
  /**
   * For one round of at most 64 tasks. They stand still until the fault is over, so every cancel meets an unfinished
   * task and the fault a worker that has one, on a machine of any speed. Patience counts from then.
   */
  held?: boolean;
  sabotage?: SabotageName;
  onFault?(name: FaultName, tasksSent: number): void;
}

export interface Verdict {
  violations: Violation[];
  /** How much there was of each thing, to show that the faults did bite. */
  counts: Record<string, number>;
}

export async function runTrial(options: TrialOptions): Promise<Verdict> {
  const folder = scratchFolder();
  const stage = new Stage(options.sabotage ? join(folder, AGENT) : AGENT);
  try {
    if (options.sabotage) copyBroken(options.sabotage, folder);
    await stage.open(options.backend);
    const dealings = await play(stage, options);
    await until(() => options.signal.aborted || webhooksAreTold(stage, dealings), options.patienceMs).catch(() => {});
    const listings = new Map(
      await Promise.all(CALLERS.map(async (caller) => [caller, await listAll(stage, caller)] as const)),
    );
    const evidence = { dealings, listings, ...(await stage.records()) };
    const violations = check(evidence);
    if (dealings.length < options.tasks)
      violations.push({ rule: 'every task ends', detail: 'The trial was cut short' });
    return { violations, counts: { ...(await countsOf(stage)), ...seenIn(evidence) } };
  } finally {
    await stage.close();
    removeFolder(folder);
  }
}

async function play(stage: Stage, options: TrialOptions): Promise<Dealings[]> {
  const { seed, tasks, rounds, burdens, patienceMs, signal, held } = options;
  const light = planTasks(tasks, new Random(`${seed} tasks`));
  const plans = burdens ? burdened(light, burdens, new Random(`${seed} burdens`)) : light;
  const random = new Random(`${seed} faults`);
  const faults = options.faults.filter((name) => stage.redis || name !== 'crash-redis');
  const dealings: Dealings[] = [];
  const open = new Map<Session, Promise<unknown>>();
  const released = gate();
  setMaxListeners(0, signal);
  if (held) stage.hold();
  else released.open();
  stage.onFailover = () => open.forEach((_, session) => session.noteFailover());

  const sendUpTo = async (share: number): Promise<void> => {
    while (dealings.length < Math.round((tasks * share) / rounds) && !signal.aborted) {
      if (open.size >= OPEN_TASKS) await Promise.race(open.values());
      else dealings.push(begin(plans[dealings.length]));
    }
  };
  const begin = (plan: Plan, isSequel?: boolean): Dealings => {
    const giveUp = new AbortController();
    const [session, stop] = [new Session(plan, stage, giveUp.signal, isSequel), (): void => giveUp.abort()];
    const timer = released.opened.then(() => setTimeout(stop, patienceMs));
    signal.addEventListener('abort', stop);
    const running: Promise<unknown> = session.run().then(() => {
      void timer.then(clearTimeout);
      signal.removeEventListener('abort', stop);
      open.delete(session);
    });
    open.set(session, running);
    return session.dealings;
  };

  for (const [round, name] of scheduleFaults(faults, rounds, random).entries()) {
    if (name === 'fail-over') await stage.standby.start();
    await sendUpTo(round + 0.6);
    if (signal.aborted) break;
    await (held ? targetHeldWorker(stage, dealings) : tasksAreRunning(stage));
    options.onFault?.(name, dealings.length);
    await Promise.all([FAULTS[name](stage, random), sendUpTo(round + 1)]);
  }
  if (held) {
    await until(() => stage.hasGivenUpTheKilled(), HELD_WAIT_MS);
    stage.release();
    released.open();
  }
  await Promise.all(open.values());
  for (const first of dealings.filter(({ id, refusals }) =>
    id ? stage.losses.ofTasks.has(id) : refusals.length > 0,
  )) {
    if (open.size >= OPEN_TASKS) await Promise.race(open.values());
    if (!signal.aborted) first.sequel = begin({ ...first.plan, cancelAfterMs: undefined, snoop: undefined }, true);
  }
  await Promise.all(open.values());
  return dealings;
}

/** A fault that strikes an idle stage proves nothing, so it waits a moment for both workers to be busy. */
async function tasksAreRunning(stage: Stage): Promise<void> {
  await until(async () => (await stage.busyWorkers()).length >= 2, 1000).catch(() => {});
}

/** One worker may have taken every task, and a task that is yet to be canceled would end without its worker. */
async function targetHeldWorker(stage: Stage, dealings: Dealings[]): Promise<void> {
  const cancels = dealings.filter(({ plan }) => plan.cancelAfterMs !== undefined).length;
  // Not by their states, since without fencing a run can undo a cancel.
  const canceled = "SELECT DISTINCT task_key FROM a2a.incident WHERE kind = 'cancel'";
  await until(async () => (await stage.database.query(canceled)).length === cancels, HELD_WAIT_MS);
  stage.target = await until(async () => (await stage.busyWorkers())[0], HELD_WAIT_MS);
}

async function webhooksAreTold({ notices, losses, database }: Stage, dealings: Dealings[]): Promise<boolean> {
  // An ending that a receiver has may be one that a failover took back.
  if (losses.ofTasks.size > 0 && (await database.query('SELECT FROM a2a.webhook WHERE NOT finished')).length > 0)
    return false;
  const endings = notices.filter(({ body }) => {
    const { task, statusUpdate } = JSON.parse(body) as StreamResponse;
    return hasEnded((task ?? statusUpdate)?.status.state);
  });
  const told = new Set(endings.map(({ address }) => address));
  return dealings.every(({ plan }) => !plan.hasWebhook || told.has(addressOf(plan)));
}

async function listAll({ apis }: Stage, caller: string): Promise<Task[]> {
  const tasks: Task[] = [];
  let pageToken: string | undefined;
  do {
    const line = new Line(apis, caller, AbortSignal.timeout(60_000));
    const page = await line.call<ListTasksResponse>('ListTasks', {
      pageSize: 100,
      includeArtifacts: true,
      historyLength: 0,
      pageToken,
    });
    tasks.push(...page.tasks);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return tasks;
}

function seenIn({ dealings, steps, notices, losses, peaks }: Evidence): Record<string, number> {
  const total = (name: keyof Hardships): number => dealings.reduce((sum, { hardships }) => sum + hardships[name], 0);
  return {
    steps: steps.filter(({ what }) => what === 'began').length,
    notifications: notices.length,
    large: dealings.filter(({ plan }) => plan.bulkBytes).length,
    'answers of 503': total('busy'),
    stalls: total('stalls'),
    'cut off': total('cutOffs'),
    'set back by failovers': losses.size,
    'told so': dealings.filter(({ refusals }) => refusals.length > 0).length,
    'MiB at most in a process': Math.round(Math.max(...peaks) / MIB),
  };
}

async function countsOf({ database }: Stage): Promise<Record<string, number>> {
  const rows = await database.query<{ name: string; count: number }>(`
    SELECT lower(substr(state, length('TASK_STATE_') + 1)) AS name, count(*)::int FROM a2a.task GROUP BY 1
    UNION ALL
    SELECT kind || 's', count(*)::int FROM a2a.incident WHERE kind IN ('takeover', 'handover') GROUP BY 1
    UNION ALL
    SELECT 'orphans', count(*)::int FROM a2a.task
    WHERE process_id IS NOT NULL AND process_id NOT IN (SELECT id FROM a2a.process)`);
  return Object.fromEntries(rows.map(({ name, count }) => [name, count]));
}
