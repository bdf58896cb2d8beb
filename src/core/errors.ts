/** Who has to act on an error. It decides the exit status and the HTTP status. */
export type ErrorKind =
  /** The command line, the config or the query is wrong: exit 2, HTTP 400. */
  | 'usage'
  /** The index is missing, or a service that it needs is down: exit 1, HTTP 503. */
  | 'unavailable'
  /** The work could not be done: exit 1, HTTP 500. */
  | 'failure';

/** An expected error. Its message names the cause and the place, and is shown without a stack. */
export class YserverError extends Error {
  override readonly name = 'YserverError';

  constructor(
    readonly kind: ErrorKind,
    /** Stable and in kebab case, so that callers never match on wording. */
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const hasCode = typeof error === 'object' && error !== null && 'code' in error;
  return hasCode && typeof error.code === 'string' ? error.code : undefined;
}

const CLOSED = 'the connection was closed before an answer came';
const NETWORK_ERRORS: Partial<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: CLOSED,
  EPIPE: CLOSED,
  UND_ERR_SOCKET: CLOSED,
  UND_ERR_PRX_CONN: CLOSED,
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'there is no route to the host',
  ETIMEDOUT: 'the connection timed out',
  UND_ERR_CONNECT_TIMEOUT: 'the connection timed out',
};

/** What an error of a socket or of undici means, as a phrase. Their own messages are as terse as `write EPIPE`. */
export function networkReasonOf(error: unknown): string | undefined {
  return NETWORK_ERRORS[codeOf(error) ?? ''];
}
