import { a2aConfig, type A2aEnvironmentOptions, type AuthOptions } from 'nest-a2a';

export interface Config {
  http: { host: string; port: number };
  a2a: A2aEnvironmentOptions & { auth: AuthOptions; path: string };
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;

/** Reads HOST and PORT, and the module's own variables, such as DATABASE_URL, REDIS_URL, A2A_ROLE and A2A_TOKENS. */
export function appConfig(): Config {
  const http = { host: process.env.HOST || '127.0.0.1', port: Number(process.env.PORT || 3000) };
  const { a2a } = a2aConfig();
  // A public URL on another host means that a proxy lets others in.
  const isLocal = [http.host, URL.parse(a2a.publicUrl ?? '')?.hostname].every((host) => !host || LOOPBACK.test(host));
  if (!a2a.auth && !isLocal) {
    throw new Error('Other machines can reach this agent. Set A2A_TOKENS, A2A_API_KEYS or A2A_JWKS_URL');
  }
  const push = isLocal ? { allowHosts: ['127.0.0.1', 'localhost', '::1', ...(a2a.push?.allowHosts ?? [])] } : a2a.push;
  // Without credentials there is one user, who may as well be the operator.
  const console = a2a.auth ? true : { operator: (): boolean => true };
  return { http, a2a: { path: '/', auth: 'anonymous', singleUser: isLocal, console, ...a2a, push } };
}
