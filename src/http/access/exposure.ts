import type { FastifyRequest } from 'fastify';
import type { Area, Config } from '../../../config/config.js';
import { sourceOf } from '../../../indexers/registry.js';
import { isLoopback } from '../../core/addresses.js';
import { YserverError } from '../../core/errors.js';
import { HttpError } from '../errors.js';

const FORWARDING_HEADERS = [
  'forwarded',
  'via',
  'x-forwarded-for',
  'x-forwarded-host',
  'x-forwarded-proto',
  'x-real-ip',
];

/** Not everyone can read its source, and nobody has said who may search it. */
function lacksAccess(area: Area): boolean {
  return !area.accessIsExplicit && (!sourceOf(area).isPublic || area.signsIn);
}

function wayIn({ server }: Config, host: string): string | undefined {
  if (!isLoopback(host)) return `listens on ${host}`;
  if (server.publicUrl) return 'has a PublicUrl';
  return server.trustedProxy ? 'has a TrustedProxy' : undefined;
}

function accessRequired(area: Area, way: string): YserverError {
  const { howRead = 'private' } = sourceOf(area);
  const message =
    `${area.location.file}:${area.location.line}: the area "${area.name}" is ${howRead} and has no Access, ` +
    `but the server ${way}. Add "Access: Everyone", or the groups that may see it.`;
  return new YserverError('usage', 'access-required', message);
}

/** Keeps a server that was set up for one machine from being reached by others unawares. */
export class Exposure {
  private readonly isOnLoopback: boolean;
  private readonly mustStayLocal: boolean;
  private readonly publicUrl?: URL;

  /** Throws if listening on `host` would publish an area that has no `Access`. */
  constructor(config: Config, host: string) {
    const area = config.areas.find(lacksAccess);
    const way = wayIn(config, host);
    if (area && way) throw accessRequired(area, way);
    this.isOnLoopback = isLoopback(host);
    this.mustStayLocal = area !== undefined;
    this.publicUrl = config.server.publicUrl ? new URL(config.server.publicUrl) : undefined;
  }

  /** The path of `PublicUrl` with no final slash; empty at the root. */
  get pathPrefix(): string {
    return this.publicUrl?.pathname.replace(/\/$/, '') ?? '';
  }

  check(request: FastifyRequest): void {
    // Another site can point its own name at 127.0.0.1, and a browser would let it read the answers.
    const hostName = (request.headers.host ?? 'localhost').replace(/:\d*$/, '').toLowerCase();
    if (this.isOnLoopback && !isLoopback(hostName) && hostName !== this.publicUrl?.hostname) {
      const message = 'This server answers only to loopback names and to the one in Server.PublicUrl.';
      throw new HttpError(403, 'unknown-host', message);
    }
    if (this.mustStayLocal && FORWARDING_HEADERS.some((name) => name in request.headers)) {
      const message = 'Forwarded requests are refused until the config gives every area an Access.';
      throw new HttpError(403, 'access-required', message);
    }
  }

  /** Refuses a form that another site made a browser send. Programs send neither header. */
  checkSameOrigin({ headers, host }: FastifyRequest): void {
    const { origin, 'sec-fetch-site': site } = headers;
    // Browsers send Sec-Fetch-Site only over HTTPS and to loopback.
    const isOurs =
      site === undefined
        ? origin === undefined || origin === this.publicUrl?.origin || URL.parse(origin)?.host === host
        : site === 'same-origin';
    if (isOurs) return;
    const message = 'The form came from another site. Behind a reverse proxy, set Server.PublicUrl.';
    throw new HttpError(403, 'cross-site-request', message);
  }
}
