import {
  Fields,
  isStreaming,
  type Dialect,
  type EventWriter,
  type Operation,
  type ProtocolVersion,
  type Results,
  type UnaryOperation,
} from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { AgentRegistry } from '../agents/agent.registry.js';
import { Activities } from '../concurrency/activities.js';
import type { Call } from '../engine/call.js';
import type { StreamEntry } from '../engine/streams/task-stream.js';
import { AgentElsewhere } from './agent-elsewhere.js';
import { BindingSettings } from './bindings.settings.js';
import { untilExpiry } from './expiry.js';
import { Operations } from './operations.js';

/** What a binding knows of a request before its params are read. */
export interface Origin extends Omit<Call, 'agent' | 'version'> {
  /** The agent that the URL names, if it names one. */
  agent?: Agent;
  /** Set by a binding that has one address for all agents, where the `tenant` alone tells them apart. */
  servesAllAgents?: boolean;
  /** Those that the request asks for. */
  extensions?: string[];
}

export interface Request {
  operation: Operation;
  params: unknown;
  dialect: Dialect;
  /** Another dialect that the request may be in. The reply is in this one if it made the task. */
  alternative?: Dialect;
}

/** Until the reply is ready, or the stream has opened. */
export interface RequestActivity {
  kind: 'request';
  operation: Operation;
  version: ProtocolVersion;
  native?: { request: { headers?: unknown } };
  /** Empty until it is known. */
  agent: string;
}

interface ReplyHead {
  dialect: Dialect;
  /** Those that the request activated. */
  extensions?: string[];
}

export interface StreamReply extends ReplyHead {
  stream: AsyncIterable<StreamEntry[]>;
  write: EventWriter;
}

export type Reply = (ReplyHead & { result: unknown }) | StreamReply;

/** Takes a request through its dialect to its operation, whichever binding it came by. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly settings: BindingSettings,
    private readonly registry: AgentRegistry,
    private readonly operations: Operations,
    private readonly activities: Activities<RequestActivity>,
  ) {}

  dispatch(request: Request, origin: Origin): Promise<Reply> {
    const { operation, dialect } = request;
    const activity: RequestActivity = {
      kind: 'request',
      operation,
      version: dialect.version,
      native: origin.native,
      agent: '',
    };
    const reply = origin.memory.during(this.activities.run(activity, () => this.answer(request, origin, activity)));
    return origin.requestMemory?.during(reply) ?? reply;
  }

  private async answer(
    { operation, params, dialect, alternative }: Request,
    origin: Origin,
    activity: RequestActivity,
  ): Promise<Reply> {
    const fields = Fields.of(params, this.settings.limits);
    const agent = this.registry.select(origin.agent, fields.id('tenant'));
    if (agent !== (origin.agent ?? this.registry.defaultAgent) && !origin.servesAllAgents)
      throw new AgentElsewhere(agent.id);
    activity.agent = agent.id;
    const extensions = agent.activate(origin.extensions);
    if (operation === 'send' || operation === 'stream') agent.assertRequiredExtensions(extensions);
    const call: Call = Object.assign({}, origin, { agent, extensions, version: dialect.version });
    let writer = dialect;
    if (alternative) call.onFound = (task) => (writer = task.dialect === alternative.version ? alternative : dialect);

    if (!isStreaming(operation)) {
      const result = await this.operations.perform(operation, call, dialect.read[operation]!(fields));
      return { dialect: writer, extensions, result: written(writer, operation, result) };
    }
    const stream = untilExpiry(
      await this.operations.open(operation, call, dialect.read[operation]!(fields)),
      call.caller,
    );
    return { stream, dialect: writer, extensions, write: writer.eventWriter?.(operation) ?? writer.writeEvent };
  }
}

function written<O extends UnaryOperation>(dialect: Dialect, operation: O, result: Results[O]): unknown {
  const write = dialect.write[operation];
  return write ? write(result) : result;
}
