import { describe, expect, it } from 'vitest';
import { promisify } from 'node:util';
import { pushOptions } from '../../options/push.options.js';
import { AddressPolicy } from './address-policy.js';

/** Nothing here connects or asks a name server: names resolve from this table. */
const NAMES: Record<string, string[]> = {
  'public.test': ['8.8.8.8', '2600::1'],
  'private.test': ['10.0.0.1'],
  'mixed.test': ['8.8.8.8', '192.168.0.1'],
};

function policyOf(...allowHosts: string[]) {
  return new AddressPolicy(pushOptions.parse({ allowHosts }).allowHosts, async (name) =>
    NAMES[name].map((address) => ({ address, family: address.includes(':') ? 6 : 4 })),
  );
}

const check = (host: string, policy = policyOf()) => policy.assertAllowed(new URL(`http://${host}/hook`));

describe('AddressPolicy', () => {
  it.each(
    [
      ['127.0.0.1', '127.1', '2130706433', '0x7f.0.0.1', '0.0.0.0', 'localhost', 'LOCALHOST.', 'app.localhost'],
      ['10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', '169.254.1.1', '224.0.0.1', '255.255.255.255'],
      ['[::1]', '[::]', '[fe80::1]', '[fd00::1]', '[fec0::1]', '[::ffff:10.0.0.1]', '[::10.0.0.1]'],
      ['[64:ff9b::10.0.0.1]', '[2002:a00:1::]', 'private.test', 'mixed.test'],
    ].flat(),
  )('refuses %s', async (host) => {
    await expect(check(host)).rejects.toThrow('is not a public address');
  });

  it.each(['8.8.8.8', '[2600::1]', 'public.test', 'unknown.test'])('passes %s', async (host) => {
    await expect(check(host)).resolves.toBeUndefined();
  });

  it('allows a host by its name, and by its port if one is given', async () => {
    const policy = policyOf('Private.Test', '10.0.0.2:80', '::1', '[fd00::1]:9');
    for (const host of ['private.test:81', '10.0.0.2', '[::1]:5', '[fd00::1]:9']) await check(host, policy);
    for (const host of ['10.0.0.1', '10.0.0.2:81']) await expect(check(host, policy)).rejects.toThrow();
    expect(() => policyOf('http://private.test')).toThrow('must be a host name');
  });

  it('checks the addresses that a connection would use', async () => {
    const lookup = promisify(policyOf().lookupPublic);
    expect(await lookup('public.test', { all: true })).toHaveLength(2);
    expect(await lookup('public.test', {})).toBe('8.8.8.8');
    await expect(lookup('mixed.test', { all: true })).rejects.toThrow('is not a public address');
  });
});
