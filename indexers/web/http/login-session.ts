import type { SiteLogin } from '../../../config/config.js';
import { MEGABYTE } from '../../../src/core/limits.js';
import { originOf } from '../../../src/core/url.js';
import { isLoginUrl } from '../url-kinds.js';
import {
  type Answer,
  describeStatus,
  type HttpRequest,
  header,
  isRefusal,
  isSuccess,
  locationOf,
  TOO_MANY_REQUESTS,
} from './answer.js';
import type { OriginClient } from './client.js';
import { FetchFailure } from './failure.js';
import { type Followed, type Network, withoutSecrets } from './network.js';

const MAX_REDIRECTS = 10;
const LOGIN_PAGE_LIMIT = { bytes: 4 * MEGABYTE };
/** Other requests may use up a short session before this one has its turn again. */
const MAX_RENEWALS = 8;
/** Some sites turn a wrong password down without showing the form again. */
const MAX_FRUITLESS_LOGINS = 3;
const FORM_TYPE = 'application/x-www-form-urlencoded';
const INPUT_TAG = /<input\b[^<>]*>/gi;

interface Session {
  readonly isReady: Promise<void>;
  requests: number;
}

/** Makes requests to one origin as a user who has signed in through a form, and keeps that user signed in. */
export class LoginSession {
  private session?: Session;
  private logins = 0;
  private hasWorked = false;
  private readonly underWay = new Set<Promise<Answer>>();
  /** Why signing in failed. It is not tried again in this run, lest the account be locked. */
  failure?: FetchFailure;

  constructor(
    private readonly client: OriginClient,
    private readonly login: SiteLogin,
    private readonly network: Network,
  ) {}

  /** A refusal is believed only from the first request of a session; any other may just have come late. */
  async request(request: HttpRequest): Promise<Answer> {
    for (let renewals = 0; ; renewals++) {
      let session: Session;
      do {
        this.session ??= this.newSession();
        session = this.session;
        await session.isReady;
      } while (session !== this.session);
      const isFirst = session.requests++ === 0;
      const answer = await this.track(this.client.request(request));
      const isSignedIn = !this.seemsSignedOut(answer, request.url);
      this.hasWorked ||= isSignedIn && isSuccess(answer);
      if (isSignedIn || isFirst || renewals === MAX_RENEWALS) return answer;
      if (session === this.session) this.session = this.newSession();
    }
  }

  seemsSignedOut(answer: Answer, url: string): boolean {
    return isRefusal(answer) || this.leadsToLogin(answer, url) || this.showsForm(answer);
  }

  private leadsToLogin(answer: Answer, url: string): boolean {
    const location = locationOf(answer);
    const target = location && URL.parse(location, url)?.href;
    return Boolean(target && isLoginUrl(target, this.login));
  }

  /** Looks at the bytes, since parsing every page a second time would cost too much. */
  private showsForm(answer: Answer): boolean {
    if (!answer.body || !/html|^text|^$/i.test(header(answer, 'content-type') ?? '')) return false;
    const inputs = answer.body.toString('latin1').match(INPUT_TAG) ?? [];
    const names = inputs.map((tag) => /\sname\s?=\s?["']?([^"'\s>]+)/i.exec(tag)?.[1]);
    return Object.keys(this.login.fields).every((name) => names.includes(name));
  }

  private async track(answer: Promise<Answer>): Promise<Answer> {
    this.underWay.add(answer);
    return answer.finally(() => this.underWay.delete(answer));
  }

  private newSession(): Session {
    return { isReady: this.signIn(), requests: 0 };
  }

  private async signIn(): Promise<void> {
    // A late answer to a signed-out request could replace the cookie of the new session.
    await Promise.allSettled(this.underWay);
    try {
      await this.submitForm();
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      this.failure = new FetchFailure('login', `the login failed: ${error.message}`);
      throw this.failure;
    }
    this.logins++;
  }

  private async submitForm(): Promise<void> {
    if (!this.hasWorked && this.logins === MAX_FRUITLESS_LOGINS) {
      throw new FetchFailure('login', `${this.login.url} takes the form, but the pages stay closed`);
    }
    const { fillLoginForm } = await import('./login-form.js');
    const page = await this.browse(this.login.url);
    const form = fillLoginForm(page.answer, page.url, this.login.fields);
    // A user who is still signed in is often shown no form.
    if (form === undefined && this.logins > 0) return;
    if (form === undefined) {
      const what = isSuccess(page.answer)
        ? 'has no form with the given Fields'
        : `answers ${describeStatus(page.answer)}`;
      throw new FetchFailure('login', `${this.login.url} ${what}`);
    }
    if (!this.clientFor(form.action)) {
      throw new FetchFailure(
        'login',
        `the form at ${this.login.url} would send the password to another site`,
      );
    }
    const { url, answer } = await this.browse(form.action, form.body, page.url);
    if (url === form.action && (answer.status === TOO_MANY_REQUESTS || answer.status >= 500)) {
      throw new FetchFailure('login', `${this.login.url} answers the form with ${describeStatus(answer)}`);
    }
    const isRefused = this.showsForm(answer) || (answer.status >= 400 && url === form.action);
    if (isRefused) {
      const sign = this.showsForm(answer) ? 'the form came back' : describeStatus(answer);
      throw new FetchFailure('login', `${this.login.url} did not accept the user name or password (${sign})`);
    }
  }

  /** Follows redirects between the area's origin and that of the login page. */
  private async browse(start: string, body?: string, referer?: string): Promise<Followed> {
    let url = start;
    let form = body;
    for (let hops = 0; ; hops++) {
      const headers = { 'content-type': FORM_TYPE, ...(referer && { referer, origin: originOf(referer) }) };
      const post = form === undefined ? {} : { method: 'POST', body: form, headers };
      const request = { url: url.split('#')[0], ...post, bodyLimit: () => LOGIN_PAGE_LIMIT };
      const answer = await (this.clientFor(url) ?? this.client).request(request);
      const location = locationOf(answer);
      const next = location && URL.parse(location, url)?.href;
      if (!next || !this.clientFor(next) || hops === MAX_REDIRECTS) return { url, answer };
      if (answer.status !== 307 && answer.status !== 308) form = undefined;
      url = next;
    }
  }

  private clientFor(url: string): OriginClient | undefined {
    const origin = originOf(url);
    if (origin === this.client.origin) return this.client;
    const isLoginSite = origin === originOf(this.login.url);
    return isLoginSite ? this.network.client(origin, withoutSecrets(this.client.options)) : undefined;
  }
}
