import { YserverError } from './errors.js';
import { Pacer } from './pacer.js';

/**
 * The time that one request may take, and its caller's signal. Long work asks `isDue` often and then
 * awaits `pause`, which lets other requests run and throws if this one must stop. Work that cannot
 * await calls `check`.
 */
export class Deadline extends Pacer {
  private end: number;

  /** With no arguments it never passes. */
  constructor(
    readonly seconds = Number.POSITIVE_INFINITY,
    readonly signal?: AbortSignal,
  ) {
    super();
    this.end = performance.now() + seconds * 1000;
  }

  get remainingMilliseconds(): number {
    return this.end - performance.now();
  }

  check(): void {
    this.signal?.throwIfAborted();
    if (this.remainingMilliseconds <= 0) throw this.tooCostly();
  }

  override async pause(): Promise<void> {
    await super.pause();
    this.check();
  }

  /** For work that all requests share, such as opening a commit: it is not this request's fault. */
  async uncounted<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const remaining = this.remainingMilliseconds;
    try {
      return await work();
    } finally {
      this.restore(remaining);
    }
  }

  /** Gives back the time that has passed since so much remained. */
  restore(remainingMilliseconds: number): void {
    this.end = Math.max(this.end, performance.now() + remainingMilliseconds);
  }

  tooCostly(): YserverError {
    const message = `The query takes more than ${this.seconds} s (Limits.SearchTime). Use rarer words or fewer operators.`;
    return new YserverError('usage', 'query-too-costly', message);
  }
}
