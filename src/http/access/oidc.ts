/**
 * Signing in at an OpenID Connect provider: the code flow with PKCE. A session keeps the provider's grant, and
 * asks with it for the present groups. It ends as soon as the provider refuses that.
 */
import * as client from 'openid-client';
import type { OidcOptions } from '../../../config/schema/sign-in.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { HttpError } from '../errors.js';
import { shortNameOf } from './distinguished-names.js';
import { RefreshingCache } from './refreshing-cache.js';

/** A refresh token if the provider gave one. Else an access token, which serves until it expires. */
export interface Grant {
  readonly subject: string;
  readonly type: 'refresh' | 'access';
  readonly token: string;
}

export interface Person {
  readonly name: string;
  readonly groups: readonly string[];
  /** Absent if there is no way to learn later groups. */
  readonly grant?: Grant;
}

/** What the browser keeps while it is at the provider. */
export interface PendingSignIn {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

interface Remembered extends Person {
  /** The token that the session's cookie held when `grant` was obtained. A provider may take each only once. */
  readonly spentToken?: string;
}

type ClaimSet = Readonly<Record<string, unknown>>;
type Tokens = client.TokenEndpointResponse & client.TokenEndpointResponseHelpers;

const USUAL_SCOPES = ['profile', 'email', 'groups', 'offline_access'];
const TIMEOUT_SECONDS = 10;
const SERVER_ERROR = 500;
const TOO_MANY_REQUESTS = 429;

/** A name with dots, such as `realm_access.roles`, leads into nested claims unless a claim has that very name. */
function claimOf(claims: ClaimSet, name: string): unknown {
  const descend = (value: unknown, key: string) => (value as ClaimSet | undefined)?.[key];
  return claims[name] ?? name.split('.').reduce(descend, claims);
}

function groupsIn(claim: unknown): string[] {
  const names = typeof claim === 'string' ? [claim] : Array.isArray(claim) ? claim.map(String) : [];
  // Keycloak gives paths. Only at the top is the last part unique, so /it/admins stays it/admins.
  return names.map((name) => shortNameOf(name).replace(/^\//, ''));
}

/** The provider has answered, and the answer is no. */
function isRefusal(error: unknown): boolean {
  if (error instanceof client.AuthorizationResponseError) return true;
  const hasStatus =
    error instanceof client.ResponseBodyError || error instanceof client.WWWAuthenticateChallengeError;
  const response =
    error instanceof client.ClientError && error.cause instanceof Response ? error.cause : undefined;
  const status = hasStatus ? error.status : response?.status;
  return status !== undefined && status < SERVER_ERROR && status !== TOO_MANY_REQUESTS;
}

function describeFailure(error: unknown): string {
  if (error instanceof client.ResponseBodyError || error instanceof client.AuthorizationResponseError) {
    return [error.error, error.error_description].filter(Boolean).join(': ');
  }
  const cause = error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message}` : '';
  return messageOf(error) + cause;
}

export class OidcProvider {
  private discovered?: Promise<client.Configuration>;
  /** By session. Undefined for one that the provider has ended. */
  private readonly people: RefreshingCache<Remembered | undefined>;

  constructor(
    private readonly options: OidcOptions,
    refreshSeconds: number,
  ) {
    this.people = new RefreshingCache(refreshSeconds);
  }

  /** Throws `provider-unavailable` unless the provider describes itself. */
  async check(): Promise<void> {
    await this.configuration();
  }

  /** Where to send the browser. With `asksAgain`, the provider's own session does not suffice. */
  async begin(redirectUrl: string, asksAgain: boolean): Promise<{ url: string; pending: PendingSignIn }> {
    const configuration = await this.configuration();
    const offered = configuration.serverMetadata().scopes_supported ?? ['profile'];
    const scopes = this.options.scopes ?? USUAL_SCOPES.filter((scope) => offered.includes(scope));
    const [state, nonce, verifier] = [
      client.randomState(),
      client.randomNonce(),
      client.randomPKCECodeVerifier(),
    ];
    const url = client.buildAuthorizationUrl(configuration, {
      redirect_uri: redirectUrl,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(asksAgain && { prompt: 'login' }),
    });
    return { url: url.href, pending: { state, nonce, verifier } };
  }

  /** Takes the address that the provider sent the browser back to. */
  async finish(url: URL, { state, nonce, verifier }: PendingSignIn): Promise<Person> {
    const configuration = await this.configuration();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client.authorizationCodeGrant(configuration, url, checks);
      return await this.personOf(tokens, String(tokens.claims()?.sub));
    } catch (error) {
      if (!isRefusal(error)) throw this.unavailable(error);
      throw new HttpError(
        401,
        'provider-refused',
        `The identity provider refused: ${describeFailure(error)}`,
      );
    }
  }

  remember(sessionId: string, person: Person): void {
    this.people.set(sessionId, person);
  }

  /** The person of a session with their present groups, or undefined if the session is over. */
  current(sessionId: string, name: string, carried: Grant | undefined): Promise<Remembered | undefined> {
    return this.people.get(sessionId, async () => {
      const grant = this.newestGrant(sessionId, carried);
      const person = grant && (await this.refresh(grant));
      return person && { ...person, name, spentToken: carried?.token };
    });
  }

  /** Asks the provider to take the grant back. The session is over whether or not it does. */
  async revoke(sessionId: string, carried: Grant | undefined): Promise<void> {
    const grant = this.newestGrant(sessionId, carried);
    if (grant === undefined) return;
    const configuration = await this.configuration();
    if (configuration.serverMetadata().revocation_endpoint)
      await client.tokenRevocation(configuration, grant.token);
  }

  private newestGrant(sessionId: string, carried: Grant | undefined): Grant | undefined {
    const last = this.people.peek(sessionId);
    return carried === undefined || carried.token === last?.spentToken ? last?.grant : carried;
  }

  private async refresh(grant: Grant): Promise<Person | undefined> {
    const configuration = await this.configuration();
    try {
      if (grant.type === 'refresh') {
        const tokens = await client.refreshTokenGrant(configuration, grant.token);
        return await this.personOf(tokens, grant.subject, grant);
      }
      const claims = await client.fetchUserInfo(configuration, grant.token, grant.subject);
      return { name: grant.subject, groups: groupsIn(claimOf(claims, this.options.groupsClaim)), grant };
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw this.unavailable(error);
    }
  }

  /** Providers put the claims in the ID token, in the user info, or in both. */
  private async personOf(tokens: Tokens, subject: string, formerGrant?: Grant): Promise<Person> {
    const configuration = await this.configuration();
    const { nameClaim, groupsClaim } = this.options;
    const hasUserInfo = configuration.serverMetadata().userinfo_endpoint !== undefined;
    const userInfo = hasUserInfo
      ? await client.fetchUserInfo(configuration, tokens.access_token, subject)
      : {};
    const claims: ClaimSet = { ...tokens.claims(), ...userInfo };
    const name = nameClaim ? claimOf(claims, nameClaim) : (claims.preferred_username ?? subject);
    if (!formerGrant && (typeof name !== 'string' || name === '')) {
      throw new Error(`it gave no claim "${nameClaim}", but only ${Object.keys(claims).join(', ')}`);
    }
    const groups = claimOf(claims, groupsClaim);
    const userInfoSuffices =
      hasUserInfo && (groups === undefined || claimOf(userInfo, groupsClaim) !== undefined);
    let grant = formerGrant;
    if (tokens.refresh_token) grant = { subject, type: 'refresh', token: tokens.refresh_token };
    else if (!grant && userInfoSuffices) grant = { subject, type: 'access', token: tokens.access_token };
    return { name: String(name), groups: groupsIn(groups), grant };
  }

  private configuration(): Promise<client.Configuration> {
    this.discovered ??= this.discover().catch((error) => {
      this.discovered = undefined;
      throw this.unavailable(error);
    });
    return this.discovered;
  }

  private discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.options;
    // Basic is the standard's default. The other way is for a provider that says it lacks that.
    const authenticate: client.ClientAuth = (server, ...rest) => {
      const takesBasic =
        server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      const withSecret = takesBasic ? client.ClientSecretBasic : client.ClientSecretPost;
      return (clientSecret ? withSecret(clientSecret) : client.None())(server, ...rest);
    };
    // The config takes plain HTTP only on loopback.
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    return client.discovery(new URL(issuer), clientId, undefined, authenticate, {
      execute,
      timeout: TIMEOUT_SECONDS,
    });
  }

  private unavailable(error: unknown): YserverError {
    const message = `Cannot use the identity provider at ${this.options.issuer}: ${describeFailure(error)}.`;
    return new YserverError('unavailable', 'provider-unavailable', message);
  }
}
