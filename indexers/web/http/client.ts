import type { LookupFunction } from 'node:net';
import type { CookieJar } from 'tough-cookie';
import type { HttpOptions } from '../../../config/config.js';
import { type Answer, type HttpRequest, headerValues } from './answer.js';
import { Authenticator } from './authenticator.js';
import { Connection } from './connection.js';
import { ACCEPTED_ENCODINGS } from './decompress.js';
import type { Host } from './host.js';
import { Route } from './route.js';

const DEFAULT_HEADERS = { accept: 'text/html, */*;q=0.8', 'accept-encoding': ACCEPTED_ENCODINGS };

/**
 * Talks to one origin with one set of options. It follows no redirect, so its credentials, cookies and
 * headers cannot reach another origin.
 */
export class OriginClient {
  private readonly route: Route;
  private readonly authenticator?: Authenticator;
  private readonly connections: Connection[] = [];
  private readonly idle: Connection[] = [];
  private jar?: CookieJar;

  constructor(
    readonly origin: string,
    readonly options: HttpOptions,
    readonly host: Host,
    lookup?: LookupFunction,
  ) {
    this.route = new Route(origin, options, lookup);
    this.authenticator = options.authorization && new Authenticator(options.authorization);
  }

  /** Rejects with a `FetchFailure` when no whole answer comes. */
  request(request: HttpRequest): Promise<Answer> {
    if (!request.url.startsWith(`${this.origin}/`)) {
      throw new Error(`${request.url} is not on ${this.origin}`);
    }
    return this.host.request(request, this.options, async () => {
      const connection = this.idle.pop() ?? this.openConnection();
      const send = (authorization?: string) => this.send(connection, request, authorization);
      try {
        return await (this.authenticator?.send(request, send) ?? send());
      } finally {
        this.idle.push(connection);
      }
    });
  }

  close(): void {
    for (const connection of this.connections) connection.close();
  }

  private openConnection(): Connection {
    const connection = new Connection(this.route);
    this.connections.push(connection);
    return connection;
  }

  private async send(connection: Connection, request: HttpRequest, authorization?: string): Promise<Answer> {
    if (this.host.endedBy) throw this.host.endedBy;
    const headers: Record<string, string> = {
      ...DEFAULT_HEADERS,
      ...this.options.headers,
      ...request.headers,
    };
    if (authorization) headers.authorization = authorization;
    const cookies = this.jar?.getCookieStringSync(request.url);
    if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;

    const answer = await connection.send(request, headers);
    if (answer.headers['set-cookie']) await this.keepCookies(answer, request.url);
    return answer;
  }

  private async keepCookies(answer: Answer, url: string): Promise<void> {
    const { Cookie, CookieJar } = await import('tough-cookie');
    this.jar ??= new CookieJar(undefined, { looseMode: true, rejectPublicSuffixes: false });
    for (const line of headerValues(answer, 'set-cookie')) {
      const cookie = Cookie.parse(line, { loose: true });
      if (cookie === undefined) continue;
      // The jar decodes the path of a request, but not that of a cookie.
      cookie.path &&= decodePath(cookie.path);
      this.jar.setCookieSync(cookie, url, { ignoreError: true });
    }
  }
}

function decodePath(path: string): string {
  try {
    return decodeURI(Buffer.from(path, 'latin1').toString());
  } catch {
    return path;
  }
}
