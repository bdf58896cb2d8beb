/** `PUT` and `DELETE /documents`. */
import type { FastifyRequest } from 'fastify';
import type { Config } from '../../../config/config.js';
import { checkSize, destinationOf, pushOf } from '../../../indexers/push/pushes.js';
import { accessAdmitterOf } from '../../core/acl.js';
import { codeOf, messageOf } from '../../core/errors.js';
import { decodeUtf8OrLegacy } from '../../core/legacy-text.js';
import { MEGABYTE } from '../../core/limits.js';
import { challengeFor } from '../access/identify.js';
import { isIndexer } from '../admin/indexing.js';
import { tooManyPushes } from '../admin/pushing.js';
import { HttpError, invalidParameter } from '../errors.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';
import { pushParameters } from './schemas.js';

/** Of the bodies that other requests hold in memory, when one more arrives. */
const MAX_HELD_BYTES = 256 * MEGABYTE;
const JSON_TYPE = /^application\/json\s*(?:;|$)/i;

let heldBytes = 0;

async function withBody(
  request: FastifyRequest,
  config: Config,
  use: (body: Buffer) => Promise<void>,
): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    checkSize(Number(request.headers['content-length'] ?? 0), config);
    // The connection has to outlive a refusal, or the caller would not hear it.
    for await (const chunk of request.raw.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      heldBytes += chunk.length;
      checkSize(size, config);
      if (heldBytes - size > MAX_HELD_BYTES) throw tooManyPushes();
      chunks.push(chunk);
    }
    await use(Buffer.concat(chunks.splice(0)));
  } catch (error) {
    request.raw.resume();
    throw codeOf(error) === 'body-too-large' ? new HttpError(413, 'body-too-large', messageOf(error)) : error;
  } finally {
    heldBytes -= size;
  }
}

function documentOf({ headers, query }: FastifyRequest, body: Buffer): unknown {
  const { access, modified } = readParameters(pushParameters, query);
  // An empty parameter counts as absent everywhere else, but an empty access admits no one.
  const hasAccess = Object.hasOwn(query ?? {}, 'access');
  const { 'content-type': contentType = '', 'content-encoding': encoding = 'identity' } = headers;
  if (encoding !== 'identity')
    throw new HttpError(415, 'unsupported-media-type', 'Send the body uncompressed.');
  if (!JSON_TYPE.test(contentType)) {
    // That is what curl sends when it is told no type.
    const type = contentType === 'application/x-www-form-urlencoded' ? '' : contentType;
    return { bytes: new Uint8Array(body), contentType: type, modified, ...(hasAccess && { access }) };
  }
  if (hasAccess || modified) throw invalidParameter('With JSON, access and modified belong in the body.');
  try {
    return JSON.parse(decodeUtf8OrLegacy(body).trimStart());
  } catch {
    throw new HttpError(400, 'invalid-document', 'The body is not JSON, although its Content-Type says so.');
  }
}

/** Passed over, a misspelt `access` would open the document, and the tail of an unescaped `url` would name another. */
function checkParameterNames({ query }: FastifyRequest): void {
  const unknown = Object.keys(query ?? {}).find((name) => !Object.hasOwn(pushParameters.shape, name));
  if (unknown === undefined) return;
  throw invalidParameter(
    `The parameter "${unknown}" is unknown. If it is a part of url, write its & as %26.`,
    unknown,
  );
}

export async function acceptPush(request: FastifyRequest, { setup: { config }, pushing }: Services) {
  const { visitor } = request;
  if (visitor.name === undefined) {
    throw new HttpError(
      401,
      'login-required',
      'Send a password or a token.',
      challengeFor(request, config.server),
    );
  }
  checkParameterNames(request);
  const { url, writers } = destinationOf(config, readParameters(pushParameters, request.query).url);
  if (!accessAdmitterOf(visitor)(writers)) {
    throw new HttpError(403, 'not-writer', 'Only the Writers of an area may push to it.');
  }
  if (!isIndexer(config))
    throw new HttpError(409, 'not-an-indexer', 'This server has no inbox. Push to the indexer.');

  if (request.method === 'DELETE') await pushing.write({ url });
  else
    await withBody(request, config, (body) => pushing.write(pushOf(config, url, documentOf(request, body))));
  return { url };
}
