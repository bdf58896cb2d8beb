import { setTimeout } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { HttpError } from '../errors.js';

const MAX_CALLERS = 50_000;
const TURN_MS = 250;
const LONGEST_WAIT_MS = 10_000;

interface Window {
  count: number;
  nextTurnAt: number;
}

/** Counts events by key in windows of a fixed length, on a clock that never jumps. */
export class RateLimiter {
  private readonly windows: LRUCache<string, Window>;

  constructor(
    private readonly seconds: number,
    private readonly refusal: { readonly code: string; readonly message: string },
  ) {
    this.windows = new LRUCache({ maxSize: MAX_CALLERS, sizeCalculation: () => 1, ttl: seconds * 1000 });
  }

  /** Throws a 429 if the key has had `limit` events in its window. */
  check(key: string, limit: number): void {
    if ((this.windows.get(key)?.count ?? 0) >= limit) throw this.refused();
  }

  /** Checks, and then counts one event. */
  take(key: string, limit: number): void {
    this.check(key, limit);
    this.count(key);
  }

  count(key: string): void {
    const window = this.windows.get(key);
    if (window === undefined) this.windows.set(key, { count: 1, nextTurnAt: 0 });
    else window.count++;
  }

  giveBack(key: string): void {
    const window = this.windows.get(key);
    if (window !== undefined) window.count--;
  }

  /**
   * Slows a key down in place of refusing it: past `limit`, its callers go on one at a time, four a second.
   * Only one that would have to wait too long gets a 429.
   */
  async waitTurn(key: string, limit: number): Promise<void> {
    const window = this.windows.get(key);
    if (window === undefined || window.count < limit) return;
    const now = performance.now();
    const turnAt = Math.max(window.nextTurnAt, now);
    if (turnAt - now > LONGEST_WAIT_MS) throw this.refused();
    window.nextTurnAt = turnAt + TURN_MS;
    await setTimeout(turnAt - now);
  }

  private refused(): HttpError {
    const { code, message } = this.refusal;
    return new HttpError(429, code, message, { 'retry-after': String(this.seconds) });
  }
}
