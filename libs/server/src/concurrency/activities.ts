import { Injectable } from '@nestjs/common';
import type { Activity, Observer } from '../telemetry/activity.js';

/** The one seam through which the engine's work is timed and traced. What has been committed is in `Commits`. */
@Injectable()
export class Activities {
  private observer?: Observer;

  observe(outer: Observer): void {
    const inner = this.observer;
    this.observer = inner ? (activity, work) => outer(activity, () => inner(activity, work)) : outer;
  }

  run<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    return this.observer ? this.observer(activity, work) : work();
  }
}
