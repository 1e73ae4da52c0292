import type { A2aErrorReason } from '@a2a/protocol';
import { ERROR_CODES } from '@a2a/protocol/card';
import { A2aClientError, type A2aClientErrorDetails } from '../client.error.js';
import type { A2aClientOptions } from '../client.options.js';

export type HttpOptions = Pick<A2aClientOptions, 'url' | 'name' | 'auth' | 'headers' | 'fetch'>;

interface NetworkFailure {
  message?: string;
  code?: string;
  syscall?: string;
  cause?: NetworkFailure;
  errors?: NetworkFailure[];
}

const BUSY_STATUSES = new Set([408, 429, 502, 503, 504]);
const TELLING_REASONS: A2aErrorReason[] = ['UNAUTHENTICATED', 'PERMISSION_DENIED', 'REQUEST_TOO_LARGE'];

/** HTTP to one agent: its credentials, and network failures as typed errors. */
export class AgentHttp {
  readonly name: string;
  readonly url: URL;

  constructor(private readonly options: HttpOptions) {
    const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
      const subject = options.name ? `The URL of agent "${options.name}"` : "An agent's URL";
      throw new TypeError(`${subject} must start with http:// or https://, and hold no user name or password`);
    }
    this.url = url;
    this.name = options.name ?? url.host + url.pathname.replace(/\/$/, '');
  }

  get hasCredentials(): boolean {
    return Boolean(this.options.auth ?? this.options.headers);
  }

  error(reason: A2aClientError['reason'], message: string, details?: A2aClientErrorDetails): A2aClientError {
    return new A2aClientError(this.name, reason, message, details);
  }

  /** The error that a response's status stands for, if the status says enough. */
  refusal({ status, headers }: Response, message = `HTTP ${status}`, cause?: unknown): A2aClientError | undefined {
    const reason = BUSY_STATUSES.has(status)
      ? 'UNAVAILABLE'
      : TELLING_REASONS.find((candidate) => ERROR_CODES[candidate].http === status);
    const retryAfterMs = Number(headers.get('retry-after')) * 1000 || undefined;
    return reason && this.error(reason, message, { httpStatus: status, retryAfterMs, cause });
  }

  async anonymous(url: string | URL, init: RequestInit): Promise<Response> {
    try {
      return await (this.options.fetch ?? fetch)(url, init);
    } catch (error) {
      init.signal?.throwIfAborted();
      throw this.networkError(error);
    }
  }

  /** Never follows a redirect, which would carry an API key to wherever it points. */
  async authenticated(url: string | URL, init: RequestInit, apiKeyHeader = 'X-API-Key'): Promise<Response> {
    const { auth } = this.options;
    const attempt = async (refresh: boolean): Promise<Response> => {
      const headers = new Headers(this.options.headers);
      if (auth && 'apiKey' in auth) headers.set(auth.header ?? apiKeyHeader, auth.apiKey);
      else if (auth) {
        const token = typeof auth.bearer === 'function' ? await auth.bearer({ refresh }) : auth.bearer;
        headers.set('Authorization', `Bearer ${token}`);
      }
      new Headers(init.headers).forEach((value, name) => headers.set(name, value));
      return this.anonymous(url, { ...init, headers, redirect: 'manual' });
    };
    const response = await attempt(false);
    if (response.status !== 401 || !auth || 'apiKey' in auth || typeof auth.bearer !== 'function') return response;
    await response.body?.cancel();
    return attempt(true);
  }

  networkError(error: unknown): A2aClientError {
    const outer = error as NetworkFailure;
    const { message, code, syscall } = outer.cause?.errors?.[0] ?? outer.cause ?? outer;
    const neverConnected = syscall === 'connect' || syscall === 'getaddrinfo' || code === 'UND_ERR_CONNECT_TIMEOUT';
    return neverConnected
      ? this.error('UNREACHABLE', `Cannot connect (${message})`, { cause: error })
      : this.error('CONNECTION_LOST', `The connection failed (${message})`, { cause: error });
  }
}
