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
/** Enough for the pages that one request reads of its documents. */
const BRIEF_MEGABYTES = 1;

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

/** The oldest page goes first: reading a hot one again now and then costs less than tracking every use of it. */
class PageRing {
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

/** Bounds the memory that the pages of many files take. */
export class PageCache {
  readonly lasting: PageRing;
  /** For stored text, which the next request seldom needs, and which would push out all the rest. */
  readonly brief = new PageRing(BRIEF_MEGABYTES);

  constructor(megabytes: number) {
    this.lasting = new PageRing(megabytes);
  }
}

/** Reads a checked file by position. Whatever it returns has been verified and never changes. */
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

  /** For bytes that will not be needed again soon. */
  bytesOnce(offset: number, length: number): Buffer {
    const start = offset & OFFSET_IN_PAGE;
    if (length === 0 || start + length > PAGE_SIZE) return this.copyInto(Buffer.allocUnsafe(length), offset);
    return this.pageAt(offset, this.cache.brief).bytes.subarray(start, start + length);
  }

  /** Puts the reader on these bytes, and leaves their end unmarked. Within one page it copies nothing. */
  place(reader: ByteReader, offset: number, length: number): void {
    const start = offset & OFFSET_IN_PAGE;
    const isInOnePage = length > 0 && start + length <= PAGE_SIZE;
    const page = isInOnePage ? this.pageAt(offset) : pageOf(Buffer.allocUnsafe(length + UINT32_BYTES));
    if (!isInOnePage) this.copyInto(page.bytes, offset, this.cache.lasting);
    reader.bytes = page.bytes;
    reader.view = page.view;
    reader.offset = isInOnePage ? start : 0;
  }

  /** For a number below 2³¹, or a set of bits. */
  int32(offset: number): number {
    const start = offset & OFFSET_IN_PAGE;
    if (start + UINT32_BYTES <= PAGE_SIZE) return this.pageAt(offset).view.getInt32(start, true);
    return this.copyInto(Buffer.allocUnsafe(UINT32_BYTES), offset, this.cache.lasting).readInt32LE(0);
  }

  /** Fills `bytes` with those at this offset. */
  copyInto<Bytes extends Uint8Array>(bytes: Bytes, offset: number, ring = this.cache.brief): Bytes {
    for (let copied = 0; copied < bytes.length; ) {
      const start = (offset + copied) & OFFSET_IN_PAGE;
      const piece = this.pageAt(offset + copied, ring).bytes.subarray(start, start + bytes.length - copied);
      if (piece.length === 0) throw new RangeError(`Read past the end of ${this.path}`);
      bytes.set(piece, copied);
      copied += piece.length;
    }
    return bytes;
  }

  verifyAllPages(): void {
    for (let pageNumber = 0; pageNumber < this.pages.length; pageNumber++) this.readPage(pageNumber);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.pages.fill(undefined);
    closeSync(this.descriptor);
  }

  private pageAt(offset: number, ring = this.cache.lasting): Page {
    const pageNumber = offset >>> PAGE_BITS;
    const cached = this.pages[pageNumber];
    if (cached) return cached;
    const page = this.readPage(pageNumber);
    ring.admit(this.pages, pageNumber, page);
    return page;
  }

  private readPage(pageNumber: number): Page {
    const offset = pageNumber * PAGE_SIZE;
    // The checksums follow the data, so the padding can always be read.
    const page = pageOf(this.read(offset, Math.min(PAGE_SIZE, this.dataLength - offset) + UINT32_BYTES));
    if (crc32(page.bytes) === this.checksums.readUInt32LE(pageNumber * UINT32_BYTES)) return page;
    throw damagedFile(this.path, `the checksum of bytes ${offset} to ${offset + page.bytes.length} is wrong`);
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
    // The number of a closed descriptor may already belong to another file.
    if (this.isClosed) throw new Error(`${this.path} is closed`);
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let filled = 0; filled < length; ) {
      const count = this.readSome(bytes.subarray(filled), offset + filled);
      if (count === 0) throw damagedFile(this.path, 'it is cut short');
      filled += count;
    }
    return bytes;
  }

  private readSome(target: Buffer, offset: number): number {
    try {
      return readSync(this.descriptor, target, 0, target.length, offset);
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
