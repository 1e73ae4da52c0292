import { readCard } from '@a2a/protocol';
import { describe, expect, it } from 'vitest';
import type { A2aClientOptions } from '../client.options.js';
import { AgentHttp } from '../http/agent-http.js';
import { chooseInterface } from './choose-interface.js';

function choose(offers: string[], overrides: Partial<A2aClientOptions> = {}) {
  const supportedInterfaces = offers
    .map((offer) => offer.split(' '))
    .map(([protocolBinding, protocolVersion, url]) => ({ protocolBinding, protocolVersion, url }));
  const options = { url: 'https://agent.example', ...overrides };
  return chooseInterface(readCard({ name: 'Agent', supportedInterfaces }), options, new AgentHttp(options));
}

describe('chooseInterface', () => {
  const offers = ['GRPC 1.0 agent.example:50051', 'JSONRPC 0.3.0 /old', 'HTTP+JSON 1.0 /rest', 'JSONRPC 1.0 /rpc'];

  it('takes the first that it speaks in the newest version, unless told otherwise', () => {
    expect(choose(offers).url).toBe('https://agent.example/rest');
    expect(choose(offers, { binding: 'JSONRPC' }).url).toBe('https://agent.example/rpc');
    expect(choose(offers, { version: '0.3' })).toMatchObject({
      url: 'https://agent.example/old',
      protocolVersion: '0.3',
    });
  });

  it('says what is offered when nothing fits', () => {
    expect(() => choose([offers[0]])).toThrow('The card offers GRPC 1.0');
  });

  it('does not let a card lead from https to http', () => {
    const plain = ['JSONRPC 1.0 http://agent.example/rpc'];
    expect(() => choose(plain)).toThrow('Set "endpoint"');
    expect(choose(plain, { endpoint: 'https://agent.example/rpc' }).url).toBe('https://agent.example/rpc');
  });
});
