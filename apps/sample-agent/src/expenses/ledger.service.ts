import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';

const BOOKING_MS = 250;

/** Stands in for a slow accounting API that must not be told the same thing twice. It only logs. */
@Injectable()
export class LedgerService {
  private readonly logger = new Logger(LedgerService.name);

  /** Returns the entry's reference, which is the same for the same key. */
  async book(dollars: number, idempotencyKey: string, signal: AbortSignal): Promise<string> {
    await sleep(BOOKING_MS, undefined, { signal });
    const reference = idempotencyKey.slice(0, 8);
    this.logger.log(`Booked ${dollars.toFixed(2)} USD as ${reference}`);
    return reference;
  }
}
