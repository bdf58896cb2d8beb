import { Readable } from 'node:stream';
import contentDisposition from 'content-disposition';
import type { FastifyReply, FastifyRequest } from 'fastify';
import parseRange from 'range-parser';
import { findArea } from '../../../config/config.js';
import { sourceOf } from '../../../indexers/registry.js';
import type { Original } from '../../../indexers/source.js';
import { isContainerType } from '../../../parsers/formats.js';
import { isServerScript, isWithheldType } from '../../../parsers/withheld.js';
import { type Caller, judgeRights } from '../../core/acl.js';
import { YserverError } from '../../core/errors.js';
import { isFileUrl, mailboxUrlOf, readableUrl } from '../../core/url.js';
import type { IndexedFile } from '../../search/types.js';
import { HttpError, noSuchDocument } from '../errors.js';
import { readParameters } from '../parameters.js';
import { INERT_CONTENT } from '../security-headers.js';
import type { Services } from '../services.js';
import { fileParameters } from './schemas.js';

/** Browsers show these and run nothing in them. Anything else is a download. */
const SHOWN_IN_PLACE = /^(?:application\/pdf|text\/plain|image\/(?:png|jpeg|gif|webp|bmp))$/;
/** A browser could be led to run these, whatever the other headers say. */
const ACTIVE = /html|script|css|[/+]xml$/;

/** A sandbox would stop the browser's own PDF viewer. */
const PDF_POLICY = { 'content-security-policy': "frame-ancestors 'self'" };

/** A share may give a file's time in whole seconds to one request, and more finely to another. */
const TIME_PRECISION_MS = 1000;

/** What `range-parser` gives in place of ranges. */
const UNSATISFIABLE = -1;
const MALFORMED = -2;

/** A web server runs a page such as `index.php` and sends what it prints. Its source may hold passwords. */
function isServerPage({ url, mime }: IndexedFile): boolean {
  return (
    !isFileUrl(url) &&
    ((url.startsWith('http') && isServerScript(url)) || (mime.includes('html') && !/\.x?html?$/i.test(url)))
  );
}

/** A message has no file of its own, and its mailbox is a document apart. */
function maySend(file: IndexedFile): boolean {
  return !isWithheldType(file.mime) && !isServerPage(file) && mailboxUrlOf(file.url) === undefined;
}

/** The size alone would not tell, since tar pads its files. */
function hasChanged({ size, modified = 0 }: IndexedFile, original: Original): boolean {
  return size !== original.size || Math.abs(modified - original.modified) >= TIME_PRECISION_MS;
}

/** An archive is sent only as it was read, and only if each file in it could be sent by itself. */
function checkMembers(file: IndexedFile, original: Original): void {
  const isUnread = isContainerType(file.mime) && (file.predatesExclude || hasChanged(file, original));
  if (!file.noOriginal && !isUnread) return;
  const cause = file.noOriginal
    ? 'it may hold keys, settings, or hidden or excluded files'
    : 'the files in it have to be checked again by the next run';
  throw new HttpError(
    403,
    'members-withheld',
    `The file is not sent, since ${cause}. Open it where it lies.`,
  );
}

function headersOf({ url, mime, charset }: IndexedFile, { size, modified }: Original) {
  const name = readableUrl(url.slice(url.lastIndexOf('/') + 1));
  const type = mime === 'text/plain' ? `${mime}; charset=${charset ?? 'utf-8'}` : mime;
  return {
    ...(mime === 'application/pdf' ? PDF_POLICY : INERT_CONTENT),
    'content-type': ACTIVE.test(mime) ? 'application/octet-stream' : type,
    'content-disposition': contentDisposition(name, {
      type: SHOWN_IN_PLACE.test(mime) ? 'inline' : 'attachment',
      fallback: name.replace(/[^ -~]/g, '_'),
    }),
    'accept-ranges': 'bytes',
    'last-modified': new Date(modified).toUTCString(),
    etag: `"${size}-${modified}"`,
  };
}

/** The one range that is asked for. Several, or a range of an older version, get the whole file. */
function rangeOf({ headers }: FastifyRequest, size: number, versions: string[]) {
  const condition = headers['if-range'];
  if (!headers.range || (condition !== undefined && !versions.includes(String(condition)))) return undefined;
  const ranges = parseRange(size, headers.range, { combine: true });
  if (ranges === UNSATISFIABLE) {
    const message = `The header "Range" lies outside the ${size} bytes of the file.`;
    throw new HttpError(416, 'invalid-range', message, { 'content-range': `bytes */${size}` });
  }
  return ranges !== MALFORMED && ranges.type === 'bytes' && ranges.length === 1 ? ranges[0] : undefined;
}

function sendBytes(reply: FastifyReply, file: IndexedFile, original: Original): void {
  const { size } = original;
  const headers = headersOf(file, original);
  const range = rangeOf(reply.request, size, [headers.etag, headers['last-modified']]);
  const { start, end } = range ?? { start: 0, end: size - 1 };
  reply.headers(headers);
  if (reply.request.headers['if-none-match'] === headers.etag) return void reply.code(304).send();
  if (range) reply.code(206).header('content-range', `bytes ${start}-${end}/${size}`);
  reply.header('content-length', end - start + 1);
  const hasBody = size > 0 && reply.request.method !== 'HEAD';
  void reply.send(hasBody ? original.read(start, end) : Readable.from([]));
}

/** Lends the original of an indexed file, if both the index and its rights as they are now admit the visitor. */
export async function withOriginal<Result>(
  url: string,
  caller: Caller,
  { searcher, setup }: Services,
  use: (file: IndexedFile, original: Original) => Promise<Result>,
): Promise<Result> {
  const file = await searcher.findIndexed(url, caller);
  const area = file && findArea(setup.config, file.url);
  const source = area && sourceOf(area);
  if (!file || !area || !source?.open || !maySend(file)) throw noSuchDocument();

  const original = await source.open(area, file.url, setup.config).catch((error) => {
    if (error instanceof YserverError && error.kind === 'unavailable') throw error;
    throw new HttpError(404, 'file-gone', 'The file was moved, removed or locked after it was indexed.');
  });
  try {
    if (original.rights && !judgeRights(caller, original.rights).visible) throw noSuchDocument();
    checkMembers(file, original);
    return await use(file, original);
  } finally {
    await original.close();
  }
}

export function sendFile(reply: FastifyReply, services: Services): Promise<void> {
  const { url } = readParameters(fileParameters, reply.request.query);
  return withOriginal(url, reply.request.visitor, services, async (file, original) => {
    sendBytes(reply, file, original);
    // A reply settles once it is sent, or the caller has gone.
    await reply;
  });
}
