import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { User } from '../../../config/config.js';
import { HttpError } from '../errors.js';
import { Frame, sendPage } from '../pages/frame.js';
import { readParameters, singleValue } from '../parameters.js';
import { FOR_ANYONE } from '../route-options.js';
import type { Services, Setup } from '../services.js';
import { SESSION_COOKIE } from './sessions.js';

/** One of our own pages with its query, relative to the root, so it cannot lead to another site. */
const OWN_PAGE = /^[\w-]*(\?[!-~]*)?$/;

const loginForm = z.object({
  name: singleValue().default(''),
  password: singleValue().default(''),
  token: singleValue().optional(),
  next: singleValue().regex(OWN_PAGE).catch(''),
});

type LoginForm = z.output<typeof loginForm>;

/** With no path, a browser takes the folder of `/login`, which is right under any prefix. */
function cookieOptions(request: FastifyRequest, { config: { server } }: Setup) {
  const secure = request.protocol === 'https' || server.publicUrl?.startsWith('https:');
  return { httpOnly: true, sameSite: 'lax', secure, path: '' } as const;
}

async function userOf(form: LoginForm, request: FastifyRequest, { accounts }: Setup): Promise<User> {
  const user =
    form.token === undefined
      ? await accounts.withPassword(form.name, form.password, request.ip)
      : accounts.withToken(form.token.trim(), request.ip);
  if (user) return user;
  throw new HttpError(401, form.token === undefined ? 'wrong-credentials' : 'wrong-token', 'Not signed in.');
}

export function addLoginRoutes(app: FastifyInstance, services: Services): void {
  function showForm(reply: FastifyReply, { name, next }: LoginForm, refusal?: HttpError) {
    const frame = new Frame(reply.request, services.setup);
    const problem = refusal && (frame.t.errors[refusal.code] ?? refusal.message);
    if (refusal) reply.code(refusal.status).headers(refusal.headers);
    return sendPage(reply, frame, 'login', {
      name,
      next,
      problem,
      asksForToken: !services.setup.accounts.hasUsers,
    });
  }

  async function signIn(reply: FastifyReply, form: LoginForm) {
    const { setup, sessions, log } = services;
    const { request } = reply;
    try {
      const user = await userOf(form, request, setup);
      const options = { ...cookieOptions(request, setup), maxAge: setup.config.server.sessionTime };
      reply.setCookie(SESSION_COOKIE, sessions.begin(user, setup.config.server), options);
      log.info({ user: user.name }, 'Signed in');
      return reply.redirect(`./${form.next}`, 303);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      // The name stays out of the log: people type their password there by mistake.
      log.warn({ address: request.ip, code: error.code }, 'Sign-in refused');
      return showForm(reply, form, error);
    }
  }

  app.get('/login', FOR_ANYONE, (request, reply) => {
    const form = readParameters(loginForm, request.query);
    // The link that `serve` prints. A real user's token never signs in from a link.
    const isAdminLink = form.token !== undefined && !services.setup.accounts.hasUsers;
    return isAdminLink ? signIn(reply, { ...form, next: 'admin' }) : showForm(reply, form);
  });

  app.post('/login', FOR_ANYONE, (request, reply) => signIn(reply, readParameters(loginForm, request.body)));

  app.post('/logout', FOR_ANYONE, (request, reply) => {
    const cookie = request.cookies[SESSION_COOKIE];
    if (cookie && request.visitor.hasSession) services.sessions.end(cookie);
    reply.clearCookie(SESSION_COOKIE, cookieOptions(request, services.setup));
    return reply.redirect(new Frame(request, services.setup).link(''), 303);
  });
}
