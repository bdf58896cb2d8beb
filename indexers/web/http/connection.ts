import { readFileSync } from 'node:fs';
import type { LookupFunction } from 'node:net';
import { unescape as decodeLeniently } from 'node:querystring';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { Client, type Dispatcher, ProxyAgent } from 'undici';
import type { HttpOptions } from '../../../config/config.js';
import { messageOf } from '../../../src/core/errors.js';
import { targetOf } from '../../../src/core/url.js';
import type { Answer, Request } from './answer.js';
import { Exchange } from './exchange.js';
import { FetchFailure, failureOf, proxyFailure } from './failure.js';

const MAX_CONNECT_SECONDS = 30;
const MAX_HEADER_BYTES = 128 * 1024;

/** How to reach one origin: directly or through a proxy, and with which certificates. */
export class Route {
  readonly proxy?: URL;
  private secureContext?: SecureContext;

  constructor(
    readonly origin: string,
    readonly options: HttpOptions,
    private readonly lookup?: LookupFunction,
  ) {
    if (options.proxyUrl) this.proxy = new URL(options.proxyUrl);
  }

  /** Plain HTTP is handed to the proxy as it is, since many proxies tunnel only to port 443. */
  get isForwarded(): boolean {
    return this.proxy !== undefined && this.origin.startsWith('http:');
  }

  get proxyHeaders(): Record<string, string> {
    if (!this.proxy?.username) return {};
    const { username, password } = this.proxy;
    return { 'proxy-authorization': basicCredentials(decodeLeniently(username), decodeLeniently(password)) };
  }

  /** A dispatcher with one socket, because NTLM signs in a socket, not a request. */
  createDispatcher(): Dispatcher {
    const { origin, proxy, lookup } = this;
    const usesTls = origin.startsWith('https:') || proxy?.protocol === 'https:';
    if (usesTls) this.secureContext ??= secureContextOf(this.options);
    const timeout = Math.min(this.options.timeout, MAX_CONNECT_SECONDS) * 1000;
    const connect = { secureContext: this.secureContext, timeout };
    // undici's own timers watch for silence; our deadline covers the whole request.
    const settings = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES };
    if (proxy === undefined) return new Client(origin, { ...settings, connect: { ...connect, lookup } });
    if (this.isForwarded) return new Client(proxy.origin, { ...settings, connect });
    const tunnel = { uri: proxy.origin, headers: this.proxyHeaders, requestTls: connect, proxyTls: connect };
    return new ProxyAgent({ ...settings, ...tunnel, connections: 1 });
  }
}

/** One socket, opened when needed, that carries one request at a time. */
export class Connection {
  private dispatcher?: Dispatcher;

  constructor(private readonly route: Route) {}

  /** Rejects only with a `FetchFailure`. */
  async send(request: Request, headers: Record<string, string>): Promise<Answer> {
    const { proxy, options } = this.route;
    const exchange = new Exchange(request.bodyLimit);
    const deadline = setTimeout(() => this.giveUp(exchange), options.timeout * 1000);
    try {
      this.dispatcher ??= this.route.createDispatcher();
      this.dispatcher.dispatch(this.dispatchOptions(request, headers), exchange);
      const answer = await exchange.answer();
      if (proxy && isProxyRefusal(answer)) throw proxyFailure(proxy.host, answer.status);
      return answer;
    } catch (error) {
      throw failureOf(error, proxy?.host);
    } finally {
      clearTimeout(deadline);
    }
  }

  close(): void {
    this.dispatcher?.destroy(() => {});
    this.dispatcher = undefined;
  }

  private dispatchOptions(
    { url, form }: Request,
    headers: Record<string, string>,
  ): Dispatcher.DispatchOptions {
    const { origin, isForwarded } = this.route;
    const method = form === undefined ? 'GET' : 'POST';
    if (!isForwarded) return { origin, method, path: targetOf(url), headers, body: form };
    const forwarded = { host: new URL(origin).host, ...headers, ...this.route.proxyHeaders };
    return { method, path: url, headers: forwarded, body: form };
  }

  /** A server that said nothing may do better next time; one that drips its answer will not. */
  private giveUp(exchange: Exchange): void {
    const what = exchange.hasBegun ? 'the answer did not end' : 'no answer came';
    const message = `timeout: ${what} within ${this.route.options.timeout} s (Timeout)`;
    exchange.fail(new FetchFailure('timeout', message, !exchange.hasBegun));
    this.close();
  }
}

export function basicCredentials(userName: string, password: string): string {
  return `Basic ${Buffer.from(`${userName}:${password}`).toString('base64')}`;
}

/** tinyproxy answers a wrong password with 401, but names itself as a proxy in the challenge. */
function isProxyRefusal({ status, headers }: Answer): boolean {
  return status === 407 || (status === 401 && /realm="tinyproxy"/i.test(String(headers['www-authenticate'])));
}

function secureContextOf({ caFile, certFile, keyFile, keyPassword }: HttpOptions): SecureContext | undefined {
  if (caFile === undefined && certFile === undefined) return undefined;
  try {
    return createSecureContext({
      ca: caFile && [...rootCertificates, readFileSync(caFile)],
      cert: certFile && readFileSync(certFile),
      key: certFile && readFileSync(keyFile ?? certFile),
      passphrase: keyPassword,
    });
  } catch (error) {
    const files = [caFile, certFile, keyFile].filter(Boolean).join(', ');
    throw new FetchFailure('tls', `the certificates in ${files} cannot be used: ${messageOf(error)}`);
  }
}
