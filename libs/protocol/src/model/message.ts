export type Metadata = Record<string, unknown>;

/** One piece of content. Exactly one of `text`, `raw`, `url` and `data` is set. */
export interface Part {
  text?: string;
  /** A file's bytes, in base64. */
  raw?: string;
  url?: string;
  data?: unknown;
  filename?: string;
  mediaType?: string;
  metadata?: Metadata;
}

export type Role = 'ROLE_USER' | 'ROLE_AGENT';

export interface Message {
  messageId: string;
  contextId?: string;
  taskId?: string;
  role: Role;
  parts: Part[];
  metadata?: Metadata;
  extensions?: string[];
  referenceTaskIds?: string[];
}

/** The text parts of a message or artifact, one per line. */
export function textOf({ parts }: { parts: readonly Part[] }): string {
  return parts
    .filter((part) => part.text !== undefined)
    .map((part) => part.text)
    .join('\n');
}

/** The value of the first data part of a message or artifact. */
export function dataOf({ parts }: { parts: readonly Part[] }): unknown {
  return parts.find((part) => part.data !== undefined)?.data;
}

/** Parts that a skill outputs as they are. Without this mark, an object with a `text` or `url` key is ordinary data. */
export class Parts {
  constructor(readonly parts: Part[]) {}
}
