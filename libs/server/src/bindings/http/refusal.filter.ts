import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { BindingName } from '../../options/binding.options.js';
import { callerErrorOf } from '../caller-error.js';
import { errorReply, idOf } from '../json-rpc/envelope.js';
import { restErrorOf } from '../rest/rest-format.js';
import { HttpExchange } from './http-exchange.js';

/** What an interceptor throws if it sets a header after the handler, which by then has answered or is streaming. */
class HeadersSent {
  static [Symbol.hasInstance](error: unknown): boolean {
    return (error as NodeJS.ErrnoException | undefined)?.code === 'ERR_HTTP_HEADERS_SENT';
  }
}

/**
 * Says a refusal by the host's guards or interceptors in the binding's form, under the host's status. Errors of the
 * host's own types are left to its filters, since only they know what those mean.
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
