import { Injectable } from '@nestjs/common';

/** It calls `work` once and passes its outcome on. */
export type Observer<Activity> = <T>(activity: Activity, work: () => Promise<T>) => Promise<T>;

/** Lets telemetry time and trace work that knows nothing of it. Each layer declares its own kinds of activity. */
@Injectable()
export class Activities<Activity extends { kind: string }> {
  private observer?: Observer<Activity>;

  observe(outer: Observer<Activity>): void {
    const inner = this.observer;
    this.observer = inner ? (activity, work) => outer(activity, () => inner(activity, work)) : outer;
  }

  run<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    return this.observer ? this.observer(activity, work) : work();
  }
}
