import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

/** Laying out megabytes of text on every chunk would freeze the page. */
const SHOWN_AT_FIRST = 20_000;

export function LongText({
  text,
  code,
  limit = SHOWN_AT_FIRST,
}: {
  text: string;
  code?: boolean;
  limit?: number;
}): VNode {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > limit;
  return (
    <div class={code ? 'text code' : 'text'} dir={code ? 'ltr' : 'auto'}>
      {isCut ? `${text.slice(0, limit)}… ` : text}
      {isCut && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </div>
  );
}

export function Json({ value }: { value: unknown }): VNode {
  return <LongText code text={JSON.stringify(value, undefined, 2)} />;
}
