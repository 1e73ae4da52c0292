import { AsyncLocalStorage } from 'node:async_hooks';
import type { Step } from '../../skills/task-context.js';
import type { SerializerOptions } from '../../skills/values/sent-value.js';
import { decodeValue, encodeValue } from '../../skills/values/stored-value.js';
import { derivedKey } from '../../storage/keys.js';
import type { TaskRecord } from '../../storage/tasks/task-record.js';
import type { StepWrite } from '../../storage/tasks/task-write.js';
import type { StoredStep } from '../../storage/tasks/task.reader.js';
import type { Output } from './turn-output.js';

/** What steps need from their run. */
export interface StepRun {
  readonly task: TaskRecord;
  readonly serializerOptions: SerializerOptions;
  assertRunning(): void;
  findStep(key: string): Promise<StoredStep | undefined>;
  runStep<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
  /** Resolves once the step is committed. */
  storeStep(step: StepWrite): Promise<void>;
  emit(output: Output): Promise<void>;
}

interface Outcome {
  result: unknown;
  output: Output[];
}

/** One try of one step. */
interface Recording {
  steps: Steps;
  output: Output[];
  /** The encoded outcomes of the steps directly inside it, by key. */
  inner: Map<string, Promise<StoredStep>>;
  parent?: Recording;
}

const recordings = new AsyncLocalStorage<Recording>();
let activeRecordings = 0;

/** The steps of one run. */
export class Steps {
  private readonly used = new Set<string>();
  /** Steps that were begun inside one that then failed. Its next try is given what became of them. */
  private readonly inherited = new Map<string, Promise<StoredStep>>();
  /** The errors of steps that did their work and could not be stored. */
  private readonly lost = new Map<string, unknown>();

  constructor(private readonly owner: StepRun) {}

  get hasLostStep(): boolean {
    return this.lost.size > 0;
  }

  async run<Result>(name: string, work: (step: Step) => Result): Promise<Awaited<Result>> {
    this.owner.assertRunning();
    if (typeof name !== 'string' && typeof name !== 'number') throw new TypeError('A step needs a name');
    const key = derivedKey('step', this.owner.task.key, JSON.stringify(`${name}`));
    const earlier = this.inherited.get(key);
    this.inherited.delete(key);
    const begin = (): Promise<StoredStep> => this.begin(key, `${name}`, work);
    const step = earlier ? earlier.then((stored) => this.adopt(stored), begin) : begin();
    this.enclosing()[0]?.inner.set(key, step);
    return decodeValue<Outcome>((await step).outcome).result as Awaited<Result>;
  }

  /** Adds output, and keeps it with the steps that the calling code is inside of. */
  emit(output: Output): Promise<void> {
    const added = this.owner.emit(output);
    for (const recording of this.enclosing()) recording.output.push(output);
    return added;
  }

  private async begin(key: string, name: string, work: (step: Step) => unknown): Promise<StoredStep> {
    if (this.lost.has(key)) throw this.lost.get(key);
    if (this.used.has(key)) {
      throw new Error(
        `The step name "${name}" is used twice in one run. Give each step its own, such as with an index`,
      );
    }
    this.used.add(key);
    const stored = await this.owner.findStep(key);
    if (!stored) return { turn: this.owner.task.turn, outcome: await this.perform(key, name, work) };
    for (const output of this.outputOf(stored)) await this.emit(output);
    return stored;
  }

  /** The earlier try has shown its output, but this one has to store it too. */
  private adopt(stored: StoredStep): StoredStep {
    const output = this.outputOf(stored);
    for (const recording of this.enclosing()) recording.output = recording.output.concat(output);
    return stored;
  }

  private async perform(key: string, name: string, work: (step: Step) => unknown): Promise<string> {
    const recording: Recording = { steps: this, output: [], inner: new Map(), parent: recordings.getStore() };
    let result: unknown;
    this.owner.assertRunning();
    activeRecordings++;
    try {
      result = await this.owner.runStep(name, async () => recordings.run(recording, work, { idempotencyKey: key }));
    } catch (error) {
      // Nothing was stored, so the skill may try the step again.
      this.used.delete(key);
      for (const [innerKey, step] of recording.inner) this.inherited.set(innerKey, step);
      throw error;
    } finally {
      // While it is enabled, every promise in the process pays for it.
      if (--activeRecordings === 0) recordings.disable();
    }
    return this.store(key, name, { result, output: recording.output });
  }

  private async store(key: string, name: string, { result, output }: Outcome): Promise<string> {
    try {
      const encoded = encodeValue(result, `In the step "${name}", the result`, this.owner.serializerOptions);
      const outcome = `{"result":${encoded},"output":${encodeValue(output, 'output')}}`;
      await this.owner.storeStep({ key, name, outcome });
      return outcome;
    } catch (error) {
      this.lost.set(key, error);
      throw error;
    }
  }

  /** An earlier turn's output is still in that turn's artifacts. */
  private outputOf({ turn, outcome }: StoredStep): Output[] {
    // Most steps have none, and their results need not be parsed twice.
    const hasOutput = turn === this.owner.task.turn && !outcome.endsWith('"output":[]}');
    return hasOutput ? decodeValue<Outcome>(outcome).output : [];
  }

  /** The steps of this run that the calling code is inside of, the innermost first. */
  private enclosing(): Recording[] {
    const found: Recording[] = [];
    for (let recording = recordings.getStore(); recording; recording = recording.parent) {
      if (recording.steps === this) found.push(recording);
    }
    return found;
  }
}
