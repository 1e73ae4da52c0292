import { publicMessageOf } from '@a2a/server';
import { Logger } from '@nestjs/common';
import type { Step, TaskContext } from 'nest-a2a';
import { logLabelOf } from '../log-label.js';
import { clipped } from '../prompt/content.js';
import type { Tool, ToolCall, ToolOutcome, ToolSource } from './tool.js';

const MAX_NAME_LENGTH = 64;
const logger = new Logger('A2aTool');

/** The tools of one turn, under names that are distinct and that providers accept. */
export class Toolbox {
  private readonly byName = new Map<string, Tool>();

  private constructor(private readonly resultCharacters: number) {}

  static async of(sources: ToolSource[], task: TaskContext, resultCharacters: number): Promise<Toolbox> {
    const toolbox = new Toolbox(resultCharacters);
    const lists = await Promise.all(sources.map(async (source) => source.tools(task)));
    const sourcesOf = (name: string): number => lists.filter((list) => list.some((tool) => tool.name === name)).length;
    lists.forEach((tools, index) => {
      const prefix = sources[index].name && `${sources[index].name}_`;
      for (const tool of tools) toolbox.add(sourcesOf(tool.name) > 1 ? prefix + tool.name : tool.name, tool);
    });
    return toolbox;
  }

  get tools(): Tool[] {
    return [...this.byName.values()];
  }

  hasOwnSteps({ name }: ToolCall): boolean {
    return this.byName.get(name)?.hasOwnSteps ?? false;
  }

  /** A tool that fails gives the model something to act on, and throws only once the run is over. */
  async run({ name, input }: ToolCall, task: TaskContext, step: Step): Promise<ToolOutcome> {
    const tool = this.byName.get(name);
    if (!tool) return this.outcome('error-text', `No such tool. The tools are: ${[...this.byName.keys()].join(', ')}`);
    if (!input) return this.outcome('error-text', 'The arguments must be a JSON object');
    await task.progress(`Using ${name}`);
    let result: unknown;
    try {
      result = await tool.run(input, task, step);
    } catch (error) {
      task.signal.throwIfAborted();
      const message = publicMessageOf(error);
      if (message === undefined) logger.error(`The tool ${name} threw: ${logLabelOf(task)}`, (error as Error)?.stack);
      return this.outcome('error-text', message ?? 'The tool failed');
    }
    return this.outcome('text', typeof result === 'string' ? result : resultText(result, tool, task));
  }

  private outcome(type: ToolOutcome['type'], text: string): ToolOutcome {
    // Chat completions have no field that marks a result as an error.
    return { type, value: clipped(type === 'text' ? text : `Error: ${text}`, this.resultCharacters) };
  }

  private add(wanted: string, tool: Tool): void {
    const base = wanted.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH);
    let name = base;
    for (let copy = 2; this.byName.has(name); copy++) name = `${base.slice(0, MAX_NAME_LENGTH - 4)}_${copy}`;
    this.byName.set(name, { ...tool, name });
  }
}

/** The work is done even if its result cannot be shown, and a model that took it for failed would do it again. */
function resultText(result: unknown, tool: Tool, task: TaskContext): string {
  try {
    return JSON.stringify(task.serialize(result, tool.serializerOptions)) ?? 'Done';
  } catch (error) {
    logger.error(`The result of the tool ${tool.name} cannot be shown: ${logLabelOf(task)}`, (error as Error).stack);
    return 'Done, but the result cannot be shown';
  }
}
