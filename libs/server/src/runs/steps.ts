import { AsyncLocalStorage } from 'node:async_hooks';
import type { Step } from '../skills/task-context.js';
import { derivedKey } from '../store/keys.js';
import type { StoredStep } from '../store/task.reader.js';
import type { TaskRecord } from '../store/task-record.js';
import type { StepWrite } from '../store/task-write.js';
import { decodeValue, encodeValue } from './stored-value.js';
import type { Output } from './turn-output.js';

/** What steps need from their run. */
export interface StepHost {
  readonly task: TaskRecord;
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

interface Recording {
  steps: Steps;
  output: Output[];
  parent?: Recording;
}

const recordings = new AsyncLocalStorage<Recording>();
let activeRecordings = 0;

/** The steps of one run. */
export class Steps {
  private readonly names = new Set<string>();

  constructor(private readonly host: StepHost) {}

  async run<Result>(name: string, work: (step: Step) => Result): Promise<Awaited<Result>> {
    this.host.assertRunning();
    if (typeof name !== 'string' && typeof name !== 'number') throw new TypeError('A step needs a name');
    const key = derivedKey('step', this.host.task.key, JSON.stringify(`${name}`));
    if (this.names.has(key)) {
      throw new Error(
        `The step name "${name}" is used twice in one run. Give each step its own, such as with an index`,
      );
    }
    this.names.add(key);
    const stored = await this.host.findStep(key);
    return (await (stored ? this.replay(stored) : this.perform(key, `${name}`, work))) as Awaited<Result>;
  }

  /** Adds output, and keeps it with the steps that the calling code is inside of. */
  emit(output: Output): Promise<void> {
    const added = this.host.emit(output);
    for (let recording = recordings.getStore(); recording; recording = recording.parent) {
      if (recording.steps === this) recording.output.push(output);
    }
    return added;
  }

  private async replay({ turn, outcome }: StoredStep): Promise<unknown> {
    const { result, output } = decodeValue<Outcome>(outcome);
    // An earlier turn's output is still in that turn's artifacts.
    if (turn === this.host.task.turn) for (const piece of output) await this.emit(piece);
    return result;
  }

  private async perform(key: string, name: string, work: (step: Step) => unknown): Promise<unknown> {
    const recording: Recording = { steps: this, output: [], parent: recordings.getStore() };
    let result: unknown;
    this.host.assertRunning();
    activeRecordings++;
    try {
      result = await this.host.runStep(name, async () => recordings.run(recording, work, { idempotencyKey: key }));
    } catch (error) {
      // Nothing was stored, so the skill may try the step again.
      this.names.delete(key);
      throw error;
    } finally {
      // While it is enabled, every promise in the process pays for it.
      if (--activeRecordings === 0) recordings.disable();
    }
    const encoded = encodeValue(result, `In the step "${name}", the result`);
    const outcome = `{"result":${encoded},"output":${encodeValue(recording.output, 'output')}}`;
    await this.host.storeStep({ key, name, outcome });
    return decodeValue(encoded);
  }
}
