import { withoutFragment } from '../../src/core/route.js';
import type { Verdict } from '../verdict.js';
import { describeStatus } from './http/answer.js';
import type { OriginClient } from './http/client.js';
import { FetchFailure } from './http/failure.js';
import { robotsUrlOf } from './robots/fetch.js';

const FAILURES_BEFORE_CHECK = 10;
const SILENT = new Set(['timeout', 'unreachable', 'proxy', 'tls']);
const AILING = new Set([...SILENT, 'server-error', 'busy', 'cut-short']);

/** Tells a host that has gone down from a run of broken pages, by asking for something that worked. */
export class HostWatch {
  private failuresInRow = 0;
  /** Why the last request got no answer, if it got none. */
  private silence?: string;
  private lastGoodUrl?: string;

  constructor(private readonly client: OriginClient) {}

  /** For a host whose robots.txt has failed: one more failure is enough. */
  suspect(): void {
    this.failuresInRow = FAILURES_BEFORE_CHECK - 1;
  }

  /** Takes the verdict of each request, or none for a good answer. Ends a host that is down. */
  async observe(url: string, verdict?: Verdict): Promise<void> {
    if (verdict === undefined) this.lastGoodUrl = withoutFragment(url);
    this.silence = verdict && SILENT.has(verdict.cause) ? verdict.reason : undefined;
    this.failuresInRow = verdict && AILING.has(verdict.cause) ? this.failuresInRow + 1 : 0;
    if (this.failuresInRow !== FAILURES_BEFORE_CHECK) return;
    this.endWith(this.lastGoodUrl ? await this.troubleWith(this.lastGoodUrl) : this.silence);
    this.failuresInRow = 0;
  }

  /** A small site can go down with too few URLs left for a run of failures. */
  async finish(): Promise<void> {
    if (this.silence) this.endWith(await this.troubleWith(robotsUrlOf(this.client.origin)));
  }

  private endWith(trouble: string | undefined): void {
    const { host, origin } = this.client;
    if (trouble) host.end(new FetchFailure('unreachable', `${origin} is down: ${trouble}`));
  }

  private async troubleWith(url: string): Promise<string | undefined> {
    try {
      const answer = await this.client.request({ url, bodyLimit: () => undefined });
      return answer.status >= 500 && url === this.lastGoodUrl ? describeStatus(answer) : undefined;
    } catch (error) {
      if (error instanceof FetchFailure) return error.message;
      throw error;
    }
  }
}
