/**
 * Who sent a request. Each provider in a list is asked in turn, and the first that knows the sender decides.
 *
 * A program's wrong credentials are a 401, never a quiet fall to fewer results. A browser is different: it
 * attaches a password that it once learnt to every later request, and has no way to forget it. So a browser is
 * never asked for Basic, and signing in or out outranks whatever it attaches.
 */
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ServerOptions } from '../../../config/config.js';
import { codeOf, messageOf } from '../../core/errors.js';
import { HttpError } from '../errors.js';
import type { Services } from '../services.js';
import type { Login } from './accounts.js';
import { parseGroupList } from './distinguished-names.js';
import { lastActionOf, type Session } from './sessions.js';
import { ANONYMOUS, type Visitor } from './visitor.js';

type IdentityProvider = (reply: FastifyReply, services: Services) => Promise<Visitor | undefined>;

/** `Sec-Fetch-Site` comes only over HTTPS and on loopback. Every browser's `User-Agent` mentions Gecko. */
function isFromBrowser({ headers }: FastifyRequest): boolean {
  return headers['sec-fetch-site'] !== undefined || /\bGecko\b/.test(headers['user-agent'] ?? '');
}

/** The headers of a 401. A browser gets only a scheme for which it raises no prompt. */
export function challengeFor(request: FastifyRequest, { kerberos }: ServerOptions): Record<string, string> {
  if (isFromBrowser(request)) return { 'www-authenticate': 'Bearer realm="yserver"' };
  return { 'www-authenticate': `${kerberos ? 'Negotiate, ' : ''}Basic realm="yserver", charset="UTF-8"` };
}

function wrongCredentials(request: FastifyRequest, { setup }: Services): HttpError {
  const message = 'The name, the password or the token is wrong.';
  return new HttpError(401, 'wrong-credentials', message, challengeFor(request, setup.config.server));
}

export function credentialsOf({ headers }: FastifyRequest, scheme: 'basic' | 'bearer' | 'negotiate') {
  const [, given, credentials] = /^(\w+) +(.*)/.exec(headers.authorization ?? '') ?? [];
  return given?.toLowerCase() === scheme ? credentials : undefined;
}

/** Node reads headers as Latin-1, and proxies write names in UTF-8. */
function headerText(request: FastifyRequest, name: string): string {
  return Buffer.from(String(request.headers[name.toLowerCase()] ?? ''), 'latin1').toString();
}

/** The login in the request's Kerberos ticket. The reason why there is none goes to the log. */
export async function loginOfTicket(
  reply: FastifyReply,
  { setup, log }: Services,
): Promise<Login | undefined> {
  const token = credentialsOf(reply.request, 'negotiate');
  if (token === undefined) return undefined;
  try {
    const { login, reply: proof } = await setup.signIn.withTicket(token);
    if (login && proof) reply.header('www-authenticate', `Negotiate ${proof}`);
    return login;
  } catch (error) {
    if (codeOf(error) === 'directory-unavailable') throw error;
    log.warn({ address: reply.request.ip, detail: messageOf(error) }, 'A Kerberos ticket was refused');
    return undefined;
  }
}

const fromProxy: IdentityProvider = async ({ request }, { setup }) => {
  const proxy = setup.config.server.trustedProxy;
  if (proxy === undefined || !setup.isTrustedProxy(request.socket.remoteAddress)) return undefined;
  const name = headerText(request, proxy.userHeader);
  if (name === '') return undefined;
  const { plain, fromDirectory } = parseGroupList(headerText(request, proxy.groupsHeader));
  const companyGroups = fromDirectory.length > 0 ? fromDirectory : undefined;
  return setup.signIn.accounts.visitorWith({ name, ownGroups: plain, companyGroups });
};

const fromBearerToken: IdentityProvider = async ({ request }, services) => {
  const token = credentialsOf(request, 'bearer');
  if (token === undefined) return undefined;
  const { accounts, guard } = services.setup.signIn;
  const login = await guard.withToken(token, request.ip);
  if (login) return accounts.visitorOf(login);
  // With no one to sign in here, the header was meant for a proxy in front.
  if (accounts.offersSignIn) throw wrongCredentials(request, services);
  return undefined;
};

/** Clients of Yandex.XML can send nothing but `key`. Any other value is their old account's key. */
const fromYandexKey: IdentityProvider = async ({ request }, { setup }) => {
  const { key } = request.query as { key?: unknown };
  if (typeof key !== 'string' || request.routeOptions.url !== '/xmlsearch') return undefined;
  const login = await setup.signIn.guard.withToken(key, request.ip);
  return login && setup.signIn.accounts.visitorOf(login);
};

async function visitorOfOidc(session: Session, reply: FastifyReply, { setup, sessions }: Services) {
  const person = await (await setup.signIn.oidc())?.current(session.id, session.name, session.grant);
  if (person === undefined) return undefined;
  const { name, groups, grant, spentToken } = person;
  const isOutdated = spentToken === session.grant?.token && grant?.token !== spentToken;
  // A cookie takes the folder of the address that sets it, so only one at the top may.
  const isAtTop = reply.request.routeOptions.url?.lastIndexOf('/') === 0;
  if (isOutdated && isAtTop) sessions.save(reply, { ...session, grant });
  return setup.signIn.accounts.visitorWith({ name, companyGroups: groups });
}

const fromSession: IdentityProvider = async (reply, services) => {
  const session = await services.sessions.current(reply.request);
  if (session === undefined) return undefined;
  const visitor = await (session.provider === 'oidc'
    ? visitorOfOidc(session, reply, services)
    : services.setup.signIn.accounts.visitorOf(session));
  return visitor && { ...visitor, canSignOut: true };
};

const fromBasic: IdentityProvider = async ({ request }, services) => {
  const credentials = credentialsOf(request, 'basic');
  const { accounts, guard } = services.setup.signIn;
  if (credentials === undefined || !accounts.takesPasswords || lastActionOf(request)) return undefined;
  const [name, ...password] = Buffer.from(credentials, 'base64').toString().split(':');
  const isBrowser = isFromBrowser(request);
  const login = await guard.withRepeatedPassword(name, password.join(':'), request.ip, isBrowser);
  const visitor = login && (await accounts.visitorOf(login));
  if (visitor === undefined && !isBrowser) throw wrongCredentials(request, services);
  return visitor && { ...visitor, canSignOut: isBrowser };
};

/** For programs. A browser shows its ticket once, at `/login`, and gets a session. */
const fromTicket: IdentityProvider = async (reply, services) => {
  const { request } = reply;
  const isOffered =
    services.setup.config.server.kerberos && credentialsOf(request, 'negotiate') !== undefined;
  if (!isOffered || request.routeOptions.url === '/login' || lastActionOf(request)) return undefined;
  const login = await loginOfTicket(reply, services);
  if (login === undefined) throw wrongCredentials(request, services);
  return services.setup.signIn.accounts.visitorOf(login);
};

const PROVIDERS = [fromProxy, fromBearerToken, fromYandexKey, fromSession, fromBasic, fromTicket];

export async function identify(reply: FastifyReply, services: Services): Promise<Visitor> {
  for (const provider of PROVIDERS) {
    const visitor = await provider(reply, services);
    if (visitor) return visitor;
  }
  return ANONYMOUS;
}
