import { A2aError } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { callersBySecret } from '../../auth/secret.auth.js';
import type { HttpExchange } from '../../bindings/http/http-exchange.js';
import { assertNotRebound } from '../../bindings/http/rebinding.js';
import type { Caller } from '../../options/caller.js';
import type { OperatorSettings } from '../../options/console.options.js';
import { ConsoleSettings } from '../console.settings.js';
import { OPERATOR_TOKEN_HEADER } from '../page.contract.js';
import { isFromAnotherOrigin } from './same-origin.js';

/** Gives the operator's name, or nothing for anyone else. */
type Recognise = (exchange: HttpExchange, identify: () => Promise<Caller>) => Promise<string | undefined>;

/** Stands before everything that sees across callers. */
@Injectable()
export class OperatorGate {
  private readonly recognise: Recognise;

  constructor(private readonly settings: ConsoleSettings) {
    this.recognise = recogniserOf(settings.console?.operator);
  }

  /** Returns the operator's name, or throws. `identify` runs the agent's own authentication, for a check that needs it. */
  async admit(exchange: HttpExchange, identify: () => Promise<Caller>): Promise<string> {
    // A page has no token, but a function may go by the address that a request comes from.
    assertNotRebound(exchange.incoming, this.settings, typeof this.settings.console?.operator === 'function');
    if (isFromAnotherOrigin(exchange.incoming.headers, this.settings.publicUrl)) {
      const advice = 'Behind a proxy that rewrites Host, set publicUrl';
      throw new A2aError('PERMISSION_DENIED', `This request came from a page of another origin. ${advice}`);
    }
    const operator = await this.recognise(exchange, identify);
    if (operator === undefined) throw new A2aError('PERMISSION_DENIED', 'This part of the console is for operators');
    return operator;
  }
}

function recogniserOf(check: OperatorSettings | undefined): Recognise {
  if (!check) return async () => undefined;
  if (typeof check === 'function') {
    return async ({ request }) => (((await check(request)) as unknown) === true ? 'operator' : undefined);
  }
  if ('tokens' in check) {
    const holderOf = callersBySecret(check.tokens);
    return async (exchange) => holderOf(exchange.header(OPERATOR_TOKEN_HEADER))?.id;
  }
  return async (_exchange, identify) => {
    const { id, scopes } = await identify();
    return scopes.includes(check.scope) ? id : undefined;
  };
}
