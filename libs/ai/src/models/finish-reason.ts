import type * as Sdk from 'ai';

/** What some servers say in place of `stop`. */
const ORDINARY_END = /^(stop|stop_sequence|end|end_turn|eos|eos_token)$/i;

const CUTS: Record<string, string | undefined> = {
  'content-filter': "The model's answer was refused or stopped by its provider's content filter",
  length: "The model's answer was cut off at its token limit",
};

/** Throws if the provider broke off, or did not say that it had finished. The same request may succeed later. */
export function assertFinished({ finishReason, rawFinishReason, toolCalls }: Sdk.StepResult<Sdk.ToolSet>): void {
  if (finishReason === 'stop' || CUTS[finishReason]) return;
  if (finishReason === 'tool-calls' && toolCalls.length > 0) return;
  if (finishReason === 'other' && ORDINARY_END.test(rawFinishReason ?? '')) return;
  throw new Error(`The reply ended with the finish reason ${rawFinishReason || 'missing'}`);
}

/** Why a reply is not whole, if the provider cut it on purpose. */
export function cutOf(finishReason: string): string | undefined {
  return CUTS[finishReason];
}
