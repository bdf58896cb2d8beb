/**
 * A session is an encrypted cookie, so servers that share a `SessionSecret` share their sessions. It says
 * who signed in and how, and never what they may see: that is looked up again for each request.
 */
import { createCipheriv, createDecipheriv, createHmac, randomBytes, randomUUID } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ServerOptions } from '../../../config/config.js';
import type { EndedSession } from '../../engine/sign-out-store.js';
import type { Login } from './accounts.js';
import type { SignOuts } from './sign-outs.js';

export interface Session extends Login, EndedSession {}

type Expiring = Pick<Session, 'expiry'>;

const SESSION_COOKIE = 'yserver_session';
/** Whether this browser last signed in or out. It outlasts the session, and holds no secret. */
const LAST_ACTION_COOKIE = 'yserver_signed';
const LAST_ACTION_SECONDS = 400 * 24 * 60 * 60;
/** Browsers drop a cookie of more than 4,096 bytes. */
const LONGEST_COOKIE = 3900;

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** With no path, a browser takes the folder of `/login`, which is right under any prefix. */
function cookieOptions({ protocol }: FastifyRequest, { publicUrl }: ServerOptions, maxAge?: number) {
  const secure = protocol === 'https' || publicUrl?.startsWith('https:');
  return { httpOnly: true, sameSite: 'lax', secure, path: '', maxAge } as const;
}

export function lastActionOf(request: FastifyRequest): 'in' | 'out' | undefined {
  const action = request.cookies[LAST_ACTION_COOKIE];
  return action === 'in' || action === 'out' ? action : undefined;
}

export class Sessions {
  private readonly ownSecret = randomBytes(32);

  constructor(
    private readonly options: () => ServerOptions,
    private readonly signOuts: SignOuts,
  ) {}

  /** Ends the session that the browser had, if any. */
  async begin(reply: FastifyReply, login: Login): Promise<Session> {
    await this.endCurrent(reply.request);
    const session = { ...login, id: randomUUID(), expiry: Date.now() + this.options().sessionTime * 1000 };
    this.save(reply, session);
    this.noteAction(reply, 'in');
    return session;
  }

  /** A grant that is too long for a cookie stays in this server's memory alone. */
  save(reply: FastifyReply, session: Session): void {
    if (!this.setSealed(reply, SESSION_COOKIE, session)) {
      this.setSealed(reply, SESSION_COOKIE, { ...session, grant: undefined });
    }
  }

  async current(request: FastifyRequest): Promise<Session | undefined> {
    const session = this.getSealed<Session>(request, SESSION_COOKIE);
    return session && !(await this.signOuts.has(session, this.isShared)) ? session : undefined;
  }

  /** Gives the session that has ended. */
  async end(reply: FastifyReply): Promise<Session | undefined> {
    this.clear(reply, SESSION_COOKIE);
    this.noteAction(reply, 'out');
    return this.endCurrent(reply.request);
  }

  /** Sets a cookie that the browser can neither read nor alter. False if the value is too long for one. */
  setSealed<Value extends Expiring>(reply: FastifyReply, name: string, value: Value): boolean {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keyOf(name), nonce);
    const secret = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    const sealed = Buffer.concat([nonce, cipher.getAuthTag(), secret]).toString('base64url');
    if (sealed.length > LONGEST_COOKIE) return false;
    const seconds = Math.ceil((value.expiry - Date.now()) / 1000);
    reply.setCookie(name, sealed, cookieOptions(reply.request, this.options(), seconds));
    return true;
  }

  /** Undefined for a cookie that is absent, altered or too old. */
  getSealed<Value extends Expiring>(request: FastifyRequest, name: string) {
    const cookie = request.cookies[name];
    if (!cookie) return undefined;
    const sealed = Buffer.from(cookie, 'base64url');
    const secretStart = NONCE_BYTES + TAG_BYTES;
    try {
      const nonce = sealed.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.keyOf(name), nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(sealed.subarray(NONCE_BYTES, secretStart));
      const text = Buffer.concat([decipher.update(sealed.subarray(secretStart)), decipher.final()]);
      const value: Value = JSON.parse(text.toString());
      return value.expiry > Date.now() ? value : undefined;
    } catch {
      return undefined;
    }
  }

  clear(reply: FastifyReply, name: string): void {
    reply.clearCookie(name, cookieOptions(reply.request, this.options()));
  }

  close(): Promise<void> {
    return this.signOuts.close();
  }

  private get isShared(): boolean {
    return this.options().sessionSecret !== undefined;
  }

  private async endCurrent(request: FastifyRequest): Promise<Session | undefined> {
    const session = this.getSealed<Session>(request, SESSION_COOKIE);
    if (session) await this.signOuts.add(session, this.isShared);
    return session;
  }

  private noteAction(reply: FastifyReply, action: 'in' | 'out'): void {
    const options = cookieOptions(reply.request, this.options(), LAST_ACTION_SECONDS);
    reply.setCookie(LAST_ACTION_COOKIE, action, options);
  }

  /** Each cookie has its own key, so that none can stand in for another. */
  private keyOf(cookieName: string): Buffer {
    return createHmac('sha256', this.options().sessionSecret ?? this.ownSecret)
      .update(cookieName)
      .digest();
  }
}
