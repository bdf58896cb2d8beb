import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { normalizeUrl } from '../../../src/core/url.js';
import { type Head, locationOf, retryAfterOf } from './answer.js';
import { FetchFailure } from './failure.js';

/** The pace that a host gets after it first asks for mercy, in milliseconds between requests. */
const FIRST_SLOWDOWN = 600;
const MAX_SLOWDOWN = 30_000;
/** Below this, a slowdown is over. */
const MIN_SLOWDOWN = 20;
/** Good answers in a row that halve a slowdown. It doubles whenever speeding up proves too early. */
const FIRST_PATIENCE = 10;

export interface Pace {
  readonly connections: number;
  /** In seconds. */
  readonly delay: number;
}

/** Decides when the next request to one host may start, or the next page in the browser. */
export class Throttle {
  /** In seconds, from robots.txt. */
  crawlDelay = 0;
  private readonly waiting: { pace: Pace; start: () => void }[] = [];
  private active = 0;
  private lastEvent = Number.NEGATIVE_INFINITY;
  private pausedUntil = 0;
  private slowdown = 0;
  private patience = FIRST_PATIENCE;
  private goodAnswers = 0;
  private timer?: NodeJS.Timeout;
  private isOpen = false;

  /** Runs a request in its turn. */
  async run<T>(pace: Pace, request: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.waiting.push({ pace, start });
      this.advance();
    });
    try {
      return await request();
    } finally {
      this.active--;
      this.lastEvent = performance.now();
      this.advance();
    }
  }

  get slowdownSeconds(): number {
    return this.slowdown / 1000;
  }

  get isPaused(): boolean {
    return performance.now() < this.pausedUntil;
  }

  /** Leaves the host alone for a while, and then goes on with one connection and longer gaps. */
  pause(seconds: number): void {
    // The requests that were already under way all bring the same news.
    if (!this.isPaused) {
      if (this.slowdown > 0) this.patience *= 2;
      this.slowdown = Math.min(Math.max(this.slowdown * 2, FIRST_SLOWDOWN), MAX_SLOWDOWN);
    }
    this.goodAnswers = 0;
    this.pausedUntil = Math.max(
      this.pausedUntil,
      performance.now() + Math.max(seconds * 1000, this.slowdown),
    );
  }

  /** For a host that fails without asking for a pause: one connection, until it answers well again. */
  ease(): void {
    this.slowdown = Math.max(this.slowdown, MIN_SLOWDOWN);
    this.goodAnswers = 0;
  }

  noteGoodAnswer(): void {
    if (this.slowdown === 0 || ++this.goodAnswers < this.patience) return;
    this.goodAnswers = 0;
    this.slowdown = this.slowdown / 2 < MIN_SLOWDOWN ? 0 : this.slowdown / 2;
  }

  /** Lets everyone through at once, for a crawl that is ending. */
  open(): void {
    this.isOpen = true;
    this.advance();
  }

  private advance(): void {
    clearTimeout(this.timer);
    while (this.waiting.length > 0) {
      const wait = this.isOpen ? 0 : this.waitFor(this.waiting[0].pace);
      if (wait > 0) {
        if (Number.isFinite(wait)) this.timer = setTimeout(() => this.advance(), wait);
        return;
      }
      this.active++;
      this.lastEvent = performance.now();
      this.waiting.shift()?.start();
    }
  }

  /** In milliseconds; infinite while all connections are taken. */
  private waitFor({ connections, delay }: Pace): number {
    const imposedGap = Math.max(this.crawlDelay * 1000, this.slowdown);
    if (this.active >= (imposedGap > 0 ? 1 : connections)) return Number.POSITIVE_INFINITY;
    const earliest = Math.max(this.lastEvent + Math.max(delay * 1000, imposedGap), this.pausedUntil);
    return earliest - performance.now();
  }
}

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
