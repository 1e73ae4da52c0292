import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { A2aClient } from 'nest-a2a/client';
import { randomUUID } from 'node:crypto';
import type { TestApp } from '../../support/app.js';
import { EventStream, eventsOf, message, outputOf } from '../../support/index.js';
import { holdOf, startAgents } from './fixtures.js';
import { folded, idIn, Socket, WAY_NAMES, WAYS } from './ways/index.js';

const LASTING = 'lasting';
const BRIEF = 'brief';
/** For a WebSocket, whose handshake must not expire before its message is sent. */
const BRIEF_FOR_MESSAGES = 'brief-for-messages';

/** The lasting token expires later than a timer can wait. */
function auth({ headers, body }: any) {
  const token = headers.authorization.slice('Bearer '.length);
  const isBrief = token === BRIEF || (token === BRIEF_FOR_MESSAGES && body);
  return { id: 'alice', claims: { exp: Date.now() / 1000 + (isBrief ? 0.2 : 365 * 86_400) } };
}

describe('a stream whose token expires', () => {
  let app: TestApp;
  const UNAUTHENTICATED = expect.arrayContaining([expect.objectContaining({ reason: 'UNAUTHENTICATED' })]);
  const held = async () => {
    const name = randomUUID();
    return { id: (await app.rpc.as(LASTING).start(name, { skill: 'hold' })).id, release: () => holdOf(name).open() };
  };

  beforeAll(async () => {
    app = await startAgents({ options: { auth, keepAliveMs: 600_000 } });
  });
  afterAll(() => app.close());

  it.each(WAY_NAMES)('ends with an error on %s, and goes on with a fresh token', async (name) => {
    const hold = randomUUID();
    const way = await WAYS[name]({ url: app.rpc.url, token: BRIEF_FOR_MESSAGES });
    const stream = way.stream(message(hold, { skill: 'hold' }));
    const id = idIn((await stream.next()).value);
    await expect(folded(stream)).rejects.toThrow(/credentials/);

    const resumed = (await WAYS[name]({ url: app.rpc.url, token: LASTING })).subscribe(id);
    const opening = (await resumed.next()).value;
    holdOf(hold).open();
    expect(outputOf(await folded(resumed, opening))).toBe('before after');
  });

  it('can be resumed after its last event', async () => {
    const { id, release } = await held();
    const stream = await app.rpc.as(BRIEF).subscribe(id);
    expect((await stream.all()).at(-1)).toMatchObject({ error: { data: UNAUTHENTICATED } });
    release();
    const rest = await eventsOf(app.rpc.as(LASTING).subscribe(id, stream.frames.at(-2)!.id));
    expect(outputOf(await folded(rest))).toBe('before after');
  });

  it('ends the events feed', async () => {
    const tasks = [await held(), await held()];
    const headers = { authorization: `Bearer ${BRIEF}`, 'a2a-version': '1.0' };
    const response = await fetch(`${app.rpc.url}/events?task_ids=${tasks.map(({ id }) => id).join()}`, { headers });
    expect((await new EventStream(response).all()).at(-1)).toMatchObject({ error: { details: UNAUTHENTICATED } });
    for (const { release } of tasks) release();
  });

  it('closes a WebSocket that has no request in flight', async () => {
    expect(await (await Socket.open({ url: app.rpc.url, token: BRIEF })).closed).toBe(4001);
  });

  it("is followed to its end by this package's client, given a token function", async () => {
    const hold = randomUUID();
    let token = BRIEF;
    const bearer = () => {
      if (token === LASTING) holdOf(hold).open();
      return token;
    };
    const seen = [];
    for await (const event of new A2aClient({ url: app.url, auth: { bearer } }).stream(hold, { skillId: 'hold' })) {
      seen.push(event);
      token = LASTING;
    }
    expect(outputOf(await folded(seen))).toBe('before after');
  });
});
