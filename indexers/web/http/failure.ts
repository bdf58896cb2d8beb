import { codeOf, messageOf, networkReasonOf } from '../../../src/core/errors.js';

export type FailureCause =
  | 'timeout'
  | 'unreachable'
  | 'cut-short'
  | 'bad-answer'
  | 'too-large'
  | 'tls'
  | 'proxy'
  | 'login'
  | 'busy'
  | 'withdrawn'
  | 'render'
  | 'needs-browser'
  | 'outside';

/** A request that gave no usable answer. The message is a plain phrase, and holds no secret. */
export class FetchFailure extends Error {
  override readonly name = 'FetchFailure';

  constructor(
    readonly kind: FailureCause,
    message: string,
    /** Whether the same request may well succeed a moment later. */
    readonly isPassing = false,
  ) {
    super(message);
  }
}

const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/;
const OLD_TLS =
  /unsupported protocol|protocol version|legacy renegotiation|legacy sigalg|key too small|too weak/i;
const TLS_ERROR = /CERT|SSL|TLS|EPROTO/;
const TUNNEL_REFUSAL = /^Proxy response \((\d+)\)/;
const PROXY_AUTHENTICATION_REQUIRED = 407;

/** Puts an error of the network or of undici in plain words. `proxy` is its host, if one is used. */
export function failureOf(error: unknown, proxy?: string): FetchFailure {
  if (error instanceof FetchFailure) return error;
  const code = codeOf(error) ?? '';
  const message = messageOf(error).trim();
  const tunnelStatus = TUNNEL_REFUSAL.exec(message)?.[1];
  if (proxy && tunnelStatus) return proxyFailure(proxy, Number(tunnelStatus));
  if (UNTRUSTED_CERTIFICATE.test(code)) {
    return new FetchFailure(
      'tls',
      `the certificate is not trusted (${message}); name its authority in CaFile`,
    );
  }
  if (/ALERT_(?:CERTIFICATE_REQUIRED|BAD_CERTIFICATE|UNKNOWN_CA)/.test(code)) {
    return new FetchFailure('tls', 'the server wants a client certificate that it trusts; set CertFile');
  }
  if (TLS_ERROR.test(code) || OLD_TLS.test(message)) {
    const mayBeOld = OLD_TLS.test(message) || /handshake failure/.test(message);
    const hint = mayBeOld ? '; if the server has only old TLS, set LegacyTls: true in HttpOptions' : '';
    return new FetchFailure('tls', `TLS failed: ${withoutOpenSslNoise(message)}${hint}`);
  }
  const phrase = networkReasonOf(error);
  if (phrase === undefined) return new FetchFailure('bad-answer', `the request failed: ${message}`);
  return proxy
    ? new FetchFailure('proxy', `the proxy ${proxy} failed: ${phrase}`, true)
    : new FetchFailure('unreachable', phrase, code !== 'ENOTFOUND');
}

export function proxyFailure(proxy: string, status: number): FetchFailure {
  return status === PROXY_AUTHENTICATION_REQUIRED || status === 401
    ? new FetchFailure('proxy', `the proxy ${proxy} wants another user name or password (HTTP ${status})`)
    : new FetchFailure('proxy', `the proxy ${proxy} opened no tunnel (HTTP ${status})`, status >= 500);
}

function withoutOpenSslNoise(message: string): string {
  return /:SSL routines:[^:]*:([^:]+)/.exec(message)?.[1] ?? message;
}
