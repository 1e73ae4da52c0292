import type * as Sdk from 'ai';

/** One of the SDK's previous version streams text in the same form, and the SDK adapts the rest. */
export type LanguageModel = Extract<Sdk.LanguageModel, { specificationVersion: 'v3' }>;
type Stream = Awaited<ReturnType<LanguageModel['doStream']>>['stream'];
type Part = Stream extends ReadableStream<infer Chunk> ? Chunk : never;
type TextDelta = Extract<Part, { type: 'text-delta' }>;

/**
 * The same model, but its tokens go to `onText` straight from the provider, and on to the SDK as one piece. The SDK's
 * own streams cost more for each token than storing it does, and keep every one in memory.
 */
export function withTextTap(model: LanguageModel, onText: (text: string) => Promise<void>): LanguageModel {
  const { specificationVersion, provider, modelId, supportedUrls } = model;
  return {
    specificationVersion,
    provider,
    modelId,
    supportedUrls,
    doGenerate: (options) => model.doGenerate(options),
    async doStream(options) {
      const result = await model.doStream(options);
      return { ...result, stream: tapped(result.stream, onText) };
    },
  };
}

function tapped(stream: Stream, onText: (text: string) => Promise<void>): Stream {
  const source = stream.getReader();
  return new ReadableStream<Part>({
    async pull(controller) {
      let joined: TextDelta | undefined;
      for (;;) {
        const { value: part } = await source.read();
        if (part?.type === 'text-delta' && part.delta) await onText(part.delta);
        if (part?.type === 'text-delta' && !part.providerMetadata && (joined?.id ?? part.id) === part.id) {
          joined = { ...part, delta: (joined?.delta ?? '') + part.delta };
          continue;
        }
        if (joined) controller.enqueue(joined);
        return part ? controller.enqueue(part) : controller.close();
      }
    },
    cancel: (reason) => source.cancel(reason),
  });
}
