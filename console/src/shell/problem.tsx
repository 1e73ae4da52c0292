import type { ComponentChildren, VNode } from 'preact';
import { CredentialsButton } from './credentials-dialog.js';
import { needsCredentials } from './refusal.js';

export function Problem({ error, children }: { error?: Error; children?: ComponentChildren }): VNode | null {
  if (!error) return null;
  return (
    <div class="problem" role="alert">
      <p>{error.message}</p>
      {needsCredentials(error) && <CredentialsButton />}
      {children}
    </div>
  );
}
