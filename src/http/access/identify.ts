import type { FastifyRequest } from 'fastify';
import type { User } from '../../../config/config.js';
import { HttpError } from '../errors.js';
import type { Services, Setup } from '../services.js';
import { SESSION_COOKIE } from './sessions.js';
import { ANONYMOUS, type Visitor } from './visitor.js';

export const CHALLENGE = { 'www-authenticate': 'Basic realm="yserver", charset="UTF-8"' };

/** Node reads headers as Latin-1, and proxies write names in UTF-8. */
function headerText(request: FastifyRequest, name: string): string {
  return Buffer.from(String(request.headers[name.toLowerCase()] ?? ''), 'latin1').toString();
}

function fromProxy(request: FastifyRequest, { config, isTrustedProxy }: Setup): Visitor | undefined {
  const proxy = config.server.trustedProxy;
  if (proxy === undefined || !isTrustedProxy(request.socket.remoteAddress)) return undefined;
  const name = headerText(request, proxy.userHeader);
  if (name === '') return undefined;
  const groups = headerText(request, proxy.groupsHeader).split(',');
  return { name, groups: groups.map((group) => group.trim()).filter(Boolean) };
}

async function fromAuthorization(request: FastifyRequest, { accounts }: Setup): Promise<User | undefined> {
  const [, scheme, credentials] = /^(basic|bearer) +(.*)/i.exec(request.headers.authorization ?? '') ?? [];
  if (scheme === undefined) return undefined;
  let user: User | undefined;
  if (scheme.toLowerCase() === 'bearer') {
    user = accounts.withToken(credentials, request.ip);
  } else if (accounts.hasUsers) {
    const [name, ...password] = Buffer.from(credentials, 'base64').toString().split(':');
    user = await accounts.withPassword(name, password.join(':'), request.ip);
  }
  // With no users here, the header was meant for a proxy in front.
  if (user !== undefined || !accounts.hasUsers) return user;
  throw new HttpError(401, 'wrong-credentials', 'The name, the password or the token is wrong.', CHALLENGE);
}

/** Clients of Yandex.XML can send nothing but `key`. Any other value is their old account's key. */
function fromYandexKey(request: FastifyRequest, { accounts }: Setup): User | undefined {
  const { key } = request.query as { key?: unknown };
  const isXmlSearch = typeof key === 'string' && request.routeOptions.url === '/xmlsearch';
  return isXmlSearch ? accounts.withToken(key, request.ip) : undefined;
}

/** Wrong credentials are a 401, never a quiet fall to fewer results. */
export async function identify(request: FastifyRequest, { setup, sessions }: Services): Promise<Visitor> {
  const proxied = fromProxy(request, setup);
  if (proxied) return proxied;
  const user = (await fromAuthorization(request, setup)) ?? fromYandexKey(request, setup);
  if (user) return { name: user.name, groups: user.groups };
  const cookie = request.cookies[SESSION_COOKIE];
  const person = cookie && sessions.userOf(cookie, setup.accounts, setup.config.server);
  return person ? { name: person.name, groups: person.groups, hasSession: true } : ANONYMOUS;
}
