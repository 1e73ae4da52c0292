import { randomUUID } from 'node:crypto';

/** One line of the answer of /api/chat. */
interface ChatLine {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: object } }[];
  };
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: string;
}

/** Posts to Ollama's /api/chat, and gives its answer in the form of chat completions. */
export function ollamaFetch(baseUrl: string): typeof fetch {
  const url = baseUrl.replace(/(\/v1)?\/*$/, '/api/chat');
  return async (_url, init) => {
    const response = await fetch(url, init);
    const { ok, status, headers, body } = response;
    if (!ok || !body) return Response.json({ error: { message: await response.text() } }, { status, headers });
    const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(linesAsEvents());
    return new Response(events, { headers: { 'content-type': 'text/event-stream' } });
  };
}

function linesAsEvents(): TransformStream<string, Buffer> {
  let rest = '';
  let calls = 0;
  const eventsOf = (lines: string[]): Buffer => {
    const chunks = lines.filter((line) => line.trim()).map((line) => chunkOf(parsed(line), () => calls++));
    return Buffer.from(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(''));
  };
  return new TransformStream({
    transform(text, controller) {
      const lines = (rest + text).split('\n');
      rest = lines.pop()!;
      controller.enqueue(eventsOf(lines));
    },
    flush: (controller) => controller.enqueue(eventsOf([rest])),
  });
}

/** The parser's own error would quote what the model wrote. */
function parsed(line: string): ChatLine {
  try {
    return JSON.parse(line) as ChatLine;
  } catch {
    return { error: 'A line of the answer is not JSON' };
  }
}

function chunkOf(
  { message, done_reason, prompt_eval_count, eval_count, error }: ChatLine,
  nextIndex: () => number,
): object {
  if (error) return { error: { message: error } };
  const tool_calls = message?.tool_calls?.map(({ id = randomUUID(), function: { name, arguments: input } }) => ({
    index: nextIndex(),
    id,
    function: { name, arguments: JSON.stringify(input ?? {}) },
  }));
  const delta = { content: message?.content, reasoning: message?.thinking, tool_calls };
  const usage = done_reason ? { prompt_tokens: prompt_eval_count, completion_tokens: eval_count } : undefined;
  return { choices: [{ delta, finish_reason: done_reason }], usage };
}
