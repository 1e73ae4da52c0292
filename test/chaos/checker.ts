// Judges a trial from what callers, the webhook, the skills and a trigger saw. It shares no code with the product.
import type { StreamResponse, Task } from '@a2a/protocol';
import { Account, Truth } from './accounts.js';
import {
  addressOf,
  CONTAINER,
  hasEnded,
  MIB,
  NOT_FOUND,
  NOT_NOW,
  type Dealings,
  type Evidence,
  type Loss,
  type Notice,
  type Refusal,
} from './evidence.js';

export type Rule =
  | 'every task ends'
  | 'the outcome is right'
  | 'an ended task never changes'
  | 'no stored step runs again'
  | 'streams add up'
  | 'webhooks add up'
  | 'callers are kept apart'
  | 'stalled readers are cut off'
  | 'a process fits its container'
  | 'work resumes in time'
  | 'nothing else goes wrong';

export interface Violation {
  rule: Rule;
  detail: string;
}

type Findings = Generator<[Rule, string]>;

export function check(evidence: Evidence): Violation[] {
  const listed = new Map(
    [...evidence.listings].flatMap(([caller, tasks]) => tasks.map((task) => [`${caller} ${task.id}`, task])),
  );
  const notices = new Map<string, Notice[]>();
  for (const notice of evidence.notices) notices.set(notice.address, [...(notices.get(notice.address) ?? []), notice]);

  const ofTasks = evidence.dealings.flatMap((dealings) => {
    const [{ plan }, id] = [dealings, idOf(dealings)];
    const losses = evidence.losses.get(id ?? '') ?? [];
    const broken = checkTask(dealings, listed.get(`${plan.caller} ${id}`), notices.get(addressOf(plan)) ?? [], losses);
    const about = `${id} ${JSON.stringify(losses.length > 0 ? { ...plan, losses } : plan)}`;
    return [...broken].map(([rule, detail]) => ({ rule, detail: `${about}: ${detail}` }));
  });
  const all = (rule: Rule, details: Iterable<string>): Violation[] => [...details].map((detail) => ({ rule, detail }));
  const tooLarge = evidence.peaks.filter((bytes) => bytes > CONTAINER.bytes);
  return [
    ...ofTasks,
    ...all('an ended task never changes', evidence.changedAfterEnd),
    ...all('no stored step runs again', repeatedSteps(evidence)),
    ...all('callers are kept apart', strangersListed(evidence)),
    ...all('stalled readers are cut off', toleratedStalls(evidence)),
    ...all(
      'a process fits its container',
      tooLarge.map((bytes) => `one took ${Math.round(bytes / MIB)} MiB`),
    ),
    ...all('nothing else goes wrong', evidence.processErrors),
  ];
}

/** A blocking send whose task was lost whole never learns its id, until it is sent again. */
const idOf = ({ id, sequel }: Dealings): string | undefined => id ?? sequel?.id;

function* checkTask(dealings: Dealings, stored: Task | undefined, notices: Notice[], losses: Loss[]): Findings {
  // A caller who comes back does so after the last fault, so nothing is excused then.
  const visits: [Dealings, Loss[]][] = [[dealings, losses]];
  if (dealings.sequel) visits.push([dealings.sequel, []]);
  for (const [visit, excuses] of visits) {
    const unexcused = visit.refusals.filter((refusal) => !excuses.some((loss) => explains(loss, refusal, visit)));
    for (const refusal of unexcused) yield ['nothing else goes wrong', `it was refused: ${JSON.stringify(refusal)}`];
    for (const surprise of visit.surprises) yield ['nothing else goes wrong', surprise];
    for (const leak of visit.leaks) yield ['callers are kept apart', leak];
  }
  if (!stored) return yield ['every task ends', idOf(dealings) ? 'it is lost' : 'it was never acknowledged'];
  if (!hasEnded(stored.status.state)) return yield ['every task ends', `it is ${stored.status.state}`];

  const truth = new Truth(dealings.plan, stored, losses);
  if (!truth.isRightOutcome(truth.final)) yield ['the outcome is right', JSON.stringify(stored)];
  for (const [visit, excuses] of visits) {
    yield* checkReplies(visit.replies, truth, excuses);
    const fault = dealings.plan.manner === 'streaming' && faultInStream(visit, truth, excuses);
    if (fault) yield ['streams add up', fault];
  }
  const fault = dealings.plan.hasWebhook && faultInNotices(notices, truth);
  if (fault) yield ['webhooks add up', fault];
}

/** Whether a caller is rightly refused for want of what was lost. */
function explains({ kept }: Loss, { what, code, message }: Refusal, { streamed }: Dealings): boolean {
  if (code === NOT_FOUND) return !kept;
  // The task has yet to ask its question again, or has failed instead.
  if (code === NOT_NOW) return what === 'SendMessage';
  const hasLostEvent = streamed.some(({ seq }) => seq > (kept?.seq ?? 0));
  return what === 'stream' && hasLostEvent && /has lost|Last-Event-ID/.test(message);
}

function* checkReplies(replies: Task[], truth: Truth, losses: Loss[]): Findings {
  for (const task of replies) {
    const told = new Account().add({ task });
    if (task.id !== truth.id) yield ['the outcome is right', `a reply was about ${task.id}`];
    if (!truth.canLeadToWhole(told)) yield ['the outcome is right', `a reply had ${told.summary}`];
    if (hasEnded(told.state) && told.summary !== truth.final.summary && !truth.wasLostEnding(told, losses)) {
      yield ['an ended task never changes', `${told.summary} became ${truth.final.summary}`];
    }
  }
}

function faultInStream({ streamed: all, refusals }: Dealings, truth: Truth, losses: Loss[]): string | undefined {
  const isLost = (seq: number): boolean => losses.some(({ kept }) => seq > (kept?.seq ?? 0));
  const streamed = all.filter(({ seq, isResumption }) => !isResumption || isLost(seq));
  const gap = streamed.find(({ seq, event }, index) => !event.task && seq !== streamed[index - 1]?.seq + 1);
  if (gap) return `event ${gap.seq} is out of order`;
  // Anywhere else, the stream has hung or has gone astray.
  const mayStopAt = (told: Account): boolean => {
    if (hasEnded(told.state)) return truth.wasLostEnding(told, losses);
    return (
      losses.length > 0 &&
      (told.state.endsWith('_INPUT_REQUIRED') || refusals.some(({ what }) => what !== 'CancelTask'))
    );
  };
  return faultInEvents(
    streamed.map(({ event }) => event),
    truth,
    mayStopAt,
  );
}

function faultInNotices(notices: Notice[], truth: Truth): string | undefined {
  // Delivery is at least once, so a receiver drops an id that it has seen.
  const bodies = new Map(notices.map(({ id, body }) => [id, body]));
  const altered = notices.find(({ id, body }) => bodies.get(id) !== body);
  if (altered) return `${altered.id} came with two bodies`;
  return faultInEvents(
    [...bodies.values()].map((body) => JSON.parse(body) as StreamResponse),
    truth,
  );
}

function faultInEvents(
  events: StreamResponse[],
  truth: Truth,
  mayStopAt?: (told: Account) => boolean,
): string | undefined {
  const told = new Account();
  for (const event of events) {
    const id = event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate)?.taskId;
    if (id !== truth.id) return `it was given ${JSON.stringify(event)}`;
    if (!truth.canLeadToWhole(told.add(event))) return `on the way it came to ${told.summary}`;
  }
  return told.summary === truth.final.summary || mayStopAt?.(told)
    ? undefined
    : `${told.summary} is not ${truth.final.summary}`;
}

/** A reader is not cut off if the rest fits in the sockets' buffers, or its process is frozen. So only a share must be. */
function* toleratedStalls({ dealings }: Evidence): Generator<string> {
  const stalls = dealings.reduce((sum, { hardships }) => sum + hardships.stalls, 0);
  const cutOffs = dealings.reduce((sum, { hardships }) => sum + hardships.cutOffs, 0);
  if (stalls >= 20 && cutOffs < stalls / 5) yield `only ${cutOffs} of ${stalls} were`;
}

function* repeatedSteps({ steps, lostRuns }: Evidence): Generator<string> {
  const storedRuns = new Map<string, string>();
  for (const { task, step, run, what } of steps) {
    const name = `${task} step ${step}`;
    const stored = storedRuns.get(name);
    if (stored && stored !== run) yield `${name} ${what === 'began' ? 'began after it was stored' : 'has two results'}`;
    else if (what === 'stored' && !lostRuns.has(run)) storedRuns.set(name, run);
  }
}

/** Also finds a second task that a repeated message made. */
function* strangersListed({ dealings, listings }: Evidence): Generator<string> {
  const own = new Set(dealings.map((each) => `${each.plan.caller} ${idOf(each)}`));
  const unsure = new Set(dealings.filter((each) => !idOf(each)).map(({ plan }) => plan.caller));
  for (const [caller, tasks] of listings) {
    for (const { id } of tasks) if (!own.has(`${caller} ${id}`) && !unsure.has(caller)) yield `${caller} lists ${id}`;
  }
}
