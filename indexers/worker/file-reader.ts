import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type DocumentLabel, whyUnsupported } from '../../parsers/index.js';
import { extractPlainText } from '../../parsers/text/plain.js';
import { tidy } from '../../parsers/text-builder.js';
import type { IndexDocument } from '../../src/core/document.js';
import { codeOf } from '../../src/core/errors.js';
import { pathOfUrl } from '../files/paths.js';
import { readFailure } from '../files/skips.js';
import type { BytesContent, FileJob, Results, TextContent } from './jobs.js';
import { type DocumentReader, parsedOf, readingOf, unsupportedFormat } from './reader.js';

/** Since it was listed, the name may have become a link or a pipe. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MAX_TITLE_LENGTH = 1000;
const NO_LONGER_A_FILE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO']);

export async function readFile(
  reader: DocumentReader,
  job: FileJob,
  dryRun: boolean,
): Promise<{ result: Results['file']; document?: IndexDocument }> {
  const { url, content } = job;
  if (content.kind === 'text') return readText(reader, job, content);
  const label = labelOf(job);
  const area = reader.config.areas[job.area];
  if (reader.parser.mimeOf(label) === undefined) {
    const verdict = unsupportedFormat(whyUnsupported(label));
    return { result: { kind: 'read', columns: {}, verdict } };
  }

  const file =
    content.kind === 'bytes' ? content : load(pathOfUrl(area, url), reader.config.limits.documentSize);
  if (file.kind !== 'bytes') return { result: file };
  const { size, modified, bytes, attributes } = file;
  const checksum = checksumOf(job, file);
  if (checksum === job.checksum) return { result: { kind: 'unchanged' } };
  if (dryRun) return { result: { kind: 'read', columns: {} } };

  const outcome = bytes ? await reader.parse(job, label, bytes) : reader.parser.tooLarge(label, size);
  const origin = { size, modified, attributes, robotsHeaders: [] };
  const controls = reader.controlsOf(job, outcome, origin);
  const parsed = area.follow && !controls.noFollow ? parsedOf(outcome) : undefined;
  const reading = readingOf(url, outcome, controls, parsed && reader.links.ofFile(url, parsed, area.prefix));
  const result = { ...reading, columns: { checksum, ...reading.columns } };
  return reading.verdict
    ? { result }
    : { result, document: await reader.documentOf(job, outcome, origin, controls) };
}

export function labelOf({ url, content }: FileJob): DocumentLabel {
  return content.kind === 'bytes' ? { url, name: content.name, contentType: content.contentType } : { url };
}

async function readText(
  reader: DocumentReader,
  job: FileJob,
  { title, text, modified, attributes }: TextContent,
) {
  const document = {
    ...extractPlainText(text, reader.config.limits),
    title: tidy(title.slice(0, MAX_TITLE_LENGTH)),
    description: '',
    links: [],
    metaTags: {},
    attributes: {},
    isLoginForm: false,
    warnings: [],
  };
  const outcome = { status: 'parsed', mime: 'text/plain', parser: '', document } as const;
  const origin = { size: Buffer.byteLength(text), modified, attributes, robotsHeaders: [] };
  return {
    result: readingOf(job.url, outcome, {}),
    document: await reader.documentOf(job, outcome, origin, {}),
  };
}

/** The date is a part of the document, so a file that was only touched is indexed again. */
function checksumOf({ settings, link }: FileJob, { bytes, ...facts }: BytesContent): string {
  const sums = [crc32(JSON.stringify([settings, link, facts])), crc32(bytes ?? '')];
  return sums.map((sum) => sum.toString(36)).join(':');
}

function load(
  path: Buffer,
  maxSize: number,
): BytesContent | Extract<Results['file'], { kind: 'gone' | 'unreadable' }> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, OPEN_FLAGS);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return { kind: 'gone' };
    const bytes = stats.size > maxSize ? undefined : readUpTo(descriptor, stats.size);
    return { kind: 'bytes', size: stats.size, modified: Math.round(stats.mtimeMs), bytes };
  } catch (error) {
    const isGone = NO_LONGER_A_FILE.has(codeOf(error) ?? '');
    return isGone ? { kind: 'gone' } : { kind: 'unreadable', verdict: readFailure(error) };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A file that is being written may grow or shrink meanwhile. The next run reads it again. */
function readUpTo(descriptor: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size);
  let length = 0;
  while (length < size) {
    const count = readSync(descriptor, bytes, length, size - length, length);
    if (count === 0) break;
    length += count;
  }
  return bytes.subarray(0, length);
}
