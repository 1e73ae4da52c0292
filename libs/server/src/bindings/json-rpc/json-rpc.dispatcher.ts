import { isStreaming, resolveMethod } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { BindingSettings } from '../bindings.settings.js';
import { Dispatcher, type Origin, type Reply } from '../dispatcher.js';
import type { JsonRpcRequest } from '../json-rpc-envelope.js';

/** Finds a JSON-RPC method's dialect and operation, whatever connection it came on. */
@Injectable()
export class JsonRpcDispatcher {
  constructor(
    private readonly settings: BindingSettings,
    private readonly dispatcher: Dispatcher,
  ) {}

  streams(method: string, requestedVersion: string | undefined): boolean {
    return isStreaming(resolveMethod(method, requestedVersion, this.settings.versions).operation);
  }

  dispatch({ method, params }: JsonRpcRequest, requestedVersion: string | undefined, origin: Origin): Promise<Reply> {
    return this.dispatcher.dispatch(
      { params, ...resolveMethod(method, requestedVersion, this.settings.versions) },
      origin,
    );
  }
}
