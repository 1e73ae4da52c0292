import type { StreamResponse, Task, TaskState } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import { bulkOf, shortened, Shortener } from './bulk.js';
import { check, type Rule } from './checker.js';
import { CONTAINER, NOT_FOUND, type Dealings, type Evidence, type Loss, type Plan } from './evidence.js';

const [WORKING, COMPLETED, FAILED] = ['TASK_STATE_WORKING', 'TASK_STATE_COMPLETED', 'TASK_STATE_FAILED'] as const;
const [FIRST, SECOND] = ['<ada start 0>', '<ada start 1>'];

const plan: Plan = {
  number: 0,
  caller: 'ada',
  durable: false,
  work: { turns: 1, chunks: 2, pauseMs: 0 },
  manner: 'streaming',
  hasWebhook: false,
};

const artifact = (text: string) => ({ artifactId: 'out', parts: [{ text }] });
const task = (state: TaskState, text: string): Task => ({
  id: 't',
  contextId: 'c',
  status: { state, message: { messageId: 'm', role: 'ROLE_AGENT', parts: [{ text: 'interrupted' }] } },
  artifacts: [artifact(text)],
});
const chunk = (text: string): StreamResponse => ({
  artifactUpdate: { taskId: 't', contextId: 'c', artifact: artifact(text), append: true },
});
const ending = (state: TaskState): StreamResponse => ({
  statusUpdate: { taskId: 't', contextId: 'c', status: { state } },
});

/** A stream that opens, as event 1, with the first chunk. */
const stream = (...events: StreamResponse[]): Dealings['streamed'] =>
  [{ task: task(WORKING, FIRST) }, ...events].map((event, index) => ({ seq: index + 1, event }));

const lost = (state: TaskState, seq: number): Loss[] => [
  { had: { state, seq, turn: 1 }, kept: { state: WORKING, seq: 1, turn: 1 } },
];
const refusals = [{ what: 'stream', code: -32603, message: "The task store has lost this task's last events" }];

/** The rules that are broken by these dealings with a task that was interrupted after its first chunk. */
function broken(dealings: Partial<Dealings>, losses: Loss[] = [], more: Partial<Evidence> = {}): Rule[] {
  const quiet = { replies: [], refusals: [], surprises: [], leaks: [], hardships: { busy: 0, stalls: 0, cutOffs: 0 } };
  return check({
    dealings: [{ plan, id: 't', streamed: stream(ending(FAILED)), ...quiet, ...dealings }],
    listings: new Map([['ada', [task(FAILED, FIRST)]]]),
    losses: new Map([['t', losses]]),
    lostRuns: new Set(),
    notices: [],
    steps: [],
    changedAfterEnd: [],
    processErrors: [],
    peaks: [],
    ...more,
  }).map(({ rule }) => rule);
}

describe("the fault trial's checker", () => {
  it('excuses an ending that was taken back only if a failover lost that ending', () => {
    const told = { streamed: stream(chunk(SECOND), ending(COMPLETED)), replies: [task(COMPLETED, FIRST + SECOND)] };
    expect(broken(told, lost(COMPLETED, 3))).toEqual([]);
    expect(broken(told, lost(WORKING, 2))).toEqual(['an ended task never changes', 'streams add up']);
    expect(broken(told)).toEqual(['an ended task never changes', 'streams add up']);
  });

  it('lets a stream end with an error only if it has sent a lost event', () => {
    expect(broken({ streamed: stream(chunk(SECOND)), refusals }, lost(WORKING, 2))).toEqual([]);
    expect(broken({ streamed: stream(), refusals }, lost(WORKING, 2))).toEqual(['nothing else goes wrong']);
  });

  it('excuses no stream that hangs or doubles text', () => {
    const doubled = stream(chunk(SECOND), chunk(SECOND));
    expect(broken({ streamed: stream(chunk(SECOND)) }, lost(WORKING, 2))).toEqual(['streams add up']);
    expect(broken({ streamed: doubled, refusals }, lost(WORKING, 2))).toEqual(['streams add up']);
  });

  it('lets a task be missing only if it was lost whole', () => {
    const missing = { refusals: [{ what: 'GetTask', code: NOT_FOUND, message: 'Not found' }] };
    expect(broken(missing, [{ had: { state: WORKING, seq: 1, turn: 1 } }])).toEqual([]);
    expect(broken(missing, lost(WORKING, 2))).toEqual(['nothing else goes wrong']);
  });

  it('lets a step run again only if its result was lost', () => {
    const steps: Evidence['steps'] = [
      { task: 't', step: '1.0', run: 'first', what: 'stored' },
      { task: 't', step: '1.0', run: 'second', what: 'began' },
    ];
    expect(broken({}, lost(WORKING, 2), { steps, lostRuns: new Set(['first']) })).toEqual([]);
    expect(broken({}, lost(WORKING, 2), { steps })).toEqual(['no stored step runs again']);
  });

  it('finds a process that outgrew its container, and stalled readers who were left alone', () => {
    expect(broken({}, [], { peaks: [CONTAINER.bytes + 1] })).toEqual(['a process fits its container']);
    expect(broken({ hardships: { busy: 0, stalls: 20, cutOffs: 0 } })).toEqual(['stalled readers are cut off']);
  });

  it('shortens bulk alike however it is split, and unlike if a character differs', () => {
    const text = `a${bulkOf({ ...plan, bulkBytes: 2000 }).join('b')}c`;
    const shortener = new Shortener();
    const pieces = [...Buffer.from(text)].map((byte) => shortener.add(Uint8Array.of(byte)));
    expect(shortened(text)).toMatch(/^a\(\d+ bytes \w+\)b\(\d+ bytes \w+\)c$/);
    expect(Buffer.concat(pieces).toString()).toBe(shortened(text));
    expect(shortened(text.replace('€', '₤'))).not.toBe(shortened(text));
  });
});
