import type { Requests, Results, StreamingOperation, UnaryOperation } from '@a2a/protocol';
import { Injectable } from '@nestjs/common';
import { CardService } from '../cards/card.service.js';
import type { Call } from '../engine/call.js';
import { Conversations } from '../engine/conversations.js';
import { TaskService } from '../engine/intake/task.service.js';
import type { TaskStream } from '../engine/streams/task-stream.js';
import { PushConfigs } from '../webhooks/configs/push-configs.js';

type Unary = { [O in UnaryOperation]: (call: Call, request: Requests[O]) => Promise<Results[O]> };
type Streaming = { [O in StreamingOperation]: (call: Call, request: Requests[O]) => Promise<TaskStream> };

/** The protocol's operations by name: all that a binding knows of the layers below. */
@Injectable()
export class Operations {
  private readonly unary: Unary;
  private readonly streaming: Streaming;

  constructor(tasks: TaskService, conversations: Conversations, push: PushConfigs, cards: CardService) {
    this.unary = {
      send: (call, request) => tasks.send(call, request, push),
      get: (call, request) => tasks.get(call, request),
      list: (call, request) => conversations.list(call, request),
      cancel: (call, request) => tasks.cancel(call, request),
      createPushConfig: (call, request) => push.create(call, request),
      getPushConfig: (call, request) => push.get(call, request),
      listPushConfigs: (call, request) => push.list(call, request),
      deletePushConfig: (call, request) => push.delete(call, request),
      extendedCard: (call) => cards.extendedCard(call),
    };
    this.streaming = {
      stream: (call, request) => tasks.stream(call, request, push),
      subscribe: (call, request) => tasks.subscribe(call, request),
    };
  }

  perform<O extends UnaryOperation>(operation: O, call: Call, request: Requests[O]): Promise<Results[O]> {
    return this.unary[operation](call, request);
  }

  open<O extends StreamingOperation>(operation: O, call: Call, request: Requests[O]): Promise<TaskStream> {
    return this.streaming[operation](call, request);
  }
}
