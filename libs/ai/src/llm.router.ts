import { checked } from '@a2a/server';
import { Logger } from '@nestjs/common';
import type { RoutingRequest, SkillRouter } from 'nest-a2a';
import { z } from 'zod';
import { describedSchema } from './described-schema.js';
import { cutOf } from './models/finish-reason.js';
import { ModelFailure } from './models/model.failure.js';
import { Model } from './models/model.js';
import { clipped, plainTextOf } from './prompt/content.js';
import { formatInstructions, readAnswer } from './prompt/structured-answer.js';
import type { LlmRouterOptions } from './router-options.interface.js';
import { llmRouterOptions } from './router.options.js';

const MESSAGE_CHARACTERS = 4000;
const logger = new Logger('A2aRouter');

/** An agent's `router` that lets a model choose the skill. When the model fails to, the default skill is taken. */
export function llmRouter(options: LlmRouterOptions): SkillRouter {
  const settings = checked(llmRouterOptions, options, 'options of the LLM router');
  const loading = Model.load(settings);
  loading.catch((error: Error) => logger.error(error.message));

  async function choose({ message, skills }: RoutingRequest): Promise<string> {
    const choice = z.object({ skill: z.enum(skills.map(({ id }) => id)) });
    const format = await describedSchema(choice, 'The choice');
    const catalogue = skills.map(({ id, description, examples }) => JSON.stringify({ id, description, examples }));
    const task = "Choose the skill that should handle the user's message. Do not answer the message. The skills are:";
    const reply = await (
      await loading
    ).call({
      system: [task, ...catalogue, settings.instructions, formatInstructions(format)].filter(Boolean).join('\n'),
      messages: [{ role: 'user', content: clipped(plainTextOf(message.parts), MESSAGE_CHARACTERS) }],
      format: format.jsonSchema,
      signal: AbortSignal.timeout(settings.timeoutMs),
    });
    const cut = cutOf(reply.finishReason);
    if (cut) throw new Error(cut);
    const verdict = await readAnswer(reply.text, format);
    if ('violations' in verdict) throw new Error('The model named none of the skills');
    return (verdict.value as z.output<typeof choice>).skill;
  }

  return async (request) => {
    if (request.skills.length < 2) return undefined;
    return choose(request).catch((error: Error) => {
      logger.warn(`No skill was chosen. ${error instanceof ModelFailure ? error.logLine : error.message}`);
      return undefined;
    });
  };
}
