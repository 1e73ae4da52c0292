// What the page and the server agree on. The page's bundle includes this file, so it imports nothing.

/** What the server writes into the page. */
export interface PageSetup {
  /** The default agent's id comes first. */
  agents: string[];
  /** How operators are recognised. Absent when there is no operator's API. */
  operator?: 'token' | 'function';
}

export const SETUP_ELEMENT_ID = 'setup';

/** Apart from `Authorization`, which the app's own guards may want for themselves. */
export const OPERATOR_TOKEN_HEADER = 'a2a-operator-token';
