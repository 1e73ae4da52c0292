import type { A2aListenerOptions } from 'nest-a2a/listener';

export interface Config {
  http: { host: string; port: number };
  listener: A2aListenerOptions;
}

const SAMPLE_AGENT = 'http://127.0.0.1:3000';

/** Reads HOST, PORT, LISTENER_URL, LISTENER_TOKEN, AGENT_URL and AGENT_UNSIGNED. */
export function appConfig(): Config {
  const { HOST, PORT, LISTENER_URL, LISTENER_TOKEN, AGENT_URL, AGENT_UNSIGNED } = process.env;
  const http = { host: HOST || '127.0.0.1', port: Number(PORT || 3001) };
  if ((http.host !== '127.0.0.1' || LISTENER_URL) && !(LISTENER_URL && LISTENER_TOKEN)) {
    throw new Error('Other machines may reach this listener. Set both LISTENER_URL and LISTENER_TOKEN');
  }
  const agent = {
    url: AGENT_URL || SAMPLE_AGENT,
    token: LISTENER_TOKEN || 'local-listener-token',
    unsigned: AGENT_UNSIGNED === 'true',
  };
  return { http, listener: { url: LISTENER_URL || `http://127.0.0.1:${http.port}/notify`, agents: { agent } } };
}
