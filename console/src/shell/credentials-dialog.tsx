import { batch } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { callerSecret, isAsking, operatorToken, presentation, scheme } from './credentials.js';
import { setup } from './setup.js';

export function CredentialsDialog(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const save = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const read = (name: string): string => (form.get(name) as string | null)?.trim() ?? '';
    batch(() => {
      // A header copied whole begins with the scheme.
      const { prefix } = presentation.value;
      callerSecret.value = read('caller').slice(read('caller').startsWith(prefix) ? prefix.length : 0);
      operatorToken.value = read('operator');
    });
    dialog.current?.close();
  };

  return (
    <dialog ref={dialog} aria-labelledby="credentials-title" onClose={() => (isAsking.value = false)}>
      <form class="stack" onSubmit={save}>
        <h2 id="credentials-title">Credentials</h2>
        <Secret name="caller" label={presentation.value.label} value={callerSecret.value}>
          {scheme.value ? 'Sent with each request, as any client sends it.' : 'The card asks for none.'}
        </Secret>
        {setup.operator === 'token' && (
          <Secret name="operator" label="Operator token" value={operatorToken.value}>
            Opens the tasks of all callers.
          </Secret>
        )}
        <p class="hint">They are forgotten when this page is closed or reloaded.</p>
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button class="primary">Save</button>
        </div>
      </form>
    </dialog>
  );
}

function Secret(props: { name: string; label: string; value: string; children: string }): VNode {
  return (
    <label class="field">
      <span>{props.label}</span>
      <input
        type="password"
        name={props.name}
        defaultValue={props.value}
        autocomplete="off"
        pattern="[ -~]*"
        title="Printable ASCII characters"
      />
      <small>{props.children}</small>
    </label>
  );
}

export function CredentialsButton({ children = 'Enter credentials' }: { children?: string }): VNode {
  return (
    <button type="button" onClick={() => (isAsking.value = true)}>
      {children}
    </button>
  );
}
