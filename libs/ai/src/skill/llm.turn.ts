import type { ModelMessage, ToolResultPart } from 'ai';
import { parts, SkillError, type Step, type TaskContext } from 'nest-a2a';
import { randomUUID } from 'node:crypto';
import { problemsOf, type DescribedSchema } from '../described-schema.js';
import { cutOf } from '../models/finish-reason.js';
import type { Model, ModelReply, ModelRequest } from '../models/model.js';
import type { TokenUsage } from '../models/token-usage.js';
import { userMessageOf } from '../prompt/content.js';
import { memoryOf } from '../prompt/memory.js';
import { formatInstructions, readAnswer } from '../prompt/structured-answer.js';
import { questionOf } from '../tools/ask-user.tool.js';
import type { ToolOutcome, ToolCall, ToolSource } from '../tools/tool.js';
import { Toolbox } from '../tools/toolbox.js';
import type { LlmSkillSettings } from './llm-skill.options.js';

/** What all turns of one skill share. */
export interface Equipment {
  model: Model;
  sources: ToolSource[];
  format?: DescribedSchema;
}

/** What a turn that asks leaves to the next. */
interface LlmState {
  transcript: ModelMessage[];
  /** The calls that the caller's answer is the result of. */
  questions: ToolCall[];
  usage: TokenUsage;
}

/** One turn of an LLM skill: calls the model and its tools in rounds, until it answers or asks. */
export class LlmTurn {
  private readonly state: Partial<LlmState>;
  private readonly transcript: ModelMessage[];
  private system?: string;
  private memory: ModelMessage[] = [];
  private toolbox!: Toolbox;
  private modelCalls = 0;
  private hasSpoken = false;

  constructor(
    private readonly settings: LlmSkillSettings,
    private readonly equipment: Equipment,
    private readonly task: TaskContext,
  ) {
    this.state = task.state;
    this.transcript = this.state.transcript ??= [];
  }

  async run(): Promise<unknown> {
    const { maxModelCalls } = this.settings;
    await this.prepare();
    this.addAnswer();
    for (;;) {
      const reply = await this.callModel(this.modelCalls + 1 >= maxModelCalls);
      if (reply.toolCalls.length === 0) return this.conclude(reply);
      this.state.questions = reply.toolCalls.filter(questionOf);
      await this.runTools(reply.toolCalls.filter((call) => !questionOf(call)));
      const question = this.state.questions.map(questionOf).join('\n');
      if (question) return this.task.inputRequired(question);
    }
  }

  private async prepare(): Promise<void> {
    const { instructions, memory, maxToolResultCharacters } = this.settings;
    const { sources, format } = this.equipment;
    const { task } = this;
    const given = typeof instructions === 'function' ? await instructions(task) : instructions;
    this.system = [given, format && formatInstructions(format)].filter(Boolean).join('\n\n') || undefined;
    if (memory) this.memory = memoryOf(await task.conversation(memory.tasks), memory.characters);
    this.toolbox = await Toolbox.of(sources, task, maxToolResultCharacters);
  }

  private addAnswer(): void {
    const message = userMessageOf(this.task.message.parts, this.equipment.model.takesUrl);
    const { questions = [] } = this.state;
    const text = typeof message.content === 'string' ? message.content : undefined;
    // A tool's result holds no files.
    const value = text ?? 'The answer is in the next message';
    this.addResults(questions.map((call) => resultOf(call, { type: 'text', value })));
    if (questions.length === 0 || text === undefined) this.transcript.push(message);
  }

  private async callModel(mustAnswer: boolean): Promise<ModelReply> {
    const { model, format } = this.equipment;
    const { tools } = this.toolbox;
    let separator = this.hasSpoken ? '\n\n' : '';
    const speak = (text: string): Promise<void> => {
      const chunk = separator + text;
      separator = '';
      return this.task.emit(chunk);
    };
    const request: ModelRequest = {
      system: this.system,
      messages: [...this.memory, ...this.transcript],
      tools,
      mustAnswer,
      // A model that is held to a format cannot call tools on every server.
      format: mustAnswer || tools.length === 0 ? format?.jsonSchema : undefined,
      signal: this.task.signal,
      onText: format ? undefined : speak,
    };
    const reply = await this.step(`model call ${++this.modelCalls}`, () => model.call(request));
    this.hasSpoken ||= reply.text !== '';
    this.transcript.push(...reply.messages);
    if (reply.usage) this.count(reply.usage);
    this.assertUsable(reply);
    return reply;
  }

  /** Only text can be used in part, and only where the skill has asked for a limit. Cut JSON may still parse. */
  private assertUsable({ text, toolCalls, finishReason, usage }: ModelReply): void {
    const cut = cutOf(finishReason);
    const isText = text !== '' && toolCalls.length === 0 && !this.equipment.format;
    // A full context ends an answer in the same way, before it has reached that limit.
    const isAtLimit = (usage?.outputTokens ?? Number.MAX_VALUE) >= (this.settings.maxOutputTokens ?? Infinity);
    if (!cut || (finishReason === 'length' && isText && isAtLimit)) return;
    this.task.annotate({ finishReason });
    throw new SkillError(cut);
  }

  private async runTools(calls: ToolCall[]): Promise<void> {
    const results = calls.map(async (call, index) => {
      const name = `tool call ${this.modelCalls}.${index + 1}`;
      const run = (step: Step): Promise<ToolOutcome> => this.toolbox.run(call, this.task, step);
      return resultOf(call, await this.step(name, run, !this.toolbox.hasOwnSteps(call)));
    });
    this.addResults(await Promise.all(results));
  }

  private async conclude({ text, finishReason }: ModelReply, isCorrection = false): Promise<unknown> {
    const { format } = this.equipment;
    this.task.annotate({ finishReason });
    if (!format) {
      if (this.hasSpoken || (finishReason === 'stop' && this.modelCalls > 1)) return undefined;
      throw new SkillError(`The model gave no answer (finish reason: ${finishReason})`);
    }
    const verdict = await readAnswer(text, format);
    if ('value' in verdict) return parts({ data: verdict.value });
    const problems = problemsOf(verdict.violations);
    if (isCorrection) throw new SkillError(`The model's answer does not meet the output schema. ${problems}`);
    this.transcript.push({ role: 'user', content: `That does not meet the schema. ${problems}. Give the JSON alone.` });
    return this.conclude(await this.callModel(true), true);
  }

  private addResults(content: ToolResultPart[]): void {
    if (content.length > 0) this.transcript.push({ role: 'tool', content });
  }

  private count(added: TokenUsage): void {
    const usage = (this.state.usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 });
    for (const kind of Object.keys(usage) as (keyof TokenUsage)[]) usage[kind] += added[kind];
    this.task.annotate({ usage });
  }

  /** A plain skill is never resumed, so it would store its steps for nothing. */
  private step<Result>(name: string, work: (step: Step) => Promise<Result>, isStored = true): Promise<Result> {
    if (!this.settings.durable || !isStored) return work({ idempotencyKey: randomUUID() });
    // The results are plain values, which storage gives back as they are.
    return this.task.step(`turn ${this.task.turn}, ${name}`, work) as Promise<Result>;
  }
}

function resultOf({ id, name }: ToolCall, output: ToolOutcome): ToolResultPart {
  return { type: 'tool-result', toolCallId: id, toolName: name, output };
}
