import { SetMetadata } from '@nestjs/common';
import type { Schema } from 'nest-a2a';

export const AGENT_TOOL = 'a2a:tool';

export interface ToolOptions {
  /** What the model calls it by. @default the method's name */
  name?: string;
  /** Tells the model when to call it. */
  description: string;
  /** Describes an object, and checks the model's arguments. @default none, so the tool takes no arguments */
  input?: Schema;
}

/**
 * Offers a provider's method to the LLM skills that list the provider in `tools`. It is called with the checked input,
 * the `TaskContext` and the `Step`.
 */
export function AgentTool(options: ToolOptions): MethodDecorator {
  return SetMetadata(AGENT_TOOL, options);
}
