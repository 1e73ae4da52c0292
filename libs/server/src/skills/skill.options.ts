import { isStorableId } from '@a2a/protocol';
import { z } from 'zod';
import { agentId } from '../options/agent.options.js';
import { count, mediaTypes, text, timerMs } from '../options/schema-types.js';
import { isSchema, type Schema } from './input/schema.js';

const queueing = {
  /** Runs of one turn before a throw fails the task. 1 unless set. */
  attempts: count.optional(),
  /** The pause before the second attempt, which doubles for each further one. 1,000 unless set. */
  backoffMs: timerMs.optional(),
  /** Tasks of this skill that one worker runs at once. 100 unless set. */
  concurrency: count.optional(),
  /** When a worker is full, the skill with the highest priority gets its next free slot. 0 unless set. */
  priority: z.int().optional(),
  /** At most `max` runs start in each `perMs`, over all workers. */
  rateLimit: z.strictObject({ max: count, perMs: count }).optional(),
};

export const skillOptions = z
  .strictObject({
    id: text.max(128).refine(isStorableId, 'must not hold control characters'),
    description: text,
    name: text.optional(),
    tags: z.array(text).optional(),
    examples: z.array(text).optional(),
    /** The id of its agent, where that is not the default one. */
    agent: agentId.optional(),
    /** Exists only for identified callers with its `scopes`, who find it on the extended card. */
    hidden: z.boolean().optional(),
    /** Takes the messages that name no skill. */
    default: z.boolean().optional(),
    /** Checks the message's data before a task exists, and makes it the method's first argument. */
    input: z
      .custom<Schema>(isSchema, 'must be a class with class-validator decorators or a Standard Schema')
      .optional(),
    /** The media types that it takes, such as `image/*`. Others are refused. */
    inputModes: mediaTypes.optional(),
    outputModes: mediaTypes.optional(),
    /** A caller needs all of these to begin or continue a task. */
    scopes: z.array(text).min(1).optional(),
    /** The running time of one turn. */
    timeLimitMs: timerMs.optional(),
    /** Runs on a worker, and is resumed by another if that one dies. */
    durable: z.boolean().optional(),
    ...queueing,
  })
  .superRefine((options, context) => {
    for (const name of Object.keys(queueing) as (keyof typeof queueing)[]) {
      if (options.durable || options[name] === undefined) continue;
      context.addIssue({ code: 'custom', path: [name], message: 'needs durable: true' });
    }
  });

export type SkillOptions = z.output<typeof skillOptions>;
