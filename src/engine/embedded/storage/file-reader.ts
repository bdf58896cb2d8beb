/** Reads checked files through a bounded cache of verified pages. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { codeOf, YserverError } from '../../../core/errors.js';
import { MEGABYTE } from '../../../core/limits.js';
import { type ByteReader, UINT32_BYTES } from './bytes.js';
import {
  damagedFile,
  MAGIC,
  OLDEST_SEGMENT_FORMAT_VERSION,
  PAGE_BITS,
  PAGE_SIZE,
  pageCountOf,
  SEGMENT_FORMAT_VERSION,
  TRAILER,
} from './file-format.js';

const OFFSET_IN_PAGE = PAGE_SIZE - 1;
const STRETCH_BYTES = 16 * PAGE_SIZE;

interface Page {
  readonly bytes: Buffer;
  /** It runs four bytes past the end, for `bitsAt`. */
  readonly view: DataView;
}

function pageOf(padded: Buffer): Page {
  const view = new DataView(padded.buffer, padded.byteOffset, padded.length);
  return { bytes: padded.subarray(0, -UINT32_BYTES), view };
}

/** A file's verified pages by number. The cache empties entries to make room. */
type PageTable = (Page | undefined)[];

/**
 * Bounds the memory that the pages of many files take. The oldest page goes first: reading a hot one again
 * now and then costs less than tracking every use of it.
 */
export class PageCache {
  private readonly tables: PageTable[] = [];
  private readonly pageNumbers: number[] = [];
  private readonly capacity: number;
  private next = 0;

  constructor(megabytes: number) {
    this.capacity = (megabytes * MEGABYTE) / PAGE_SIZE;
  }

  admit(table: PageTable, pageNumber: number, page: Page): void {
    const slot = this.next;
    this.next = (slot + 1) % this.capacity;
    if (slot < this.tables.length) this.tables[slot][this.pageNumbers[slot]] = undefined;
    this.tables[slot] = table;
    this.pageNumbers[slot] = pageNumber;
    table[pageNumber] = page;
  }
}

/**
 * The pages that `bytesOnce` read last, from any file. Stored text passes through here, since the next request
 * seldom needs it, and in the cache it would push out all the rest.
 */
const stretch = {
  file: undefined as FileReader<unknown> | undefined,
  start: 0,
  end: 0,
  bytes: Buffer.allocUnsafeSlow(STRETCH_BYTES),
};

/** Reads a checked file by position. Whatever it returns has been verified. */
export class FileReader<Description> {
  readonly description: Description;
  readonly dataLength: number;
  readonly formatVersion: number;
  private readonly descriptor: number;
  private readonly checksums: Buffer;
  private readonly pages: PageTable;
  private isClosed = false;

  constructor(
    readonly path: string,
    private readonly cache: PageCache,
  ) {
    this.descriptor = openFile(path);
    try {
      const { dataLength, formatVersion, tail } = this.readTail();
      const checksumsLength = pageCountOf(dataLength) * UINT32_BYTES;
      this.dataLength = dataLength;
      this.formatVersion = formatVersion;
      this.checksums = tail.subarray(0, checksumsLength);
      this.description = JSON.parse(tail.toString('utf8', checksumsLength, tail.length - TRAILER.size));
      this.pages = new Array(pageCountOf(dataLength)).fill(undefined);
    } catch (error) {
      closeSync(this.descriptor);
      throw error;
    }
  }

  /** For bytes that will not be needed again soon. They are valid until the next call, on any file. */
  bytesOnce(offset: number, length: number): Buffer {
    if (stretch.file !== this || offset < stretch.start || offset + length > stretch.end) {
      if (offset + length > this.dataLength) throw new RangeError(`Read past the end of ${this.path}`);
      const start = offset & ~OFFSET_IN_PAGE;
      const end = Math.min(pageCountOf(offset + length) * PAGE_SIZE, this.dataLength);
      if (end - start > STRETCH_BYTES) {
        const bytes = Buffer.allocUnsafeSlow(end - start);
        this.readVerified(bytes, start, end);
        return bytes.subarray(offset - start, offset - start + length);
      }
      stretch.file = undefined;
      this.readVerified(stretch.bytes, start, end);
      stretch.file = this;
      stretch.start = start;
      stretch.end = end;
    }
    return stretch.bytes.subarray(offset - stretch.start, offset - stretch.start + length);
  }

  /** Puts the reader on these bytes, and leaves their end unmarked. Within one page it copies nothing. */
  place(reader: ByteReader, offset: number, length: number): void {
    const start = offset & OFFSET_IN_PAGE;
    const isInOnePage = length > 0 && start + length <= PAGE_SIZE;
    const page = isInOnePage ? this.pageAt(offset) : pageOf(Buffer.allocUnsafe(length + UINT32_BYTES));
    if (!isInOnePage) this.copyInto(page.bytes, offset);
    reader.bytes = page.bytes;
    reader.view = page.view;
    reader.offset = isInOnePage ? start : 0;
  }

  /** For a number below 2³¹, or a set of bits. */
  int32(offset: number): number {
    const start = offset & OFFSET_IN_PAGE;
    if (start + UINT32_BYTES <= PAGE_SIZE) return this.pageAt(offset).view.getInt32(start, true);
    return this.copyInto(Buffer.allocUnsafe(UINT32_BYTES), offset).readInt32LE(0);
  }

  verifyAllPages(): void {
    for (let offset = 0; offset < this.dataLength; offset += STRETCH_BYTES) {
      stretch.file = undefined;
      this.bytesOnce(offset, Math.min(STRETCH_BYTES, this.dataLength - offset));
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    if (stretch.file === this) stretch.file = undefined;
    this.pages.fill(undefined);
    closeSync(this.descriptor);
  }

  /** Fills `bytes` with those at this offset, through the cache. */
  private copyInto(bytes: Buffer, offset: number): Buffer {
    for (let copied = 0; copied < bytes.length; ) {
      const start = (offset + copied) & OFFSET_IN_PAGE;
      const piece = this.pageAt(offset + copied).bytes.subarray(start, start + bytes.length - copied);
      if (piece.length === 0) throw new RangeError(`Read past the end of ${this.path}`);
      bytes.set(piece, copied);
      copied += piece.length;
    }
    return bytes;
  }

  private pageAt(offset: number): Page {
    return this.pages[offset >>> PAGE_BITS] ?? this.loadPage(offset >>> PAGE_BITS);
  }

  private loadPage(pageNumber: number): Page {
    const start = pageNumber * PAGE_SIZE;
    const end = Math.min(start + PAGE_SIZE, this.dataLength);
    const page = pageOf(Buffer.allocUnsafeSlow(end - start + UINT32_BYTES));
    this.readVerified(page.bytes, start, end);
    this.cache.admit(this.pages, pageNumber, page);
    return page;
  }

  /** Reads whole pages into the beginning of `target`. */
  private readVerified(target: Buffer, start: number, end: number): void {
    this.fill(target, start, end - start);
    for (let offset = start; offset < end; offset += PAGE_SIZE) {
      const pageEnd = Math.min(offset + PAGE_SIZE, end);
      const checksum = this.checksums.readUInt32LE((offset >>> PAGE_BITS) * UINT32_BYTES);
      if (crc32(target.subarray(offset - start, pageEnd - start)) === checksum) continue;
      throw damagedFile(this.path, `the checksum of bytes ${offset} to ${pageEnd} is wrong`);
    }
  }

  private readTail(): { dataLength: number; formatVersion: number; tail: Buffer } {
    const { size } = fstatSync(this.descriptor);
    if (size < TRAILER.size) throw damagedFile(this.path, 'it is cut short');
    const trailer = this.read(size - TRAILER.size, TRAILER.size);
    const dataLength = trailer.readUInt32LE(TRAILER.dataLength);
    const tailLength =
      pageCountOf(dataLength) * UINT32_BYTES + trailer.readUInt32LE(TRAILER.descriptionLength) + TRAILER.size;
    if (trailer.readUInt32LE(TRAILER.magic) !== MAGIC || dataLength + tailLength !== size) {
      throw damagedFile(this.path, 'it is cut short or its end is overwritten');
    }
    const tail = this.read(dataLength, tailLength);
    if (crc32(tail.subarray(0, -UINT32_BYTES)) !== trailer.readUInt32LE(TRAILER.checksum)) {
      throw damagedFile(this.path, 'the checksum of its table of contents is wrong');
    }
    const version = trailer.readUInt32LE(TRAILER.version);
    if (version > SEGMENT_FORMAT_VERSION)
      throw newerFile(this.path, 'format', version, SEGMENT_FORMAT_VERSION);
    if (version < OLDEST_SEGMENT_FORMAT_VERSION)
      throw damagedFile(this.path, `no release has format ${version}`);
    return { dataLength, formatVersion: version, tail };
  }

  private read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafeSlow(length);
    this.fill(bytes, offset, length);
    return bytes;
  }

  private fill(target: Buffer, offset: number, length: number): void {
    // The number of a closed descriptor may already belong to another file.
    if (this.isClosed) throw new Error(`${this.path} is closed`);
    try {
      for (let filled = 0; filled < length; ) {
        const count = readSync(this.descriptor, target, filled, length - filled, offset + filled);
        if (count === 0) throw damagedFile(this.path, 'it is cut short');
        filled += count;
      }
    } catch (error) {
      throw codeOf(error) === 'EIO' ? damagedFile(this.path, `the disk cannot read byte ${offset}`) : error;
    }
  }
}

function openFile(path: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? damagedFile(path, 'it is missing') : error;
  }
}

export function newerFile(path: string, aspect: string, version: number, supported: number): YserverError {
  const message =
    `${path} has ${aspect} ${version}, which is newer than this yserver's ${supported}. ` +
    'Upgrade yserver, or set IndexDir to another folder.';
  return new YserverError('unavailable', 'newer-index', message);
}
