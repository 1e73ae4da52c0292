import { TaskFold, TaskState, textOf } from '@a2a/protocol';
import { describe, expect, it, vi } from 'vitest';
import { createEmbeddedStorage, eventsOf, hasPostgres, outputOf, skipUnless, until } from '../../support/index.js';
import { BACKENDS } from '../../support/fleet/backends.js';
import { Fleet } from '../../support/fleet/fleet.js';
import { NEVER_MS, QUICK_TO_SEE_KILLS, withTimes } from '../../support/fleet/times.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

skipUnless(hasPostgres, describe)('when a process is in trouble', () => {
  it.concurrent.each(BACKENDS)('work resumes after a freeze, and the woken process rejoins (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const runner = await fleet.start();
      const { id } = await runner.rpc.start('', { skill: 'held' });
      await fleet.noted(id, 'held');
      runner.signal('SIGSTOP');
      // It lives only during the freeze, so its impatience cannot strike a process that is merely slow.
      const other = await fleet.start(withTimes({ ...QUICK_TO_SEE_KILLS, longestSilenceMs: 1000 }));
      await fleet.noted(id, 'start', 2);
      fleet.release(id);
      const done = await other.rpc.untilState(id, TaskState.Completed);
      expect(outputOf(done)).toBe('one two');

      await other.kill('SIGTERM');
      // This request waits in the socket, so the process takes it before it knows that it was given up.
      const waiting = runner.rpc.start('', { skill: 'plain' });
      runner.signal('SIGCONT');
      const plain = await waiting;
      await until(() => runner.output.includes('taken for dead'));
      expect(outputOf(await runner.rpc.send('again', { skill: 'quick' }))).toBe('again');
      fleet.release(plain.id);
      await runner.rpc.untilState(plain.id, TaskState.Completed);
      expect(await runner.rpc.get(id)).toEqual(done);
      expect([fleet.notes(id, 'one').length, fleet.notes(id, 'two').length]).toEqual([1, 1]);
      expect(await fleet.incidents(id)).toEqual(['takeover']);
    }),
  );

  it.concurrent.each(BACKENDS)('a task that kills its workers fails, and its neighbour does not (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const { rpc } = await fleet.start({ A2A_ROLE: 'api', ...withTimes(QUICK_TO_SEE_KILLS) });
      const neighbour = await rpc.start('', { skill: 'held' });
      const poison = await rpc.start('', { skill: 'poison' });
      let worker = await fleet.spawn({ A2A_ROLE: 'worker' });
      const failed = await until(async () => {
        if (!worker.running) worker = await fleet.spawn({ A2A_ROLE: 'worker' });
        // It runs beside the poison for as long as it is made to.
        if ((await fleet.incidents(neighbour.id)).length >= 5) fleet.release(neighbour.id);
        const task = await rpc.get(poison.id);
        return task.status.state === TaskState.Failed && task;
      }, 280_000);

      expect(textOf(failed.status.message!)).toContain('after 5 takeovers');
      expect(fleet.notes(poison.id, 'start')).toHaveLength(6);
      fleet.release(neighbour.id);
      expect(outputOf(await rpc.untilState(neighbour.id, TaskState.Completed))).toBe('one two');
    }),
  );

  // With the real times, since the lock that BullMQ has on the job must run out too.
  it.concurrent.each(BACKENDS)('a skill that blocks the event loop for 15 s keeps its task (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      const [{ rpc }] = await Promise.all([fleet.start({ A2A_ROLE: 'api' }), fleet.start({ A2A_ROLE: 'worker' })]);
      const task = await rpc.send('', { skill: 'block' });
      expect(outputOf(task)).toBe('done');
      expect(fleet.notes(task.id).map(({ what }) => what)).toEqual(['start']);
      expect(await fleet.incidents(task.id)).toEqual([]);
    }),
  );

  it.concurrent.each(BACKENDS)('work resumes after kill -9, and a plain task fails (%s)', (backend) =>
    Fleet.on(backend, async (fleet) => {
      // No silence is long enough, so only its lost lock can give the process away.
      const times = withTimes({ ...QUICK_TO_SEE_KILLS, longestSilenceMs: NEVER_MS });
      const { id, runner, other } = await fleet.startHeldOnPair(times);
      const plain = await runner.rpc.start('', { skill: 'plain' });
      const stream = await other.rpc.subscribe(id);
      await runner.kill();

      await fleet.noted(id, 'start', 2);
      fleet.release(id);
      const [{ task }, ...events] = await eventsOf(stream);
      const fold = new TaskFold(task!);
      for (const event of events) fold.applyEvent(event);
      expect(outputOf(fold.task)).toBe('one two');
      expect(fold.task).toEqual(await other.rpc.get(id));
      expect(fleet.notes(id, 'one')).toHaveLength(1);
      const interrupted = await other.rpc.untilState(plain.id, TaskState.Failed);
      expect(textOf(interrupted.status.message!)).toContain('interrupted');
    }),
  );
});

it.concurrent('a task on the embedded database goes on after kill -9 and a restart', () =>
  Fleet.empty(async (fleet) => {
    await fleet.use(createEmbeddedStorage());
    const first = await fleet.start();
    const { id } = await first.rpc.start('', { skill: 'held' });
    await fleet.noted(id, 'held');
    await first.kill();
    fleet.release(id);
    const { rpc } = await fleet.start();
    expect(outputOf(await rpc.untilState(id, TaskState.Completed))).toBe('one two');
    expect(fleet.notes(id, 'one')).toHaveLength(1);
  }),
);
