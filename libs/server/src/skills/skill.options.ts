import { isStorableId } from '@a2a/protocol';
import { z } from 'zod';
import { agentId } from '../options/agent.options.js';
import type { Accepted, Agree, Published } from '../options/agreement.js';
import { count, mediaTypes, text, timerMs } from '../options/schema-types.js';
import { isSchema, type Schema } from './input/schema.js';
import type { SkillOptions } from './skill-options.interface.js';

const queueing = {
  attempts: count.optional(),
  backoffMs: timerMs.optional(),
  concurrency: count.optional(),
  priority: z.int().optional(),
  rateLimit: z.strictObject({ max: count, perMs: count }).optional(),
};

export const skillOptions = z
  .strictObject({
    id: text.max(128).refine(isStorableId, 'must not hold control characters'),
    description: text,
    name: text.optional(),
    tags: z.array(text).optional(),
    examples: z.array(text).optional(),
    agent: agentId.optional(),
    hidden: z.boolean().optional(),
    default: z.boolean().optional(),
    input: z
      .custom<Schema>(isSchema, 'must be a class with class-validator decorators or a Standard Schema')
      .optional(),
    inputModes: mediaTypes.optional(),
    outputModes: mediaTypes.optional(),
    scopes: z.array(text).min(1).optional(),
    timeLimitMs: timerMs.optional(),
    durable: z.boolean().optional(),
    ...queueing,
  })
  .superRefine((options, context) => {
    for (const name of Object.keys(queueing) as (keyof typeof queueing)[]) {
      if (options.durable || options[name] === undefined) continue;
      context.addIssue({ code: 'custom', path: [name], message: 'needs durable: true' });
    }
  });

export type Agreement = Agree<Published<SkillOptions>, Accepted<typeof skillOptions>>;
