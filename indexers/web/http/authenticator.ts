import type { Authorization } from '../../../config/config.js';
import { messageOf } from '../../../src/core/errors.js';
import type { KerberosClient } from '../../../src/core/gssapi.js';
import { targetOf } from '../../../src/core/url.js';
import {
  type Answer,
  basicCredentials,
  type Head,
  type HttpRequest,
  headerValues,
  UNAUTHORIZED,
} from './answer.js';
import { DigestSession } from './digest.js';
import { FetchFailure } from './failure.js';

/** Sends the request once more on the same connection, with this `Authorization` header. */
export type Send = (authorization?: string) => Promise<Answer>;

/** A password that has never worked is tried no more often than this, lest the account be locked. */
const MAX_REJECTIONS = 4;

/**
 * Signs requests in to one origin. The password goes out as Basic only once the server has asked for
 * nothing better; after that, Basic and Digest are sent unasked.
 */
export class Authenticator {
  private usesBasic: boolean;
  private digest?: DigestSession;
  private kerberos?: KerberosClient;
  private hasWorked = false;
  private rejections = 0;

  constructor(private readonly credentials: Authorization) {
    this.usesBasic = credentials.scheme === 'Basic';
  }

  async send(request: HttpRequest, send: Send): Promise<Answer> {
    const { token } = this.credentials;
    if (token) return send(`Bearer ${token}`);
    if (this.credentials.scheme === 'Kerberos') return send(await this.ticketFor(request));
    if (this.isHopeless) return send();

    const offered = this.knownAuthorization(request);
    const first = await send(offered);
    if (first.status !== UNAUTHORIZED) {
      this.hasWorked ||= offered !== undefined;
      return first;
    }
    const answer = await this.meetChallenge(challengesOf(first), request, send, offered);
    if (answer && answer.status !== UNAUTHORIZED) this.hasWorked = true;
    else this.rejections++;
    return answer ?? first;
  }

  private get isHopeless(): boolean {
    return !this.hasWorked && this.rejections >= MAX_REJECTIONS;
  }

  /** A new one for each request, since a server refuses one that it has seen. */
  private async ticketFor({ url }: HttpRequest): Promise<string> {
    const { KerberosClient } = await import('../../../src/core/gssapi.js');
    const { userName = '', userPassword: password, keytab } = this.credentials;
    this.kerberos ??= new KerberosClient({ userName, password, keytab });
    try {
      return `Negotiate ${(await this.kerberos.tokenFor(new URL(url).hostname)).toString('base64')}`;
    } catch (error) {
      throw new FetchFailure('login', `no Kerberos ticket for ${userName}: ${messageOf(error)}`);
    }
  }

  private knownAuthorization({ url, method = 'GET' }: HttpRequest): string | undefined {
    const { userName = '', userPassword = '' } = this.credentials;
    if (this.digest) return this.digest.authorization(userName, userPassword, method, targetOf(url));
    return this.usesBasic ? basicCredentials(userName, userPassword) : undefined;
  }

  private async meetChallenge(
    challenges: Challenge[],
    request: HttpRequest,
    send: Send,
    rejected?: string,
  ): Promise<Answer | undefined> {
    const allows = (scheme: Authorization['scheme']) => ['Auto', scheme].includes(this.credentials.scheme);
    const offers = (name: string) => challenges.some(({ scheme }) => scheme === name);
    if (allows('Ntlm') && offers('ntlm')) return this.shakeHands('NTLM', send);

    const digests = allows('Digest') ? challenges.filter(({ scheme }) => scheme === 'digest') : [];
    this.digest = digests.map(({ parameters }) => DigestSession.from(parameters)).find(Boolean);
    this.usesBasic = allows('Basic') && !this.digest && (offers('basic') || challenges.length === 0);
    const authorization = this.knownAuthorization(request);
    if (authorization) return authorization === rejected ? undefined : send(authorization);
    // Windows servers that offer only Negotiate usually take NTLM messages under that name.
    return allows('Ntlm') && offers('negotiate') ? this.shakeHands('Negotiate', send) : undefined;
  }

  private async shakeHands(scheme: string, send: Send): Promise<Answer> {
    const { default: ntlm } = await import('httpntlm/ntlm.js');
    const { userName = '', userPassword = '', domain = '' } = this.credentials;
    const [, writtenDomain = domain, username = userName] = /^(.+)\\(.+)$/.exec(userName) ?? [];
    const options = { username, password: userPassword, domain: writtenDomain, auth_scheme: scheme };

    const answer = await send(ntlm.createType1Message(options));
    const offers = headerValues(answer, 'www-authenticate').join(',');
    const token = new RegExp(`\\b${scheme} ([\\w+/=]+)`, 'i').exec(offers)?.[1];
    if (answer.status !== UNAUTHORIZED || token === undefined) return answer;
    let proof: string | null;
    try {
      const challenge = ntlm.parseType2Message(`${scheme} ${token}`, () => {}, options);
      proof = challenge && ntlm.createType3Message(challenge, options);
    } catch {
      throw new FetchFailure('bad-answer', "the server's NTLM challenge is damaged");
    }
    return proof ? send(proof) : answer;
  }
}

interface Challenge {
  /** In lower case. */
  readonly scheme: string;
  /** By names in lower case. */
  readonly parameters: Map<string, string>;
}

/** A scheme, or a parameter with its bare or quoted value. */
const ITEM = /([\w!#$%&'*+.^`|~/-]+)(?:\s{0,8}=\s{0,8}(?:"((?:[^"\\]|\\.)*)"?|([^\s,]*)))?/g;

/** The ways of signing in that a 401 offers. One header may hold several. */
function challengesOf(head: Head): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, name, quoted, bare] of headerValues(head, 'www-authenticate').join(', ').matchAll(ITEM)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(name.toLowerCase(), value);
  }
  return challenges;
}
