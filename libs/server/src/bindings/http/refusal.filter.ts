import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { BindingName } from '../../options/binding.options.js';
import { callerErrorOf } from '../caller-error.js';
import { errorReply, idOf } from '../json-rpc-envelope.js';
import { restErrorOf } from './http-error.js';
import { HttpExchange } from './http-exchange.js';

/** What an interceptor throws if it sets a header after the handler, which by then has answered or is streaming. */
class HeadersSent {
  static [Symbol.hasInstance](error: unknown): boolean {
    return (error as NodeJS.ErrnoException | undefined)?.code === 'ERR_HTTP_HEADERS_SENT';
  }
}

/**
 * Returns a refusal by the app's guards or interceptors as an A2A error, with the same status. Errors of the
 * app's own types are left to its filters, since only they know what those mean.
 */
@Catch(HttpException, HeadersSent)
export class RefusalFilter implements ExceptionFilter {
  constructor(private readonly binding: BindingName) {}

  catch(refusal: HttpException | HeadersSent, host: ArgumentsHost): void {
    if (!(refusal instanceof HttpException)) return;
    const exchange = new HttpExchange(host.getArgByIndex(0), host.getArgByIndex(1));
    const error = callerErrorOf(refusal);
    const body = this.binding === 'jsonRpc' ? errorReply(idOf(exchange.body().json), error) : restErrorOf(error);
    exchange.sendJson(refusal.getStatus(), body);
  }
}
