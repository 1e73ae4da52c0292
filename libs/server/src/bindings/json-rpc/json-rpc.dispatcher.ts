import { Fields, isStreaming, resolveMethod, type Dialect, type UnaryOperation } from '@a2a/protocol';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../options/module.options.js';
import type { Call } from '../../tasks/call.js';
import { Operations } from '../../tasks/operations.js';
import type { TaskStream } from '../../tasks/task-stream.js';
import type { JsonRpcRequest } from './envelope.js';

export type Dispatched = { result: unknown } | { stream: TaskStream; dialect: Dialect };

/** Takes a JSON-RPC request through its dialect to its operation, whatever connection it came on. */
@Injectable()
export class JsonRpcDispatcher {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly operations: Operations,
  ) {}

  async dispatch(
    { method, params }: JsonRpcRequest,
    requestedVersion: string | undefined,
    origin: Omit<Call, 'version'>,
  ): Promise<Dispatched> {
    const { dialect, operation } = resolveMethod(method, requestedVersion, this.settings.versions);
    const call = { ...origin, version: dialect.version };
    const fields = Fields.of(params, this.settings.limits);
    if (!isStreaming(operation)) return { result: await this.perform(operation, call, dialect, fields) };
    return { stream: await this.operations.open(operation, call, dialect.read[operation]!(fields)), dialect };
  }

  private async perform<O extends UnaryOperation>(
    operation: O,
    call: Call,
    dialect: Dialect,
    fields: Fields,
  ): Promise<unknown> {
    const result = await this.operations.perform(operation, call, dialect.read[operation]!(fields));
    const write = dialect.write[operation];
    return write ? write(result) : result;
  }
}
