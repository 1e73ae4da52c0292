import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Badge } from '../content/badge.js';
import { counted, formatDuration } from '../content/format.js';
import { LongText } from '../content/long-text.js';
import { memberOf } from '../forms/json-schema.js';
import { stateName, textOf, type StreamResponse } from '../protocol.js';
import { CopyButton } from '../shell/copy-button.js';
import { jsonIn } from '../shell/refusal.js';
import type { Exchange, Frame } from './exchange.js';
import { Following } from './following.js';

export function WirePanel({ exchanges }: { exchanges: Exchange[] }): VNode {
  return (
    <section class="wire" aria-labelledby="wire-title">
      <header class="panel-head">
        <h2 id="wire-title">On the wire</h2>
        <span class="hint">JSON-RPC, A2A 1.0</span>
      </header>
      {exchanges.length === 0 ? (
        <p class="empty">Each request appears here as a curl command, with the frames that came back.</p>
      ) : (
        <Following class="exchanges" label="Requests" role="group" restartOn={exchanges.length}>
          {exchanges.map((exchange) => (
            <ExchangeView key={exchange.id} exchange={exchange} isLast={exchange === exchanges.at(-1)} />
          ))}
        </Following>
      )}
    </section>
  );
}

function ExchangeView({ exchange, isLast }: { exchange: Exchange; isLast: boolean }): VNode {
  const [frames, status] = [exchange.frames.value, exchange.status.value];
  const dropped = (frames.at(0)?.number ?? 1) - 1;
  return (
    <details class="exchange" open={isLast}>
      <summary>
        <strong>{exchange.method}</strong>
        <span class="hint">{counted(dropped + frames.length, 'frame')}</span>
        {status && <Badge tone={status < 400 ? 'plain' : 'bad'}>{`${status}`}</Badge>}
      </summary>
      <div class="curl">
        <Raw label="curl command" text={exchange.curl} limit={1000} />
        <CopyButton label="Copy curl" text={() => exchange.curl} />
      </div>
      {dropped > 0 && <p class="hint">Only the last {frames.length} frames are kept.</p>}
      {frames.map((frame) => (
        <FrameView key={frame.number} frame={frame} />
      ))}
    </details>
  );
}

function FrameView({ frame: { id, ms, data } }: { frame: Frame }): VNode {
  const [isOpen, setOpen] = useState(false);
  const reply = useMemo(() => jsonIn(data), [data]);
  const result = memberOf(reply, 'result') as StreamResponse | undefined;
  const event = id === undefined ? undefined : result;
  return (
    <details class="frame" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {id !== undefined && <code class="hint">{id}</code>}
        <code>{event ? Object.keys(event)[0] : result ? 'result' : 'error'}</code>
        <bdi class="hint gist">{event && gistOf(event)}</bdi>
        <span class="hint">{formatDuration(ms)}</span>
      </summary>
      {isOpen && <Raw label="Frame" text={JSON.stringify(reply, undefined, 2) ?? data} />}
    </details>
  );
}

function gistOf({ task, statusUpdate, artifactUpdate, message }: StreamResponse): string | undefined {
  const state = (task ?? statusUpdate)?.status.state;
  const content = artifactUpdate?.artifact ?? message;
  return state ? stateName(state) : content && textOf(content).slice(0, 80);
}

/** Its lines are not wrapped, so it takes the focus in order to be scrolled. */
function Raw({ label, text, limit }: { label: string; text: string; limit?: number }): VNode {
  return (
    <div class="text code raw" role="group" aria-label={label} tabIndex={0}>
      <LongText text={text} limit={limit} />
    </div>
  );
}
