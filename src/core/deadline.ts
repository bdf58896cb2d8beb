import { YserverError } from './errors.js';
import { Pacer } from './pacer.js';

/** However little a request has worked, it ends after this long, or after so many times its limit. */
const LONGEST_STAY = { seconds: 60, limits: 10 };

function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * The working time that one request may take, and its caller's signal. Long work asks `isDue` often and
 * then awaits `pause`, which lets other requests run and throws if this one must stop. Work that cannot
 * await calls `check`.
 *
 * A busy machine makes no query costly. So pauses do not count, and of the time between them only as much
 * as the process has had a core.
 */
export class Deadline extends Pacer {
  private readonly overloadedAt: number;
  /** What remained when the two clocks were last read. */
  private last = { remaining: Number.POSITIVE_INFINITY, time: 0, cpuTime: 0 };

  /** With no arguments it never passes. */
  constructor(
    readonly seconds = Number.POSITIVE_INFINITY,
    readonly signal?: AbortSignal,
  ) {
    super();
    const longestStay = Math.max(LONGEST_STAY.seconds, LONGEST_STAY.limits * seconds);
    this.overloadedAt = performance.now() + longestStay * 1000;
    this.remainingMilliseconds = seconds * 1000;
  }

  get remainingMilliseconds(): number {
    const { remaining, time, cpuTime } = this.last;
    return remaining - Math.min(performance.now() - time, cpuMilliseconds() - cpuTime);
  }

  set remainingMilliseconds(remaining: number) {
    this.last = { remaining, time: performance.now(), cpuTime: cpuMilliseconds() };
  }

  /** `reserve` is how many milliseconds must be left. */
  check(reserve = 0): void {
    this.signal?.throwIfAborted();
    const now = performance.now();
    // The CPU time takes a system call, and can only show that more remains.
    const remainsAtLeast = this.last.remaining - (now - this.last.time);
    if (remainsAtLeast <= reserve && this.remainingMilliseconds <= reserve) throw this.tooCostly();
    if (now > this.overloadedAt) {
      throw new YserverError('unavailable', 'overloaded', 'A search has waited too long for its turn.');
    }
  }

  /** The `reserve` for `check` that lets one step, which begins now, take only this share of the limit. */
  reserveAfter(share: number): number {
    return Number.isFinite(this.seconds)
      ? Math.max(0, this.remainingMilliseconds - share * this.seconds * 1000)
      : 0;
  }

  override async pause(): Promise<void> {
    const remaining = this.remainingMilliseconds;
    await super.pause();
    this.remainingMilliseconds = remaining;
    this.check();
  }

  /** For work that all requests share, such as opening a commit: it is not this request's fault. */
  async uncounted<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    // Every request calls this several times, so it spares the system calls and stops only the wall clock.
    const { remaining, time, cpuTime } = this.last;
    const spent = performance.now() - time;
    try {
      return await work();
    } finally {
      this.last = { remaining, time: performance.now() - spent, cpuTime };
    }
  }

  tooCostly(): YserverError {
    const message = `The query takes more than ${this.seconds} s (Limits.SearchTime). Use rarer words or fewer operators.`;
    return new YserverError('usage', 'query-too-costly', message);
  }
}
