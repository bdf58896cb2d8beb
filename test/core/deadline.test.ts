import { expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../src/core/deadline.js';

/** Moves the two clocks by hand. */
function useClocks() {
  const clocks = { time: 0, cpu: 0 };
  vi.spyOn(performance, 'now').mockImplementation(() => clocks.time);
  vi.spyOn(process, 'cpuUsage').mockImplementation(() => ({ user: clocks.cpu * 1000, system: 0 }));
  onTestFinished(() => vi.restoreAllMocks());
  return (time: number, cpu = time) => {
    clocks.time += time;
    clocks.cpu += cpu;
  };
}

test('the work of other requests and the wait for a core do not count', async () => {
  const pass = useClocks();
  const deadline = new Deadline(2);
  pass(9000, 900);
  const paused = deadline.pause();
  pass(9000);
  await paused;
  expect(deadline.remainingMilliseconds).toBe(1100);

  // Other threads of the process work meanwhile.
  pass(1000, 4000);
  deadline.check();
  pass(100);
  expect(() => deadline.check()).toThrow(expect.objectContaining({ code: 'query-too-costly' }));
});

test('one step may be held to a share of the limit', () => {
  const pass = useClocks();
  const deadline = new Deadline(2);
  const reserve = deadline.reserveAfter(0.25);
  pass(5000, 400);
  deadline.check(reserve);
  pass(100);
  expect(() => deadline.check(reserve)).toThrow(expect.objectContaining({ code: 'query-too-costly' }));
});

test('a request that gets no turn for a minute ends as an outage, not as a costly query', () => {
  const pass = useClocks();
  const deadline = new Deadline(2);
  pass(61_000, 10);
  expect(() => deadline.check()).toThrow(
    expect.objectContaining({ kind: 'unavailable', code: 'overloaded' }),
  );
});
