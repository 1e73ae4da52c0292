import { isJsonObject, readEvent, type JsonObject, type StreamResponse } from '@a2a/protocol';
import { EventSourceParserStream } from 'eventsource-parser/stream';

export interface NumberedEvent {
  event: StreamResponse;
  /** The id to resume after, from an agent that numbers its events. */
  id?: string;
}

/** Keeps a frame that never ends from taking all memory. */
const MAX_FRAME_CHARACTERS = 2 ** 28;

/** The events of a response in JSON-RPC, or in REST as 1.0 has it. An error frame is thrown as the SDK would throw it. */
export async function* eventsIn(body: ReadableStream<Uint8Array>): AsyncGenerator<NumberedEvent, void> {
  const frames = body
    .pipeThrough(new TextDecoderStream())
    // Some agents leave out the blank line after their last frame.
    .pipeThrough(new TransformStream<string, string>({ flush: (text) => text.enqueue('\n\n') }))
    .pipeThrough(new EventSourceParserStream({ maxBufferSize: MAX_FRAME_CHARACTERS }));
  for await (const { id, data } of frames) if (data) yield { event: eventOf(JSON.parse(data)), id };
}

function eventOf(frame: unknown): StreamResponse {
  const { jsonrpc, result, error } = isJsonObject(frame) ? frame : ({} as JsonObject);
  if (isJsonObject(error)) {
    const failure = { envelopeCode: jsonrpc ? error.code : undefined, data: error.data ?? error.details };
    throw Object.assign(new Error(String(error.message)), failure);
  }
  try {
    return readEvent(jsonrpc ? result : frame);
  } catch (misfit) {
    // Its reason would blame the request.
    throw new Error(`An event cannot be read. ${(misfit as Error).message}`);
  }
}
