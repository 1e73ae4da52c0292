import { A2aError } from '@a2a/protocol';
import { valueOf, type Verdict } from '@a2a/server';
import type { DescribedSchema } from '../described-schema.js';

/** Providers that cannot enforce a format still follow one that the instructions give. */
export function formatInstructions({ jsonSchema }: DescribedSchema): string {
  return `Give your final answer as JSON alone, meeting this JSON Schema:\n${JSON.stringify(jsonSchema)}`;
}

/** Reads a model's answer as a skill reads JSON that a caller sent as text. */
export async function readAnswer(text: string, { check }: DescribedSchema): Promise<Verdict> {
  try {
    return { value: await valueOf({ parts: [{ text }] }, check, 'answer') };
  } catch (error) {
    if (!(error instanceof A2aError)) throw error;
    return { violations: error.details.violations ?? [] };
  }
}
