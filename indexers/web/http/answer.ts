import { STATUS_CODES } from 'node:http';
import { parseHttpDate } from '../../../src/core/http-date.js';
import { escapeBytes } from '../../../src/core/url.js';

/** Names are in lower case, and values have one character a byte. */
export type Headers = Readonly<Record<string, string | string[] | undefined>>;

export interface Head {
  readonly status: number;
  readonly headers: Headers;
}

export interface Answer extends Head {
  /** With its content encoding undone. Absent when it was not wanted. */
  readonly body?: Buffer;
}

export interface BodyLimit {
  readonly bytes: number;
  /** The setting to name when a body is longer. Without it, the beginning of such a body is kept. */
  readonly setting?: string;
}

export interface HttpRequest {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** GET by default. */
  readonly method?: string;
  /** A request with a body is never sent again after a failure. */
  readonly body?: string | Buffer;
  /** Gives the request up, and frees its connection. */
  readonly signal?: AbortSignal;
  /** How much of the body to read, once the head is known. Undefined for none of it. */
  readonly bodyLimit: (head: Head) => BodyLimit | undefined;
}

export const MAX_HEAD_BYTES = 256 * 1024;

export const NOT_MODIFIED = 304;
export const UNAUTHORIZED = 401;
export const TOO_MANY_REQUESTS = 429;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HIGH_BYTE = /[\x80-\xff]/g;

export function isSuccess({ status }: Head): boolean {
  return status >= 200 && status < 300;
}

/** The server wants credentials, or other ones. */
export function isRefusal({ status }: Head): boolean {
  return status === UNAUTHORIZED || status === 403;
}

export function basicCredentials(userName: string, password: string): string {
  return `Basic ${Buffer.from(`${userName}:${password}`).toString('base64')}`;
}

export function describeStatus({ status }: Pick<Head, 'status'>): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

export function headerValues({ headers }: Head, name: string): string[] {
  const value = headers[name] ?? [];
  return typeof value === 'string' ? [value] : value;
}

export function header(head: Head, name: string): string | undefined {
  return headerValues(head, name).at(-1);
}

/** For a URL in a header. Browsers too escape its raw bytes, whatever their charset. */
export function escapeHighBytes(value: string): string {
  return escapeBytes(Buffer.from(value, 'latin1'), HIGH_BYTE);
}

/** Where a redirect leads, as written. */
export function locationOf(head: Head): string | undefined {
  const location = REDIRECTS.has(head.status) ? header(head, 'location') : undefined;
  return location && escapeHighBytes(location);
}

/** In seconds. A date is measured by the server's own clock, which may differ from ours. */
export function retryAfterOf(head: Head): number | undefined {
  const value = header(head, 'retry-after')?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value);
  const wait = parseHttpDate(value) - (parseHttpDate(header(head, 'date')) || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait / 1000);
}
