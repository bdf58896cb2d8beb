import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { messageOf } from '../../core/errors.js';
import { splitQuery } from '../../core/url.js';
import { HttpError, noSuchRoute, toHttpError } from '../errors.js';
import { Frame, sendPage } from '../pages/frame.js';
import { readParameters, singleValue } from '../parameters.js';
import { FOR_ANYONE } from '../route-options.js';
import type { Services } from '../services.js';
import type { Login } from './accounts.js';
import { credentialsOf, loginOfTicket } from './identify.js';
import type { PendingSignIn } from './oidc.js';
import { lastActionOf } from './sessions.js';

/** One of our own pages with its query, relative to the root, so it cannot lead to another site. */
const OWN_PAGE = /^(?:[\w-][\w.-]*\/)*(?:[\w-][\w.-]*)?(?:\?[^\s\p{Cc}\p{Cs}]*)?$/u;

const OIDC_CALLBACK = 'oidc-callback';
const PENDING_COOKIE = 'yserver_oidc';
const PENDING_MS = 30 * 60 * 1000;

const loginForm = z.object({
  name: singleValue().default(''),
  password: singleValue().default(''),
  token: singleValue().optional(),
  next: singleValue().regex(OWN_PAGE).catch(''),
  with: z.enum(['kerberos', 'oidc', 'password', 'token']).optional().catch(undefined),
});

type LoginForm = z.output<typeof loginForm>;

interface PendingCookie extends PendingSignIn {
  readonly next: string;
  readonly expiry: number;
}

/** The sign-in page with all its ways, and signing out. */
class LoginPages {
  constructor(private readonly services: Services) {}

  show(reply: FastifyReply) {
    const { request } = reply;
    const form = readParameters(loginForm, request.query);
    const { config, signIn } = this.services.setup;
    // The link that `serve` prints. A real user's token never signs in from a link.
    if (form.token !== undefined && !signIn.accounts.hasUsers)
      return this.submit(reply, { ...form, next: 'admin' });
    if (form.with === 'oidc') return this.attempt(reply, form, () => this.goToProvider(reply, form));
    // One who has just signed out wants to be someone else, or no one.
    const isUnasked = form.with === undefined && lastActionOf(request) !== 'out' && !request.visitor.name;
    const triesTicket = config.server.kerberos && (form.with === 'kerberos' || isUnasked);
    return triesTicket
      ? this.attempt(reply, form, () => this.negotiate(reply, form))
      : this.showForm(reply, form);
  }

  submit(reply: FastifyReply, form: LoginForm) {
    const { name, password, token } = form;
    const { guard } = this.services.setup.signIn;
    const { ip } = reply.request;
    return this.attempt(reply, form, async () => {
      const login = await (token === undefined
        ? guard.withPassword(name, password, ip)
        : guard.withToken(token.trim(), ip));
      if (!login)
        throw new HttpError(401, token === undefined ? 'wrong-credentials' : 'wrong-token', 'Not signed in.');
      await this.beginSession(reply, login);
      return this.goOn(reply, form);
    });
  }

  returnFromProvider(reply: FastifyReply) {
    const { request } = reply;
    const { setup, sessions } = this.services;
    if (setup.config.server.oidc === undefined) throw noSuchRoute();
    const pending = sessions.getSealed<PendingCookie>(request, PENDING_COOKIE);
    const form = loginForm.parse({ next: pending?.next });
    return this.attempt(reply, form, async () => {
      const provider = await setup.signIn.oidc();
      const url = new URL(this.callbackUrl(request));
      url.search = splitQuery(request.url)[1];
      if (!provider || pending?.state !== url.searchParams.get('state')) {
        throw new HttpError(401, 'sign-in-expired', 'This sign-in was begun elsewhere, or too long ago.');
      }
      const person = await provider.finish(url, pending);
      // With the directory down, no one new is admitted.
      await setup.signIn.accounts.visitorWith({ name: person.name });
      const { id } = await this.beginSession(reply, {
        provider: 'oidc',
        name: person.name,
        grant: person.grant,
      });
      provider.remember(id, person);
      sessions.clear(reply, PENDING_COOKIE);
      return this.goOn(reply, form);
    });
  }

  async signOut(reply: FastifyReply) {
    const { setup, sessions, log } = this.services;
    const session = await sessions.end(reply);
    if (session?.provider === 'oidc') {
      (await setup.signIn.oidc())?.revoke(session.id, session.grant).catch((error) => {
        log.warn({ detail: messageOf(error) }, 'The identity provider did not take a token back');
      });
    }
    return reply.redirect(new Frame(reply.request, setup).link(''), 303);
  }

  /** The form is the body of the challenge, so a browser that has no ticket simply shows it. */
  private async negotiate(reply: FastifyReply, form: LoginForm) {
    const refusal = (headers = {}) =>
      new HttpError(401, 'no-ticket', 'Single sign-on did not work.', headers);
    if (credentialsOf(reply.request, 'negotiate') === undefined) {
      const challenge = { 'www-authenticate': 'Negotiate' };
      if (form.with === 'kerberos') return this.showForm(reply, form, refusal(challenge));
      return this.showForm(reply.code(401).headers(challenge), form);
    }
    const login = await loginOfTicket(reply, this.services);
    // With no second challenge, the browser stops asking.
    if (login === undefined) throw refusal();
    await this.beginSession(reply, login);
    return this.goOn(reply, form);
  }

  private async goToProvider(reply: FastifyReply, { next }: LoginForm) {
    const { request } = reply;
    const { setup, sessions } = this.services;
    const provider = await setup.signIn.oidc();
    if (provider === undefined) throw noSuchRoute();
    const { url, pending } = await provider.begin(this.callbackUrl(request), lastActionOf(request) === 'out');
    const cookie: PendingCookie = { ...pending, next, expiry: Date.now() + PENDING_MS };
    const withoutQuery: PendingCookie = { ...cookie, next: '' };
    if (!sessions.setSealed(reply, PENDING_COOKIE, cookie))
      sessions.setSealed(reply, PENDING_COOKIE, withoutQuery);
    return reply.redirect(url, 303);
  }

  private callbackUrl({ protocol, host }: FastifyRequest): string {
    const { publicUrl = `${protocol}://${host}` } = this.services.setup.config.server;
    return publicUrl.replace(/\/?$/, `/${OIDC_CALLBACK}`);
  }

  private async beginSession(reply: FastifyReply, login: Login) {
    this.services.log.info({ user: login.name, provider: login.provider }, 'Signed in');
    return this.services.sessions.begin(reply, login);
  }

  private goOn(reply: FastifyReply, { next }: LoginForm) {
    return reply.redirect(`./${next.replace(/[^!-~]+/g, encodeURIComponent)}`, 303);
  }

  /** Shows the form again, with the reason, if a way of signing in fails. */
  private async attempt(reply: FastifyReply, form: LoginForm, signIn: () => Promise<FastifyReply>) {
    try {
      return await signIn();
    } catch (error) {
      const refusal = toHttpError(error);
      if (refusal.status === 500) throw error;
      // The name stays out of the log: people type their password there by mistake.
      const entry = { address: reply.request.ip, code: refusal.code, detail: messageOf(error) };
      this.services.log[refusal.status === 503 ? 'error' : 'warn'](entry, 'Sign-in refused');
      return this.showForm(reply, form, refusal);
    }
  }

  private showForm(reply: FastifyReply, form: LoginForm, refusal?: HttpError) {
    const { config, signIn } = this.services.setup;
    const { hasUsers, offersSignIn, takesPasswords } = signIn.accounts;
    const { kerberos, oidc } = config.server;
    const frame = new Frame(reply.request, this.services.setup);
    const linkTo = (way: LoginForm['with']) => frame.link('login', { with: way, next: form.next });
    const wantsToken = form.with === 'token' || form.token !== undefined;
    const asksForToken = !hasUsers && (wantsToken || !offersSignIn);
    if (refusal) reply.code(refusal.status).headers(refusal.headers);
    return sendPage(reply, frame, 'login', {
      name: form.name,
      next: form.next,
      problem: refusal && frame.t.explain(refusal),
      asksForToken,
      asksForPassword: takesPasswords && !asksForToken,
      kerberosLink: kerberos && linkTo('kerberos'),
      oidcLink: oidc && linkTo('oidc'),
      oidcName: oidc?.name,
      tokenLink: !hasUsers && !asksForToken && config.server.adminGroups.length === 0 && linkTo('token'),
    });
  }
}

export function addLoginRoutes(app: FastifyInstance, services: Services): void {
  const pages = new LoginPages(services);
  app.get('/login', FOR_ANYONE, (_, reply) => pages.show(reply));
  app.post('/login', FOR_ANYONE, ({ body }, reply) => pages.submit(reply, readParameters(loginForm, body)));
  app.get(`/${OIDC_CALLBACK}`, FOR_ANYONE, (_, reply) => pages.returnFromProvider(reply));
  app.post('/logout', FOR_ANYONE, (_, reply) => pages.signOut(reply));
  app.get('/whoami', { config: { audience: 'anyone', isApi: true } }, async ({ visitor }) => ({
    name: visitor.name ?? null,
    groups: visitor.groups,
  }));
}
