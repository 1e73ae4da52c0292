import type { ClassSerializerContextOptions } from '@nestjs/common';
import type { Step, TaskContext } from 'nest-a2a';

/** Something that a model can call. */
export interface Tool {
  /** Those of its method's `@SerializeOptions()`. */
  serializerOptions?: ClassSerializerContextOptions;
  name: string;
  description?: string;
  jsonSchema: object;
  /** It stores its own steps, and is run again on a resumed task to rebuild what it keeps in memory. */
  hasOwnSteps?: boolean;
  /** Resolves to text or a JSON value. The model is told what a `SkillError` says, and nothing of other errors. */
  run(input: Record<string, unknown>, task: TaskContext, step: Step): unknown;
}

export interface ToolSource {
  /** Put before the name of a tool that has the same name as another source's. */
  readonly name: string;
  tools(task: TaskContext): Tool[] | Promise<Tool[]>;
  close?(): Promise<void>;
}

export const NO_INPUT = { type: 'object', properties: {} };

/** The schema of an input whose fields are all text. */
export function textFields(descriptions: Record<string, string>, required = Object.keys(descriptions)): object {
  const fields = Object.entries(descriptions).map(([name, description]) => [name, { type: 'string', description }]);
  return { type: 'object', properties: Object.fromEntries(fields) as object, required };
}

export interface ToolCall {
  id: string;
  name: string;
  /** Undefined where the model wrote something other than a JSON object. */
  input?: Record<string, unknown>;
}

/** What the model is told of a call. */
export interface ToolOutcome {
  type: 'text' | 'error-text';
  value: string;
}
