import { codeOf, type ErrorKind, messageOf, YserverError } from '../core/errors.js';

/** A refusal with its own status. Its message is for the caller's eyes. */
export class HttpError extends Error {
  override readonly name = 'HttpError';

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
    /** The one at fault, for pages that word the error in their own language. */
    readonly parameter?: string,
  ) {
    super(message);
  }
}

/** A hidden document and an absent one get this same answer. */
export function noSuchDocument(): HttpError {
  return new HttpError(404, 'no-such-document', 'There is no such document in the index.');
}

export function noSuchRoute(): HttpError {
  return new HttpError(404, 'not-found', 'There is no such page.');
}

export function invalidParameter(message: string, parameter?: string): HttpError {
  return new HttpError(400, 'invalid-parameter', message, {}, parameter);
}

/** Causes on our side name files and hosts, so they go to the log and not to the caller. */
const SERVER_FAULTS: Record<Exclude<ErrorKind, 'usage'>, { status: number; message: string }> = {
  unavailable: { status: 503, message: 'The index is not available. The log of the server says why.' },
  failure: { status: 500, message: 'The request failed. The log of the server says why.' },
};

const OTHER_OUTAGES: Partial<Record<string, string>> = {
  'directory-unavailable':
    'The directory of users does not answer, so no one can be signed in. Try again later.',
  overloaded: 'The server is overloaded. Try again later.',
  'share-unavailable': 'The file server does not answer. Try again later.',
  'provider-unavailable': 'Signing in at the identity provider failed. The log of the server says why.',
};

const FRAMEWORK_CODES: Record<string, string> = {
  FST_ERR_CTP_BODY_TOO_LARGE: 'body-too-large',
  FST_ERR_CTP_INVALID_MEDIA_TYPE: 'unsupported-media-type',
};

function clientStatusOf(error: unknown): number | undefined {
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 0;
  return status >= 400 && status < 500 ? status : undefined;
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof YserverError) {
    if (error.kind === 'usage') return new HttpError(400, error.code, error.message);
    const { status, message } = SERVER_FAULTS[error.kind];
    return new HttpError(status, error.code, OTHER_OUTAGES[error.code] ?? message);
  }
  const status = clientStatusOf(error);
  if (status === undefined) return new HttpError(500, 'internal-error', SERVER_FAULTS.failure.message);
  return new HttpError(status, FRAMEWORK_CODES[codeOf(error) ?? ''] ?? 'bad-request', messageOf(error));
}
