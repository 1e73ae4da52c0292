/** Whether `work` succeeded in time. It is not stopped when it did not. */
export function succeedsWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = (succeeded: boolean) => () => {
      clearTimeout(timer);
      resolve(succeeded);
    };
    work.then(settle(true), settle(false));
  });
}
