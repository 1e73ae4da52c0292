// Judges a trial from what callers, the webhook, the skills and a trigger saw. It shares no code with the product.
import type { StreamResponse, Task } from '@a2a/protocol';
import {
  addressOf,
  hasEnded,
  type Dealings,
  type Evidence,
  type Notice,
  type Plan,
  type StepNote,
} from './evidence.js';

export type Rule =
  | 'every task ends'
  | 'the outcome is right'
  | 'an ended task never changes'
  | 'no stored step runs again'
  | 'streams add up'
  | 'webhooks add up'
  | 'callers are kept apart'
  | 'work resumes in time'
  | 'nothing else goes wrong';

export interface Violation {
  rule: Rule;
  detail: string;
}

/** A task's state and the text of its artifacts, which is what all accounts of it must agree on. */
class Account {
  private state = '';
  private readonly texts = new Map<string, string>();

  static of(events: StreamResponse[]): Account {
    return events.reduce((account, event) => account.add(event), new Account());
  }

  get output(): string {
    return [...this.texts.values()].join('');
  }

  get summary(): string {
    return `${this.state} ${JSON.stringify([...this.texts])}`;
  }

  add({ task, statusUpdate, artifactUpdate }: StreamResponse): this {
    if (task) this.texts.clear();
    this.state = (task ?? statusUpdate)?.status.state ?? this.state;
    for (const { artifactId, parts } of task?.artifacts ?? (artifactUpdate ? [artifactUpdate.artifact] : [])) {
      const earlier = artifactUpdate?.append ? this.texts.get(artifactId) : '';
      this.texts.set(artifactId, earlier + parts.map(({ text }) => text).join(''));
    }
    return this;
  }
}

export function check(evidence: Evidence): Violation[] {
  const listed = new Map(
    [...evidence.listings].flatMap(([caller, tasks]) => tasks.map((task) => [`${caller} ${task.id}`, task])),
  );
  const notices = new Map<string, Notice[]>();
  for (const notice of evidence.notices) notices.set(notice.address, [...(notices.get(notice.address) ?? []), notice]);

  const ofTasks = evidence.dealings.flatMap((dealings) => {
    const { plan, id } = dealings;
    const broken = checkTask(dealings, listed.get(`${plan.caller} ${id}`), notices.get(addressOf(plan)) ?? []);
    return [...broken].map(([rule, detail]) => ({ rule, detail: `${id} ${JSON.stringify(plan)}: ${detail}` }));
  });
  const all = (rule: Rule, details: Iterable<string>): Violation[] => [...details].map((detail) => ({ rule, detail }));
  return [
    ...ofTasks,
    ...all('an ended task never changes', evidence.changedAfterEnd),
    ...all('no stored step runs again', repeatedSteps(evidence.steps)),
    ...all('callers are kept apart', strangersListed(evidence)),
    ...all('nothing else goes wrong', evidence.processErrors),
  ];
}

function* checkTask(dealings: Dealings, stored: Task | undefined, notices: Notice[]): Generator<[Rule, string]> {
  const { plan, replies, streamed, surprises, leaks } = dealings;
  for (const surprise of surprises) yield ['nothing else goes wrong', surprise];
  for (const leak of leaks) yield ['callers are kept apart', leak];
  if (!stored) return yield ['every task ends', dealings.id ? 'it is lost' : 'it was never acknowledged'];
  if (!hasEnded(stored.status.state)) return yield ['every task ends', `it is ${stored.status.state}`];

  const final = Account.of([{ task: stored }]);
  if (!isRightOutcome(plan, stored, final.output)) yield ['the outcome is right', JSON.stringify(stored)];
  for (const task of replies) {
    const { summary } = Account.of([{ task }]);
    if (task.id !== stored.id) yield ['the outcome is right', `a reply was about ${task.id}`];
    if (hasEnded(task.status.state) && summary !== final.summary) {
      yield ['an ended task never changes', `${summary} became ${final.summary}`];
    }
  }

  const differs = (events: StreamResponse[]): string | undefined => {
    const stranger = events.find(
      (event) => (event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate)?.taskId) !== stored.id,
    );
    if (stranger) return `it was given ${JSON.stringify(stranger)}`;
    const { summary } = Account.of(events);
    return summary === final.summary ? undefined : `${summary} is not ${final.summary}`;
  };
  if (plan.manner === 'streaming') {
    const gap = streamed.find(({ seq, event }, index) => !event.task && seq !== streamed[index - 1]?.seq + 1);
    const fault = gap ? `event ${gap.seq} is out of order` : differs(streamed.map(({ event }) => event));
    if (fault) yield ['streams add up', fault];
  }
  if (plan.hasWebhook) {
    // Delivery is at least once, so a receiver drops an id that it has seen.
    const bodies = new Map(notices.map(({ id, body }) => [id, body]));
    const altered = notices.find(({ id, body }) => bodies.get(id) !== body);
    const fault = altered
      ? `${altered.id} came with two bodies`
      : differs([...bodies.values()].map((body) => JSON.parse(body) as StreamResponse));
    if (fault) yield ['webhooks add up', fault];
  }
}

/** Only a cancel may cut a durable task short. A plain one may also be interrupted. */
function isRightOutcome({ caller, work, durable, cancelAfterMs }: Plan, { status }: Task, output: string): boolean {
  let expected = '';
  for (let turn = 1; turn <= work.turns; turn++) {
    for (let index = 0; index < work.chunks; index++)
      expected += `<${caller} ${turn > 1 ? `answer-${turn}` : 'start'} ${index}>`;
  }
  if (status.state === 'TASK_STATE_COMPLETED') return output === expected;
  if (!expected.startsWith(output)) return false;
  if (status.state === 'TASK_STATE_CANCELED') return cancelAfterMs !== undefined;
  return !durable && JSON.stringify(status.message).includes('interrupted');
}

function* repeatedSteps(notes: StepNote[]): Generator<string> {
  const storedRuns = new Map<string, string>();
  for (const { task, step, run, what } of notes) {
    const name = `${task} step ${step}`;
    const stored = storedRuns.get(name);
    if (stored && stored !== run) yield `${name} ${what === 'began' ? 'began after it was stored' : 'has two results'}`;
    else if (what === 'stored') storedRuns.set(name, run);
  }
}

/** Also finds a second task that a repeated message made. */
function* strangersListed({ dealings, listings }: Evidence): Generator<string> {
  const own = new Set(dealings.map(({ plan, id }) => `${plan.caller} ${id}`));
  const unsure = new Set(dealings.filter(({ id }) => !id).map(({ plan }) => plan.caller));
  for (const [caller, tasks] of listings) {
    for (const { id } of tasks) if (!own.has(`${caller} ${id}`) && !unsure.has(caller)) yield `${caller} lists ${id}`;
  }
}
