import { constants, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { LookupFunction, Socket } from 'node:net';
import { unescape as decodeLeniently } from 'node:querystring';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { buildConnector, Client, type Dispatcher, ProxyAgent } from 'undici';
import type { HttpOptions } from '../../../config/config.js';
import { messageOf } from '../../../src/core/errors.js';
import { basicCredentials, MAX_HEAD_BYTES } from './answer.js';
import { FetchFailure, proxyFailure } from './failure.js';

const MAX_CONNECT_SECONDS = 30;
const HTTPS_PORT = 443;
const LEGACY_TLS = {
  minVersion: 'TLSv1',
  ciphers: 'DEFAULT:@SECLEVEL=0',
  secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
} as const;

/** `strict` and `lenient` are both HTTP/1: the first is undici's, and the second reads as a browser does. */
export type Protocol = 'strict' | 'lenient' | 'http2';

/** How to reach one origin: directly or through a proxy, with which certificates, and in which protocol. */
export class Route {
  readonly proxy?: URL;
  /** Changes for the rest of the run once the server has shown that it needs another. */
  protocol: Protocol = 'strict';
  private secureContext?: SecureContext;

  constructor(
    readonly origin: string,
    readonly options: HttpOptions,
    private readonly lookup?: LookupFunction,
  ) {
    if (options.proxyUrl) this.proxy = new URL(options.proxyUrl);
  }

  get isSecure(): boolean {
    return this.origin.startsWith('https:');
  }

  /** Plain HTTP is handed to the proxy as it is, since many proxies tunnel only to port 443. */
  get isForwarded(): boolean {
    return this.proxy !== undefined && !this.isSecure;
  }

  get proxyHeaders(): Record<string, string> {
    if (!this.proxy?.username) return {};
    const { username, password } = this.proxy;
    return { 'proxy-authorization': basicCredentials(decodeLeniently(username), decodeLeniently(password)) };
  }

  /** A dispatcher with one socket, because NTLM signs in a socket, not a request. */
  createDispatcher(): Dispatcher {
    const { origin, proxy, lookup } = this;
    const connect = this.connectOptions();
    const allowH2 = this.protocol === 'http2';
    // undici's own timers watch for silence; our deadline covers the whole request.
    const settings = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEAD_BYTES, allowH2 };
    if (proxy === undefined) return new Client(origin, { ...settings, connect: { ...connect, lookup } });
    if (this.isForwarded) return new Client(proxy.origin, { ...settings, connect });
    const tunnel = { uri: proxy.origin, headers: this.proxyHeaders, proxyTls: connect };
    return new ProxyAgent({ ...settings, ...tunnel, requestTls: { ...connect, allowH2 }, connections: 1 });
  }

  /** A bare socket along the same way, for a client other than undici. */
  async openSocket(signal: AbortSignal): Promise<Socket> {
    const { proxy } = this;
    const target = proxy && this.isForwarded ? proxy : new URL(this.origin);
    const httpSocket = proxy && !this.isForwarded ? await this.openTunnel(proxy, signal) : undefined;
    const connect = buildConnector({ ...this.connectOptions(), lookup: proxy ? undefined : this.lookup });
    const { host, protocol, port } = target;
    const hostname = target.hostname.replace(/^\[|\]$/g, '');
    return new Promise((resolve, reject) => {
      connect({ host, hostname, protocol, port, httpSocket }, (error, socket) =>
        error ? reject(error) : resolve(socket),
      );
    });
  }

  private async openTunnel(proxy: URL, signal: AbortSignal): Promise<Socket> {
    const { hostname, port } = new URL(this.origin);
    const path = `${hostname}:${port || HTTPS_PORT}`;
    const client = new Client(proxy.origin, { connect: this.connectOptions() });
    try {
      const headers = { host: path, ...this.proxyHeaders };
      const { statusCode, socket } = await client.connect({ path, headers, signal });
      if (statusCode === 200) return socket as Socket;
      socket.on('error', () => {}).destroy();
      throw proxyFailure(proxy.host, statusCode);
    } finally {
      await client.destroy();
    }
  }

  private connectOptions() {
    if (this.isSecure || this.proxy?.protocol === 'https:') {
      this.secureContext ??= secureContextOf(this.options);
    }
    const timeout = Math.min(this.options.timeout, MAX_CONNECT_SECONDS) * 1000;
    return { secureContext: this.secureContext, timeout };
  }
}

function secureContextOf(options: HttpOptions): SecureContext | undefined {
  const { caFile, certFile, keyFile, keyPassword, legacyTls } = options;
  const authorities = environmentAuthorities();
  if (!caFile && !certFile && !legacyTls && authorities.length === 0) return undefined;
  try {
    if (caFile) authorities.push(readCertificates(caFile));
    return createSecureContext({
      ca: authorities.length > 0 ? [...rootCertificates, ...authorities] : undefined,
      // Administrators export the authority that issued the certificate, which is seldom the root.
      allowPartialTrustChain: authorities.length > 0,
      cert: certFile && readCertificates(certFile),
      key: certFile && readFileSync(keyFile ?? certFile),
      passphrase: keyPassword,
      ...(legacyTls && LEGACY_TLS),
    });
  } catch (error) {
    const files = [caFile, certFile, keyFile].filter(Boolean).join(', ');
    throw new FetchFailure('tls', `the certificates in ${files} cannot be used: ${messageOf(error)}`);
  }
}

/** Node drops these from a context that names any authority itself. */
function environmentAuthorities(): string[] {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return file ? [readCertificates(file)] : [];
  } catch {
    // Node has already warned of this file at its start.
    return [];
  }
}

/** As PEM. Windows exports a `.cer` in DER, and its editors put a byte-order mark before PEM. */
function readCertificates(file: string): string {
  const bytes = readFileSync(file);
  const start = bytes.indexOf('-----BEGIN');
  return start < 0 ? new X509Certificate(bytes).toString() : bytes.toString('latin1', start);
}
