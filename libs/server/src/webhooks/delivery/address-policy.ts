import ipaddr from 'ipaddr.js';
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { ExpiringCache } from '../../concurrency/expiring-cache.js';
import { succeedsWithin } from '../../concurrency/within.js';

const LOOKUP_KEPT_MS = 5000;
const LOOKUP_PATIENCE_MS = 2000;

export class RefusedAddress extends Error {
  constructor(host: string) {
    super(`${host} is not a public address, and this agent's options do not allow it`);
  }
}

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  // Outside 2000::/3 no IPv6 address is global, and some stand for IPv4 ones.
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.toByteArray()[0] >> 5 === 1);
}

/** Which addresses a webhook may have: public ones, and any of a host that is allowed by name. */
export class AddressPolicy {
  /** Shared, because lookups wait in a small thread pool that one slow name must not fill. */
  private readonly lookups: ExpiringCache<string, LookupAddress[]>;

  constructor(
    private readonly allowedHosts: string[],
    resolve = (hostname: string): Promise<LookupAddress[]> => lookup(hostname, { all: true }),
  ) {
    this.lookups = new ExpiringCache(LOOKUP_KEPT_MS, resolve);
  }

  allowsByName({ hostname, port, protocol }: URL): boolean {
    const withPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
    return this.allowedHosts.includes(hostname) || this.allowedHosts.includes(withPort);
  }

  /** Throws if the URL itself shows that it is not public. Connecting to an address looks nothing up. */
  assertPublicLiteral({ hostname }: URL): void {
    const address = hostname.replace(/^\[|\]$/g, '');
    const isRefused = isIP(address) ? !isPublicAddress(address) : /(^|\.)localhost\.?$/.test(hostname);
    if (isRefused) throw new RefusedAddress(hostname);
  }

  /** A name that cannot be looked up just now passes, since every connection is checked again. */
  async assertAllowed(url: URL): Promise<void> {
    if (this.allowsByName(url)) return;
    this.assertPublicLiteral(url);
    if (isIP(url.hostname) || url.hostname.startsWith('[')) return;
    const addresses = this.lookups.get(url.hostname);
    if (await succeedsWithin(LOOKUP_PATIENCE_MS, addresses)) onlyPublic(url.hostname, await addresses);
  }

  /** For connecting, so that the addresses which are checked are the ones which are used. */
  readonly lookupPublic: LookupFunction = (hostname, { all }, callback) => {
    this.lookups
      .get(hostname)
      .then((addresses) => onlyPublic(hostname, addresses))
      .then(
        (addresses) => (all ? callback(null, addresses) : callback(null, addresses[0].address, addresses[0].family)),
        (error: Error) => callback(error, []),
      );
  };
}

function onlyPublic(hostname: string, addresses: LookupAddress[]): LookupAddress[] {
  if (!addresses.every(({ address }) => isPublicAddress(address))) throw new RefusedAddress(hostname);
  return addresses;
}
