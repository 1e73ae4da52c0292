import { Injectable } from '@nestjs/common';
import { randomInt } from 'node:crypto';

/** The id under which this process owns tasks. A sequence could give it again after a failover or a restore. */
@Injectable()
export class ProcessIdentity {
  readonly id = randomInt(1, 2 ** 31);
  /** How often it has found that the others took it for dead, and so may have taken what it held. */
  rejoins = 0;
}
