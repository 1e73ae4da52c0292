/** Set either `command` or `url`. */
export interface McpServerOptions {
  /** A program that speaks MCP on its standard input and output. @default none */
  command?: string;
  /** The program's arguments. @default none */
  args?: string[];
  /** The program's variables. Of this process's own it gets only PATH, HOME and the like. @default none */
  env?: Record<string, string>;
  /** The folder that the program runs in. @default this process's */
  cwd?: string;
  /** A streamable HTTP endpoint. @default none */
  url?: string;
  /** Sent with every request to `url`. @default none */
  headers?: Record<string, string>;
  /** Offers the model only the tools of these names. @default all */
  tools?: string[];
  /** How long a request may go without an answer or progress. @default 60_000 */
  timeoutMs?: number;
}
