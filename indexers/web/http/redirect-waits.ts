import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { normalizeUrl } from '../../../src/core/url.js';
import { type Head, locationOf, retryAfterOf } from './answer.js';
import { FetchFailure } from './failure.js';

const REMEMBERED_TARGETS = 1000;

/**
 * `Retry-After` on a redirect delays the request for its target. It pauses nothing else, because some
 * caches add the header to every redirect that they make.
 */
export class RedirectWaits {
  /** When each target may be asked for, by `performance.now()`. */
  private readonly times = new LRUCache<string, number>({ max: REMEMBERED_TARGETS });

  constructor(
    /** `Limits.RetryAfter`. */
    private readonly longestWait: number,
  ) {}

  note(url: string, answer: Head): void {
    const location = locationOf(answer);
    const seconds = location && retryAfterOf(answer);
    const target = seconds && normalizeUrl(location, url);
    if (target) this.times.set(target, performance.now() + seconds * 1000);
  }

  async waitFor(url: string, signal: AbortSignal): Promise<void> {
    const time = this.times.size > 0 ? this.times.get(normalizeUrl(url) ?? url) : undefined;
    if (time === undefined) return;
    const milliseconds = Math.max(0, time - performance.now());
    if (milliseconds > this.longestWait * 1000) {
      const wish = `asks us to wait more than ${this.longestWait} s (Limits.RetryAfter)`;
      throw new FetchFailure('busy', `the redirect that leads here ${wish}`);
    }
    await sleep(milliseconds, undefined, { signal }).catch(() => {});
  }
}
