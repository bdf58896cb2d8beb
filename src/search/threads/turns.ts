import { setImmediate } from 'node:timers/promises';

/**
 * Starts one search in each turn of the event loop. Otherwise a thread would do all that have arrived
 * in one go: it would read no message meanwhile, and nobody could tell how many are waiting.
 */
export class Turns {
  /** The searches that wait or run. */
  load = 0;
  private last: Promise<void> = Promise.resolve();

  async take<Result>(search: () => Promise<Result>): Promise<Result> {
    this.load++;
    this.last = this.last.then(() => setImmediate());
    try {
      await this.last;
      return await search();
    } finally {
      this.load--;
    }
  }
}
