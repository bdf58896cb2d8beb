import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Config } from '../../config/config.js';
import { type DocumentLabel, HEAD_BYTES, type ParseOutcome } from '../../parsers/index.js';
import { nameOf } from '../../parsers/labels.js';
import { MESSAGE_TYPE } from '../../parsers/mail/mailbox.js';
import { UNKNOWN_TYPE } from '../../parsers/registry.js';
import { extractPlainText } from '../../parsers/text/plain.js';
import { tidy } from '../../parsers/text-builder.js';
import { aclOf, nobody } from '../../src/core/acl.js';
import type { IndexDocument } from '../../src/core/document.js';
import { codeOf } from '../../src/core/errors.js';
import { RightsReader } from '../files/file-rights.js';
import { pathOfUrl } from '../files/paths.js';
import { readFailure } from '../files/skips.js';
import type {
  BytesContent,
  Content,
  FileContent,
  FileJob,
  MailboxContent,
  Reading,
  Results,
  TextContent,
} from './jobs.js';
import { type JobReader, parsedOf, readingOf } from './reader.js';

/** Since it was listed, the name may have become a link or a pipe. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MAX_TITLE_LENGTH = 1000;
const NO_LONGER_A_FILE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO']);

/** What is known of a file before any parsing. With an outcome, there is none to do. */
type Loaded = BytesContent & { readonly outcome?: ParseOutcome };

export async function readFile(
  reader: JobReader,
  job: FileJob,
  dryRun: boolean,
): Promise<{ result: Results['file']; document?: IndexDocument }> {
  const { url, content } = job;
  if (content.kind === 'text') return readText(reader, job, content);
  const area = reader.config.areas[job.area];
  // On Node 20, a spread that is followed by new keys takes ten times as long, and slows all that reads its result.
  const label = Object.assign(labelOf(job), {
    isServed: content.kind === 'file' && !url.startsWith('file:'),
  });
  const file =
    content.kind === 'mailbox' ? describeMailbox(content, label) : load(reader, job, content, label);
  if (file.kind !== 'bytes') return { result: file };
  const { size, modified, attributes } = file;
  const checksum = checksumOf(job, file);
  if (checksum === job.checksum) return { result: { kind: 'unchanged' } };
  if (dryRun) return { result: { kind: 'read', columns: {} } };

  const acl = aclOnceRead(reader.config, job);
  const outcome = file.outcome ?? (await parse(reader, job, label, file));
  const origin = { size, modified, attributes, robotsHeaders: [] };
  const controls = reader.controlsOf(job, outcome, origin);
  const parsed = area.follow && !controls.noFollow ? parsedOf(outcome) : undefined;
  const reading = readingOf(url, outcome, controls, parsed && reader.links.ofFile(url, parsed, area.prefix));
  Object.assign(reading.columns, { checksum, acl });
  const result = settle(reading, outcome, content);
  return reading.verdict
    ? { result }
    : { result, document: await reader.documentOf({ ...job, acl }, outcome, origin, controls) };
}

/** A file may wait long for a worker. If it was locked and rewritten meanwhile, its listed rights are not this text's. */
function aclOnceRead(config: Config, { area: position, url, acl, content }: FileJob): string {
  if (content.kind !== 'file' || content.changed === undefined) return acl;
  const area = config.areas[position];
  try {
    if (lstatSync(pathOfUrl(area, url)).ctimeMs === content.changed) return acl;
    return aclOf(config, area, new RightsReader(config).presentRightsOf(area, url));
  } catch {
    return aclOf(config, area, nobody('it was moved while it was being read'));
  }
}

export function labelOf({ url, content }: FileJob): DocumentLabel {
  return content.kind === 'bytes' ? { url, name: content.name, contentType: content.contentType } : { url };
}

async function parse(
  reader: JobReader,
  job: FileJob,
  label: DocumentLabel,
  { bytes, size, failure }: Loaded,
): Promise<ParseOutcome> {
  const outcome = bytes ? await reader.parse(job, label, bytes) : reader.parser.tooLarge(label, size);
  if (!failure) return outcome;
  const title = 'document' in outcome ? outcome.document.title : outcome.title;
  return { mime: outcome.mime, parser: outcome.parser, title, ...failure };
}

function describeMailbox({ size, modified, mime, failure }: MailboxContent, label: DocumentLabel): Loaded {
  const read = {
    status: 'withheld',
    reason: 'it is a mailbox, and each of its messages is a document of its own',
  } as const;
  return {
    kind: 'bytes',
    size,
    modified,
    outcome: { mime, parser: '', title: nameOf(label), ...(failure ?? read) },
  };
}

/** A file that is not meant to be read, or that no parser reads, is no failure: its name is all it has to give. */
function settle(reading: Reading, outcome: ParseOutcome, { kind }: Content): Reading {
  const { columns } = reading;
  // With no version it is tried at every run, so that installing the package is enough.
  if (outcome.status === 'package-missing')
    return { ...reading, columns: { ...columns, version: null, checksum: null } };
  const isHeaderOnly = outcome.status === 'no-text' && outcome.mime === MESSAGE_TYPE;
  if (isHeaderOnly) return { ...reading, failure: undefined };
  if (outcome.status !== 'unsupported' && outcome.status !== 'withheld') return reading;
  const note = `by its name only: ${outcome.reason}`;
  return { ...reading, failure: undefined, isNameOnly: kind !== 'mailbox', columns: { ...columns, note } };
}

async function readText(reader: JobReader, job: FileJob, { title, text, modified, attributes }: TextContent) {
  const document = Object.assign(extractPlainText(text, reader.config.limits), {
    title: tidy(title.slice(0, MAX_TITLE_LENGTH)),
    description: '',
    links: [],
    metaTags: {},
    attributes: {},
    isLoginForm: false,
    warnings: [],
    unread: 0,
  });
  const outcome = { status: 'parsed', mime: 'text/plain', parser: '', document } as const;
  const origin = { size: Buffer.byteLength(text), modified, attributes, isRecord: true, robotsHeaders: [] };
  return {
    result: readingOf(job.url, outcome, {}),
    document: await reader.documentOf(job, outcome, origin, {}),
  };
}

/** The date is a part of the document, so a file that was only touched is indexed again. */
function checksumOf({ settings, link }: FileJob, file: Loaded): string {
  const { size, modified, name, contentType, attributes, outcome, failure, bytes } = file;
  const facts = JSON.stringify([
    settings,
    link,
    size,
    modified,
    name,
    contentType,
    attributes,
    outcome,
    failure,
  ]);
  const sums = [crc32(facts), crc32(bytes ?? '')];
  return sums.map((sum) => sum.toString(36)).join(':');
}

/** A file that is known by its name only is not even opened. */
function load(
  { parser, config }: JobReader,
  job: FileJob,
  content: FileContent | BytesContent,
  label: DocumentLabel,
): Loaded | Extract<Results['file'], { kind: 'gone' | 'unreadable' }> {
  const outcome = parser.unreadOutcomeOf(label);
  if (content.kind === 'bytes') return { ...content, outcome };
  if (outcome) return { kind: 'bytes', size: content.size, modified: content.modified, outcome };
  let descriptor: number | undefined;
  try {
    descriptor = openSync(pathOfUrl(config.areas[job.area], job.url), OPEN_FLAGS);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return { kind: 'gone' };
    const facts = { kind: 'bytes', size: stats.size, modified: Math.round(stats.mtimeMs) } as const;
    const head = parser.mimeOf(label) === UNKNOWN_TYPE ? readUpTo(descriptor, HEAD_BYTES) : undefined;
    const byHead = head && parser.unreadOutcomeOf(label, head);
    if (byHead || stats.size > config.limits.documentSize) return { ...facts, outcome: byHead };
    return Object.assign(facts, { bytes: readUpTo(descriptor, stats.size) });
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
