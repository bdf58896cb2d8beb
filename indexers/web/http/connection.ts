import { type Dispatcher, errors } from 'undici';
import { codeOf, messageOf } from '../../../src/core/errors.js';
import { targetOf } from '../../../src/core/url.js';
import type { Answer, HttpRequest } from './answer.js';
import { Exchange } from './exchange.js';
import { FetchFailure, failureOf, proxyFailure } from './failure.js';
import { LenientClient, NotHttp1, type OutgoingRequest } from './lenient-client.js';
import type { Protocol, Route } from './route.js';

const VERSION_NOT_SUPPORTED = 505;

/** One socket, opened when needed, that carries one request at a time. */
export class Connection {
  private dispatcher?: Dispatcher;
  private lenientClient?: LenientClient;
  private protocol?: Protocol;

  constructor(private readonly route: Route) {}

  /** Rejects only with a `FetchFailure`. */
  async send(request: HttpRequest, headers: Record<string, string>): Promise<Answer> {
    const { route } = this;
    const { proxy, protocol } = route;
    try {
      const answer = await this.exchange(request, headers);
      if (proxy && isProxyRefusal(answer)) throw proxyFailure(proxy.host, answer.status);
      const wantsHttp2 = answer.status === VERSION_NOT_SUPPORTED && route.isSecure && protocol !== 'http2';
      if (!wantsHttp2) return answer;
      route.protocol = 'http2';
    } catch (error) {
      const better = protocolAfter(error, protocol, route.isSecure);
      if (better && route.protocol === protocol) route.protocol = better;
      // The server may have acted on a request with a body, though its answer could not be read.
      if (!better || request.body !== undefined) throw failureOf(error, proxy?.host);
    }
    return this.send(request, headers);
  }

  close(): void {
    this.dispatcher?.destroy(() => {});
    this.lenientClient?.close();
    this.dispatcher = undefined;
    this.lenientClient = undefined;
  }

  private async exchange(request: HttpRequest, headers: Record<string, string>): Promise<Answer> {
    const { route } = this;
    const { signal } = request;
    if (signal?.aborted) throw withdrawn();
    if (this.protocol !== route.protocol) this.close();
    this.protocol = route.protocol;

    const exchange = new Exchange(request.bodyLimit);
    const giveUp = (failure: FetchFailure) => {
      exchange.fail(failure);
      this.close();
    };
    const withdraw = () => giveUp(withdrawn());
    const deadline = setTimeout(() => giveUp(this.timeout(exchange)), route.options.timeout * 1000);
    signal?.addEventListener('abort', withdraw);
    try {
      const outgoing = this.outgoing(request, headers);
      if (route.protocol === 'lenient') {
        this.lenientClient ??= new LenientClient(route);
        this.lenientClient.dispatch(outgoing, exchange);
      } else {
        this.dispatcher ??= route.createDispatcher();
        this.dispatcher.dispatch(outgoing, exchange);
      }
      return await exchange.answer();
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', withdraw);
    }
  }

  private outgoing(
    { url, method = 'GET', body }: HttpRequest,
    headers: Record<string, string>,
  ): OutgoingRequest {
    const { origin, isForwarded } = this.route;
    if (!isForwarded) return { origin, method, path: targetOf(url), headers, body };
    const forwarded = { host: new URL(origin).host, ...headers, ...this.route.proxyHeaders };
    return { method, path: url, headers: forwarded, body };
  }

  /** A server that said nothing may do better next time; one that drips its answer will not. */
  private timeout({ hasBegun }: Exchange): FetchFailure {
    const what = hasBegun ? 'the answer did not end' : 'no answer came';
    const message = `timeout: ${what} within ${this.route.options.timeout} s (Timeout)`;
    return new FetchFailure('timeout', message, !hasBegun);
  }
}

/** The protocol that may succeed where this one has failed so. It only moves on, so the attempts end. */
function protocolAfter(error: unknown, protocol: Protocol, isSecure: boolean): Protocol | undefined {
  if (protocol === 'http2') return undefined;
  if (codeOf(error)?.endsWith('NO_APPLICATION_PROTOCOL')) return 'http2';
  if (protocol === 'lenient') return error instanceof NotHttp1 && isSecure ? 'http2' : undefined;
  const isUnaskedContinue = error instanceof errors.SocketError && messageOf(error) === 'bad response';
  const isMalformed =
    error instanceof errors.HTTPParserError || error instanceof errors.ResponseContentLengthMismatchError;
  return isMalformed || isUnaskedContinue ? 'lenient' : undefined;
}

function withdrawn(): FetchFailure {
  return new FetchFailure('withdrawn', 'the answer is no longer needed');
}

/** tinyproxy answers a wrong password with 401, but names itself as a proxy in the challenge. */
function isProxyRefusal({ status, headers }: Answer): boolean {
  return status === 407 || (status === 401 && /realm="tinyproxy"/i.test(String(headers['www-authenticate'])));
}
