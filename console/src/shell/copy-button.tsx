import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

/** Browsers offer the clipboard only on HTTPS and on loopback. Elsewhere the text is there to select. */
export function CopyButton({ text, label }: { text: () => string; label: string }): VNode | null {
  const [outcome, setOutcome] = useState<string>();
  if (!isSecureContext) return null;
  const copy = (): void =>
    void navigator.clipboard.writeText(text()).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    <button type="button" class="small" onClick={copy} onBlur={() => setOutcome(undefined)} aria-live="polite">
      {outcome ?? label}
    </button>
  );
}
