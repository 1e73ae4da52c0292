import { describe, expect, it } from 'vitest';
import { isFromAnotherOrigin } from './same-origin.js';

const host = 'agent.test:3000';

describe('isFromAnotherOrigin', () => {
  it.each([
    [{}],
    [{ 'sec-fetch-site': 'none' }],
    [{ 'sec-fetch-site': 'same-origin', origin: 'https://proxy.test' }],
    [{ origin: 'http://agent.test:3000' }],
    [{ origin: 'http://public.test' }],
  ])('lets %j through', (headers) => {
    expect(isFromAnotherOrigin({ host, ...headers }, 'http://public.test/a2a')).toBe(false);
  });

  it.each([
    [{ 'sec-fetch-site': 'cross-site' }],
    [{ 'sec-fetch-site': 'same-site', origin: 'http://agent.test:3000' }],
    [{ origin: 'http://agent.test:3001' }],
    [{ origin: 'null' }],
    [{ origin: 'null', host: undefined }],
    [{ origin: 'http://other.test', 'x-forwarded-host': 'other.test' }],
  ])('stops %j', (headers) => {
    expect(isFromAnotherOrigin({ host, ...headers }, 'http://public.test/a2a')).toBe(true);
  });
});
