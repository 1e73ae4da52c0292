import { A2aError, dialectFor, DIALECTS, isTerminal, type EventWriter, type StreamResponse } from '@a2a/protocol';
import { Get, Req, Res } from '@nestjs/common';
import type { StreamEntry } from '../../engine/streams/task-stream.js';
import { BindingSettings } from '../bindings.settings.js';
import { Dispatcher, type Origin, type StreamReply } from '../dispatcher.js';
import { BindingController } from '../http/binding-controller.decorator.js';
import { restErrorOf } from '../http/http-error.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../http/http-exchange.js';
import { HttpGate } from '../http/http-gate.js';
import { SseGateway, type SseFormat } from '../http/sse.gateway.js';
import { errorReply } from '../json-rpc-envelope.js';
import { merged } from './merged.js';

const MAX_TASKS = 200;

const STREAM_RESPONSES: SseFormat = { bare: true, results: ({ event }) => [event], error: restErrorOf };

/** One stream of the events of several tasks, through their questions and to their ends. */
@BindingController('events')
export class EventsController {
  constructor(
    private readonly settings: BindingSettings,
    private readonly gate: HttpGate,
    private readonly dispatcher: Dispatcher,
    private readonly sse: SseGateway,
  ) {}

  @Get('events')
  async follow(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    const exchange = new HttpExchange(request, response);
    try {
      const origin = await this.gate.admit(exchange, EventsController, 'follow');
      const { version } = exchange;
      const isCurrent = version !== undefined && dialectFor(version, this.settings.versions).version === '1.0';
      const streams = await this.subscribe(exchange, origin);
      void this.sse.send(exchange, merged(streams), isCurrent ? STREAM_RESPONSES : notifications());
    } catch (thrown) {
      this.gate.refuse(exchange, thrown);
    }
  }

  /** Those that did open are closed with the response, even if another is refused. */
  private subscribe(exchange: HttpExchange, origin: Origin): Promise<StreamReply['stream'][]> {
    const query = exchange.query();
    const closed = new Promise<void>((resolve) => exchange.onClose(resolve));
    const onHangUp = (listener: () => void): void => void closed.then(listener);
    return Promise.all(
      taskIdsIn(query).map(async (id) => {
        const params = { id, tenant: query.get('tenant') };
        const reply = await this.dispatcher.dispatch(
          { dialect: DIALECTS['1.0'], operation: 'subscribe', params },
          { ...origin, onHangUp, lastEventId: undefined, untilEnd: true },
        );
        return (reply as StreamReply).stream;
      }),
    );
  }
}

function taskIdsIn(query: URLSearchParams): string[] {
  const given = query.getAll('task_ids').flatMap((list) => list.split(','));
  const ids = [...new Set(given.map((id) => id.trim()).filter(Boolean))];
  if (ids.length === 0 || ids.length > MAX_TASKS) {
    throw A2aError.invalidField('task_ids', `must name from 1 to ${MAX_TASKS} tasks`);
  }
  return ids;
}

/** Each frame is a JSON-RPC notification of a 0.1 event. */
function notifications(): SseFormat {
  const writers = new Map<string, EventWriter>();
  const writerOf = ({ task, statusUpdate, artifactUpdate }: StreamResponse): EventWriter => {
    const id = task?.id ?? (statusUpdate ?? artifactUpdate)!.taskId;
    if (!writers.has(id)) writers.set(id, DIALECTS['0.1'].eventWriter!('subscribe'));
    return writers.get(id)!;
  };
  const results = ({ event }: StreamEntry): object[] => {
    const state = (event.task ?? event.statusUpdate)?.status.state;
    return (writerOf(event)(event, state !== undefined && isTerminal(state)) as object[]).map((update) => ({
      jsonrpc: '2.0',
      method: 'tasks/event',
      params: { type: 'artifact' in update ? 'artifact' : 'status', ...update },
    }));
  };
  return { bare: true, results, error: (error) => errorReply(null, error) };
}
