import { freePort } from '../../test/support/index.js';
import { GrpcCaller } from '../callers/grpc.js';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { OldDialectCaller } from '../callers/old-dialects.js';
import { RestCaller } from '../callers/rest.js';
import type { Transport } from '../callers/transport.js';
import { WebSocketCaller } from '../callers/websocket.js';
import { compareRates } from '../measure.js';
import { echoing, streaming } from '../works.js';
import { SDK, type Suite } from './suite.js';

const BASELINE = '1.0 JSON-RPC';

const WORKS = [
  { title: 'blocking send, 64 callers', unit: 'tasks/s', callers: 64, of: (agent: Transport) => echoing(agent) },
  { title: '32 streams of 200 chunks', unit: 'chunks/s', callers: 32, of: (agent: Transport) => streaming(agent, 200) },
];

export const bindings: Suite = async (stage, report) => {
  const [ourPort, sdkPort] = [`${await freePort()}`, `${await freePort()}`];
  const [probe] = await Promise.all([stage.agent({ GRPC_PORT: ourPort }), stage.sdkOnPostgres({ GRPC_PORT: sdkPort })]);
  const [webSocket, grpc, sdkGrpc] = [
    await WebSocketCaller.connect(probe),
    new GrpcCaller(ourPort),
    new GrpcCaller(sdkPort),
  ];
  stage.onEnd(() => [webSocket.socket, grpc.client, sdkGrpc.client].forEach((connection) => connection.close()));
  const others: Record<string, Transport> = {
    '0.3 JSON-RPC': new OldDialectCaller(probe, '0.3'),
    '0.1 JSON-RPC': new OldDialectCaller(probe, '0.1'),
    REST: new RestCaller(probe),
    WebSocket: webSocket,
  };
  const transports = Object.entries({ [BASELINE]: new JsonRpcCaller(probe), ...others, grpc, sdkGrpc });

  report.section('Bindings and dialects');
  for (const { title, unit, callers, of } of WORKS) {
    const works = Object.fromEntries(transports.map(([name, transport]) => [name, of(transport)]));
    const rates = await compareRates(works, { callers, afterWarmUp: stage.analyze });
    for (const name of Object.keys(others)) {
      report.ratio(`${name}: ${title}`, unit, rates[name], [BASELINE, rates[BASELINE]], { atLeast: 0.8 });
    }
    report.ratio(`gRPC: ${title}`, unit, rates.grpc, [`${SDK}, gRPC`, rates.sdkGrpc], { atLeast: 2 });
  }
};
