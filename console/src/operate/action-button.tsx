import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Problem } from '../shell/problem.js';
import { act } from './operator-api.js';

interface ActionProps {
  path: string;
  /** Asked first, for what cannot be undone. */
  question?: string;
  children: string;
}

export function ActionButton({ path, question, children }: ActionProps): VNode {
  const [error, setError] = useState<Error>();
  const perform = (): void => {
    setError(undefined);
    if (!question || confirm(question)) act(path).catch(setError);
  };
  return (
    <>
      <button type="button" class="small" onClick={perform}>
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}
