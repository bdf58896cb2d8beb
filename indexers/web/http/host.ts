import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpOptions } from '../../../config/config.js';
import { type Answer, describeStatus, type HttpRequest, retryAfterOf, TOO_MANY_REQUESTS } from './answer.js';
import { FetchFailure } from './failure.js';
import { RedirectWaits, Throttle } from './throttle.js';

const PASSING_STATUSES = new Set([408, 500, 502, 503, 504]);
/** In milliseconds; it doubles with each attempt. */
const FIRST_BACKOFF = 250;
const MAX_BACKOFF = 30_000;
/** A host that says when to come back has not failed, so it gets attempts beyond `Retries`. */
const ATTEMPTS_ON_REQUEST = 3;
/** Failed requests in a row that slow a host down. */
const STRUGGLING = 3;
/** Each failed request uses up one of these, and each good answer gives one back. With none, no retries. */
const RETRY_CREDITS = 10;

/** The manners towards one origin, whichever area a request is for: its pace and its retries. */
export class Host {
  private readonly throttle = new Throttle();
  private readonly ending = new AbortController();
  private readonly redirectWaits: RedirectWaits;
  private failuresInRow = 0;
  private retryCredits = RETRY_CREDITS;
  private secondsWaitedInVain = 0;

  constructor(
    /** `Limits.RetryAfter`. */
    private readonly longestWait: number,
  ) {
    this.redirectWaits = new RedirectWaits(longestWait);
    setMaxListeners(0, this.ending.signal);
  }

  /** Why no further request goes to this host in this run. */
  get endedBy(): FetchFailure | undefined {
    return this.ending.signal.reason;
  }

  end(reason: FetchFailure): void {
    this.ending.abort(reason);
    this.throttle.open();
  }

  /** A delay of hours would keep the run going for years, so such a host is left alone instead. */
  obeyDelay(seconds: number, wish: string): void {
    if (seconds <= this.longestWait) this.throttle.crawlDelay = Math.max(this.throttle.crawlDelay, seconds);
    else this.end(new FetchFailure('busy', `${wish}, which is more than Limits.RetryAfter`));
  }

  /** The least time between two requests with these options, in seconds. */
  gapAt({ delay }: HttpOptions): number {
    return Math.max(delay, this.throttle.crawlDelay, this.throttle.slowdownSeconds);
  }

  /** Makes a request in its turn, and again after a failure that may pass. */
  async request(
    { url, body }: HttpRequest,
    options: HttpOptions,
    send: () => Promise<Answer>,
  ): Promise<Answer> {
    await this.redirectWaits.waitFor(url, this.ending.signal);
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.throttle.run(options, () => this.attempt(send));
      if (!(outcome instanceof FetchFailure)) this.redirectWaits.note(url, outcome);
      // A form is never sent twice: that could count as a wrong password, or prolong a lockout.
      const retries = body === undefined ? this.retriesAfter(outcome, options.retries) : 0;
      if (attempt >= retries || this.endedBy) return this.conclude(outcome);
      if (this.throttle.isPaused) continue;
      const backoff = Math.min(FIRST_BACKOFF * 2 ** attempt, MAX_BACKOFF);
      await sleep(backoff, undefined, { signal: this.ending.signal }).catch(() => {});
    }
  }

  private async attempt(send: () => Promise<Answer>): Promise<Answer | FetchFailure> {
    try {
      const answer = this.endedBy ?? (await send());
      if (!(answer instanceof FetchFailure) && asksForPause(answer)) this.pauseFor(answer);
      return answer;
    } catch (error) {
      if (error instanceof FetchFailure) return error;
      throw error;
    }
  }

  private retriesAfter(outcome: Answer | FetchFailure, retries: number): number {
    if (this.retryCredits === 0) return 0;
    if (outcome instanceof FetchFailure) {
      if (!outcome.isPassing) return 0;
      return outcome.kind === 'timeout' ? Math.min(retries, 1) : retries;
    }
    if (!asksForPause(outcome)) return PASSING_STATUSES.has(outcome.status) ? retries : 0;
    return retryAfterOf(outcome) === undefined ? retries : retries + ATTEMPTS_ON_REQUEST;
  }

  private pauseFor(answer: Answer): void {
    const seconds = retryAfterOf(answer) ?? 0;
    if (!this.throttle.isPaused) this.secondsWaitedInVain += Math.max(seconds, this.throttle.slowdownSeconds);
    if (Math.max(seconds, this.secondsWaitedInVain) <= this.longestWait) {
      this.throttle.pause(seconds);
      return;
    }
    const wish = `asks us to wait more than ${this.longestWait} s (Limits.RetryAfter)`;
    this.end(new FetchFailure('busy', `the host answers ${describeStatus(answer)} and ${wish}`));
  }

  private conclude(outcome: Answer | FetchFailure): Answer {
    const isFailure = outcome instanceof FetchFailure;
    if (isFailure ? outcome.isPassing : PASSING_STATUSES.has(outcome.status) || asksForPause(outcome)) {
      this.retryCredits = Math.max(this.retryCredits - 1, 0);
      if (++this.failuresInRow >= STRUGGLING) this.throttle.ease();
    } else if (!isFailure) {
      this.failuresInRow = 0;
      this.retryCredits = Math.min(this.retryCredits + 1, RETRY_CREDITS);
      this.secondsWaitedInVain = 0;
      this.throttle.noteGoodAnswer();
    }
    if (isFailure) throw this.endedBy ?? outcome;
    return outcome;
  }
}

function asksForPause(answer: Answer): boolean {
  return answer.status === TOO_MANY_REQUESTS || (answer.status === 503 && retryAfterOf(answer) !== undefined);
}
