/** What authentication learnt about a caller. It is stored with the task, so it must hold no credentials. */
export interface Identity {
  id?: string | number | null;
  scopes?: string[];
  claims?: Record<string, unknown>;
}

export interface Caller {
  kind: 'identified' | 'anonymous' | 'host';
  id: string;
  scopes: string[];
  claims: Record<string, unknown>;
}
