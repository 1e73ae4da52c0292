import * as sdk from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import { Client, credentials, Metadata, status, type ChannelCredentials, type ServiceError } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TaskState, type AgentCard } from 'nest-a2a';
import { A2aGrpcModule } from 'nest-a2a/grpc';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { skill, startApp, type TestApp } from '../support/app.js';
import {
  installed,
  listenOnLoopback,
  LOOPBACK,
  message,
  removeFolder,
  scratchFolder,
  skipUnless,
} from '../support/index.js';
import { startAgents } from '../server/bindings/fixtures.js';
import { folded, idIn, WAYS } from '../server/bindings/ways/index.js';

const { sendMessage } = A2AService;
const bytesOf = (request: object) => sendMessage.requestSerialize(sdk.SendMessageRequest.fromJSON(request) as any);

async function addressOf({ url }: TestApp) {
  const card = (await (await fetch(`${url}/.well-known/agent-card.json`)).json()) as AgentCard;
  return card.supportedInterfaces.find(({ protocolBinding }) => protocolBinding === 'GRPC')!.url;
}

/** Sends the bytes as they are, and gives the reply or the error. */
async function send(
  app: TestApp,
  bytes: Buffer,
  headers = {},
  security: ChannelCredentials = credentials.createInsecure(),
) {
  const client = new Client(await addressOf(app), security, { 'grpc.ssl_target_name_override': 'localhost' });
  const metadata = Metadata.fromHttp2Headers({ authorization: 'Bearer alice', ...headers });
  return new Promise<ServiceError & { payload: any }>((resolve) => {
    client.makeUnaryRequest(
      sendMessage.path,
      (value: Buffer) => value,
      sendMessage.responseDeserialize,
      bytes,
      metadata,
      (error, reply) => resolve((error ?? reply) as any),
    );
  }).finally(() => client.close());
}

describe('gRPC', () => {
  let app: TestApp;
  beforeAll(async () => void (app = await startAgents({ options: { limits: { bodyBytes: 4000 } } })));
  afterAll(() => app.close());

  it.each([
    ['bytes that are no message', Buffer.from([0x12, 0x7f, 1]), {}, status.INVALID_ARGUMENT, 'INVALID_REQUEST'],
    ['a message without parts', bytesOf(message([])), {}, status.INVALID_ARGUMENT, 'google.rpc.BadRequest'],
    ['an unknown task', bytesOf(message('a', { taskId: 'x' })), {}, status.NOT_FOUND, 'TASK_NOT_FOUND'],
    [
      'a skill of many emoji',
      bytesOf(message('a', { skill: '🌍'.repeat(200) })),
      {},
      status.INVALID_ARGUMENT,
      'INVALID_PARAMS',
    ],
    [
      'another version',
      bytesOf(message('a')),
      { 'a2a-version': '0.3' },
      status.FAILED_PRECONDITION,
      'VERSION_NOT_SUPPORTED',
    ],
    ['a wrong token', bytesOf(message('a')), { authorization: 'x' }, status.UNAUTHENTICATED, 'UNAUTHENTICATED'],
  ])('reports %s as a status with details', async (_case, bytes, headers, code, detail) => {
    const error = await send(app, bytes, headers);
    expect([error.code, error.metadata.get('grpc-status-details-bin')[0].toString()]).toEqual([
      code,
      expect.stringContaining(detail),
    ]);
  });

  it('has the limit that a body has', async () => {
    expect((await send(app, bytesOf(message('x'.repeat(4000))))).code).toBe(status.RESOURCE_EXHAUSTED);
  });

  it('keeps a part whose data is null', async () => {
    const request = sdk.SendMessageRequest.fromJSON(message('a'));
    const content = (request.message!.parts[0].content = { $case: 'data' as const, value: null });
    const { payload } = await send(app, sendMessage.requestSerialize(request as any));
    expect(payload.value).toMatchObject({ artifacts: [{ parts: [{ content }] }], history: [{ parts: [{ content }] }] });
  });

  it('ends an open stream at shutdown, with what became of its task', async () => {
    const stream = (await WAYS.gRPC({ url: app.rpc.url, token: 'alice' })).stream(
      message(randomUUID(), { skill: 'hold' }),
    );
    const first = (await stream.next()).value;
    await app.close();
    expect(await folded(stream, first)).toMatchObject({ id: idIn(first), status: { state: TaskState.Failed } });
  });
});

it('stops the boot if the port is taken, or 1.0 is not served', async () => {
  const taken = createServer();
  const imports = [A2aGrpcModule.forRoot({ port: await listenOnLoopback(taken) })];
  try {
    await expect(startApp({ imports })).rejects.toThrow(/gRPC could not listen on 127/);
    await expect(startApp({ imports, options: { versions: ['0.3'] } })).rejects.toThrow(/needs '1.0'/);
  } finally {
    taken.close();
  }
});

skipUnless(installed('openssl') !== undefined, describe)('gRPC over TLS', () => {
  const folder = scratchFolder();
  afterAll(() => removeFolder(folder));

  function identity(name: string) {
    const [keyFile, certFile] = [join(folder, `${name}.key`), join(folder, `${name}.crt`)];
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`;
    execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], { stdio: 'ignore' });
    return { key: readFileSync(keyFile), cert: readFileSync(certFile) };
  }

  it('takes only clients with a certificate from the authority', async () => {
    const [{ cert, key }, client] = [identity('localhost'), identity('client')];
    const app = await startApp({
      imports: [
        A2aGrpcModule.forRoot({
          host: LOOPBACK,
          port: 0,
          tls: { cert, key, clientCa: client.cert },
        }),
      ],
      providers: [skill('echo', (text) => text)],
    });
    try {
      const sendWith = (security: ChannelCredentials) => send(app, bytesOf(message('hi')), {}, security);
      expect((await sendWith(credentials.createSsl(cert, client.key, client.cert))).payload.$case).toBe('task');
      expect((await sendWith(credentials.createSsl(cert))).code).toBe(status.UNAVAILABLE);
      expect((await sendWith(credentials.createInsecure())).code).toBe(status.UNAVAILABLE);
    } finally {
      await app.close();
    }
  });
});
