// An mbox file is messages end to end, each after a line such as `From anna@example.test Mon May  4 13:00:00 2026`.
// It is split as it streams by, and no more than one message, of at most Limits.DocumentSize, is held.
import { createHash } from 'node:crypto';
import { corrupt, oversized } from '../failures.js';
import type { Parser } from '../parser.js';
import type { ParseLimits } from '../settings.js';
import { extractMessages, type MailboxMessage } from './mailbox.js';

const SEPARATOR_START = '\nFrom ';
/**
 * Some programs do not quote a line of prose that begins with "From", so a separator must have a time, or
 * be Thunderbird's bare one, and have a header after it.
 */
const SEPARATOR = /^From (?:[^\n]*\d\d:\d\d[^\n]*|-?\s?)\n(?=>?[!-9;-~]+:)/;
/** A separator and the name of the header after it are shorter than this. */
const LOOKAHEAD_BYTES = 512;
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
/** The first line of a mailbox from the classic Mac OS, which ends lines with CR alone. */
const LINE_ENDING_IN_CR = /^\s*[^\r\n]+\r[^\r\n]/;
const HEADER_BYTES = 65_536;
const KEY_LENGTH = 16;
/** Thunderbird marks a deleted message, and keeps it until the folder is compacted. */
const MOZILLA_STATUS = /^X-Mozilla-Status: *([\da-f]{4})/im;
const MOZILLA_DELETED = 0x8;
const IDENTIFYING_HEADER = /^(?:Message-ID|Date|From|Subject):.*(?:\r?\n[ \t].*)*/gim;

export const parseMbox: Parser = (bytes, context) =>
  extractMessages(splitMbox([bytes], context.limits), context);

export async function* splitMbox(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  limits: ParseLimits,
): AsyncGenerator<MailboxMessage> {
  const collector = new MessageCollector(limits);
  // The first separator has no line before it.
  let rest: Buffer = Buffer.from('\n');
  function* split(bytes: Buffer, end: number): Generator<MailboxMessage> {
    let start = 0;
    for (let at = bytes.indexOf(SEPARATOR_START); at >= 0 && at < end; ) {
      const separator = SEPARATOR.exec(bytes.toString('latin1', at + 1, at + LOOKAHEAD_BYTES))?.[0];
      if (separator !== undefined) {
        collector.add(bytes.subarray(start, at + 1));
        yield* collector.startNext();
        start = at + 1 + separator.length;
      }
      at = bytes.indexOf(SEPARATOR_START, at + 1);
    }
    collector.add(bytes.subarray(start, Math.max(start, end)));
    rest = bytes.subarray(Math.max(start, end));
  }

  for await (const chunk of tidyChunks(chunks)) {
    const isLong = chunk.length > 2 * LOOKAHEAD_BYTES;
    // Only the seam between two chunks is copied.
    const seam = Buffer.concat([rest, isLong ? chunk.subarray(0, 2 * LOOKAHEAD_BYTES) : chunk]);
    yield* split(seam, seam.length - LOOKAHEAD_BYTES);
    if (!isLong) continue;
    const remainder = chunk.subarray(2 * LOOKAHEAD_BYTES - rest.length);
    yield* split(remainder, remainder.length - LOOKAHEAD_BYTES);
  }
  yield* split(rest, rest.length);
  yield* collector.startNext();
}

/** The same bytes with no byte-order mark, and with a line feed at the end of each line. */
async function* tidyChunks(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let endsLinesInCr: boolean | undefined;
  function tidy(chunk: Buffer): Buffer {
    if (endsLinesInCr === undefined) {
      const start = chunk.indexOf(BYTE_ORDER_MARK) === 0 ? BYTE_ORDER_MARK.length : 0;
      endsLinesInCr = LINE_ENDING_IN_CR.test(chunk.toString('latin1', start, LOOKAHEAD_BYTES));
      return tidy(chunk.subarray(start));
    }
    return endsLinesInCr ? Buffer.from(chunk.toString('latin1').replaceAll('\r', '\n'), 'latin1') : chunk;
  }

  // Short chunks are joined, so that the first holds the whole first line.
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    held = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
    if (held.length < LOOKAHEAD_BYTES) continue;
    yield tidy(held);
    held = Buffer.alloc(0);
  }
  yield tidy(held);
}

class MessageCollector {
  private pieces: Buffer[] = [];
  private size = 0;
  private isInMessage = false;
  /** How many messages have had each key. */
  private readonly keys = new Map<string, number>();

  constructor(private readonly limits: ParseLimits) {}

  add(piece: Buffer): void {
    if (!this.isInMessage) {
      if (/\S/.test(piece.toString('latin1'))) throw corrupt('it does not begin as an mbox file does');
      return;
    }
    if (this.size <= this.limits.documentSize) this.pieces.push(piece);
    this.size += piece.length;
  }

  /** Gives the message that has just ended, if any. */
  *startNext(): Generator<MailboxMessage> {
    const { pieces, size, isInMessage, limits } = this;
    this.pieces = [];
    this.size = 0;
    this.isInMessage = true;
    if (!isInMessage) return;

    const start = Buffer.concat(pieces, Math.min(size, HEADER_BYTES, limits.documentSize));
    const [headers] = start.toString('latin1').split(/\n\r?\n/, 1);
    if (Number.parseInt(MOZILLA_STATUS.exec(headers)?.[1] ?? '0', 16) & MOZILLA_DELETED) return;
    const key = this.keyOf(headers);
    if (size <= limits.documentSize) {
      yield { key, bytes: unquote(Buffer.concat(pieces)) };
      return;
    }
    const { status, message: reason } = oversized(size, limits);
    yield { key, bytes: Buffer.from(headers, 'latin1'), failure: { status, reason } };
  }

  /** Not by its position or its flags, which change as the mailbox is used. */
  private keyOf(headers: string): string {
    const identity = headers.match(IDENTIFYING_HEADER)?.join('\n') ?? headers;
    const key = createHash('sha256')
      .update(identity)
      .digest()
      .toString('hex', 0, KEY_LENGTH / 2);
    const count = (this.keys.get(key) ?? 0) + 1;
    this.keys.set(key, count);
    return count === 1 ? key : `${key}-${count}`;
  }
}

function unquote(message: Buffer): Buffer {
  if (!message.includes('>From ')) return message;
  return Buffer.from(message.toString('latin1').replace(/^>(>*From )/gm, '$1'), 'latin1');
}
