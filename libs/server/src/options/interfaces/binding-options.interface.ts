export interface BindingOptions {
  /** Serves the REST binding, which only protocol 1.0 has. @default true */
  rest?: boolean;
  /** Serves the events feed at `<path>/events`. @default true */
  events?: boolean;
  /** Serves WebSockets at `<path>/ws`. @default true */
  webSocket?: boolean | WebSocketOptions;
}

export interface WebSocketOptions {
  /** The origins whose web pages may connect, beside the agent's own. */
  origins: string[];
}
