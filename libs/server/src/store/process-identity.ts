import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';

/** The id under which this process owns tasks. */
@Injectable()
export class ProcessIdentity {
  id = 0;
  /** Fires when the others have declared this process dead, and so have taken its tasks. */
  readonly lost = new Subject<void>();
}
