import type { LookupFunction } from 'node:net';
import type { Area, Config, HttpOptions } from '../../../config/config.js';
import { normalizeUrl, originOf } from '../../../src/core/url.js';
import { type Answer, type HttpRequest, locationOf } from './answer.js';
import { OriginClient } from './client.js';
import { FetchFailure } from './failure.js';
import { Host } from './host.js';
import { pinPublicHost } from './public-address.js';

/** The origin on whose behalf a request is made. */
export type Home = Pick<OriginClient, 'origin' | 'options' | 'request'>;

export interface Followed {
  /** The URL that gave the answer. */
  readonly url: string;
  /** Still a redirect if there were too many. */
  readonly answer: Answer;
}

/** All the clients of a run. It decides which origins may be asked, and with which credentials. */
export class Network {
  private readonly hosts = new Map<string, Host>();
  private readonly clients = new Map<string, OriginClient>();
  private isClosed = false;

  constructor(
    private readonly areas: readonly Pick<Area, 'prefix' | 'http'>[],
    private readonly limits: Pick<Config['limits'], 'retryAfter'>,
  ) {}

  host(origin: string): Host {
    const host = this.hosts.get(origin) ?? new Host(this.limits.retryAfter);
    this.hosts.set(origin, host);
    if (this.isClosed) host.end(stopped());
    return host;
  }

  isConfigured(origin: string): boolean {
    return this.areaOn(origin) !== undefined;
  }

  /** For an origin that the config names. Areas with equal options share a client, and so a session. */
  client(origin: string, options: HttpOptions, lookup?: LookupFunction): OriginClient {
    const key = JSON.stringify([origin, options]);
    const client = this.clients.get(key) ?? new OriginClient(origin, options, this.host(origin), lookup);
    this.clients.set(key, client);
    return client;
  }

  /** Fetches a robots.txt or a sitemap for `home`. Unlike a page, it may lie outside the areas. */
  async follow(home: Home, request: HttpRequest, redirects: number): Promise<Followed> {
    for (let { url } = request, left = redirects; ; left--) {
      const client = originOf(url) === home.origin ? home : await this.clientAway(originOf(url), home);
      const answer = await client.request({ ...request, url });
      const location = locationOf(answer);
      const next = location && normalizeUrl(location, url);
      if (!next?.startsWith('http') || left === 0) return { url, answer };
      url = next;
    }
  }

  /** A client with none of the secrets of `home`. An origin that the config does not name must be public. */
  async anonymousClient(origin: string, home: Home): Promise<OriginClient> {
    const { host, hostname } = new URL(origin);
    const isKnown = host === new URL(home.origin).host || this.isConfigured(origin);
    const lookup = isKnown ? undefined : await pinPublicHost(hostname);
    return this.client(origin, withoutSecrets(home.options), lookup);
  }

  /** Ends every request that is under way or waiting. */
  close(): void {
    this.isClosed = true;
    for (const host of this.hosts.values()) host.end(stopped());
    for (const client of this.clients.values()) client.close();
  }

  private areaOn(origin: string) {
    return this.areas.find(({ prefix }) => originOf(prefix) === origin);
  }

  private async clientAway(origin: string, home: Home): Promise<OriginClient> {
    const area = this.areaOn(origin);
    return area ? this.client(origin, area.http) : this.anonymousClient(origin, home);
  }
}

/** What is left of the options for an origin that they were not written for. */
export function withoutSecrets(options: HttpOptions): HttpOptions {
  const { timeout, delay, connections, retries, proxyUrl, caFile, legacyTls } = options;
  const headers = { 'user-agent': options.headers['user-agent'] };
  return { timeout, delay, connections, retries, proxyUrl, caFile, legacyTls, headers };
}

function stopped(): FetchFailure {
  return new FetchFailure('unreachable', 'the run was stopped');
}
