/**
 * The store keeps each document whole, in two pieces.
 *
 * Its summary is what a list of results needs: its stored fields as JSON, then its leading headings, a line
 * each. Each of the two follows its length in bytes.
 *
 * Its text is the byte length of three parts as 32-bit numbers, those parts, then the text in blocks that
 * are compressed one by one, so that an excerpt reads only the blocks that it needs. The parts:
 *
 * - sentences, for each: its position's difference from the one before, above two flags, for a new zone
 *   and for a new block; the zone, if it is new; and its offset's difference, which is 0 outside the body.
 * - headings, for each: its distance from the end of the one before, and its length.
 * - blocks: the codec and the text's length; then for each block its length in code units and in bytes.
 *
 * Numbers in parts are varints. A block holds `BLOCK_LENGTH` UTF-16 code units as UTF-8, or one more
 * where it would split a surrogate pair.
 */
import { createRequire } from 'node:module';
import { inflateRawSync } from 'node:zlib';
import { Sentences } from '../../../analysis/sentences.js';
import { isBodyZone } from '../../../analysis/zones.js';
import type { IndexDocument, Span } from '../../../core/document.js';
import type { DocumentSummary } from '../../engine.js';
import { leadingHeadingsOf } from '../../fields.js';
import { ByteReader, ByteWriter, UINT32_BYTES } from '../storage/bytes.js';
import type { FileReader } from '../storage/file-reader.js';

const PART = { sentences: 0, headings: 1, blocks: 2 };
const PART_COUNT = Object.keys(PART).length;

const BLOCK_LENGTH = 4096;
/** Formats 2 and 3 wrote deflate, which takes a third less room and ten times as long to unpack. */
const CODEC = { none: 0, deflate: 1, lz4: 2 };
/** A shorter text gains too little to pay for calling the compressor. */
const MIN_COMPRESSED_LENGTH = 600;

const ZONE_CHANGES = 1;
const GAP_SHIFT = 1;
const FLAG_BITS = 2;
const MIN_SENTENCE_BYTES = 2;
const LAST_SINGLE_UNIT = 0xffff;

const partWriters = Array.from({ length: PART_COUNT }, () => new ByteWriter());

let lz4Library: typeof import('lz4-napi') | undefined;

/** Loaded on first use, so that a thread that only merges never has an addon to unload. */
function lz4(): typeof import('lz4-napi') {
  lz4Library ??= createRequire(import.meta.url)('lz4-napi') as typeof import('lz4-napi');
  return lz4Library;
}

function decodeBlock(stored: Buffer, codec: number): string {
  if (codec === CODEC.none) return stored.toString();
  return (codec === CODEC.lz4 ? lz4().uncompressSync(stored) : inflateRawSync(stored)).toString();
}

export function writeStoredText(
  output: ByteWriter,
  document: Pick<IndexDocument, 'text' | 'headings'>,
  sentences: Sentences,
): void {
  const { text, headings } = document;
  const codec = text.length < MIN_COMPRESSED_LENGTH ? CODEC.none : CODEC.lz4;
  const blocks = encodeText(text, codec);
  writeSentences(partWriters[PART.sentences], sentences);
  writeHeadings(partWriters[PART.headings], headings);
  partWriters[PART.blocks].varint(codec);
  partWriters[PART.blocks].varint(text.length);
  for (const block of blocks) {
    partWriters[PART.blocks].varint(block.textLength);
    partWriters[PART.blocks].varint(block.bytes.length);
  }

  for (const part of partWriters) output.uint32(part.length);
  for (const part of partWriters) part.drainInto(output);
  for (const block of blocks) output.copy(block.bytes);
}

function encodeText(text: string, codec: number): { textLength: number; bytes: Buffer }[] {
  const blocks = [];
  for (let start = 0; start < text.length; ) {
    let end = Math.min(start + BLOCK_LENGTH, text.length);
    if ((text.codePointAt(end - 1) ?? 0) > LAST_SINGLE_UNIT) end++;
    const plain = Buffer.from(text.slice(start, end));
    const bytes = codec === CODEC.lz4 ? lz4().compressSync(plain) : plain;
    blocks.push({ textLength: end - start, bytes });
    start = end;
  }
  return blocks;
}

function writeSentences(
  output: ByteWriter,
  { count, positions, offsets, zones, followsGap }: Sentences,
): void {
  let position = 0;
  let offset = 0;
  for (let sentence = 0; sentence < count; sentence++) {
    const zoneChanges = sentence === 0 || zones[sentence] !== zones[sentence - 1];
    const flags = (followsGap[sentence] << GAP_SHIFT) | (zoneChanges ? ZONE_CHANGES : 0);
    output.varint(((positions[sentence] - position) << FLAG_BITS) | flags);
    if (zoneChanges) output.varint(zones[sentence]);
    position = positions[sentence];
    const bodyOffset = isBodyZone(zones[sentence]) ? offsets[sentence] : 0;
    output.varint(bodyOffset - offset);
    offset = bodyOffset;
  }
}

function writeHeadings(output: ByteWriter, headings: readonly Span[]): void {
  let written = 0;
  for (const [start, end] of headings) {
    if (start < written || end < start) continue;
    output.varint(start - written);
    output.varint(end - start);
    written = end;
  }
}

interface BlockList {
  readonly codec: number;
  readonly textLength: number;
  /** Where each block starts, and where the last ends: in the text, and in the file. */
  readonly starts: readonly number[];
  readonly offsets: readonly number[];
}

/** Reads the parts of a stored text as they are asked for. */
export class StoredText {
  /** Of each part, and then of the first block. */
  private readonly offsets: number[];
  private blocks: BlockList | undefined;
  private lastBlock = { index: -1, text: '' };

  constructor(
    private readonly file: FileReader<unknown>,
    offset: number,
  ) {
    const lengths = file.bytesOnce(offset, PART_COUNT * UINT32_BYTES);
    this.offsets = [offset + PART_COUNT * UINT32_BYTES];
    for (let part = 0; part < PART_COUNT; part++) {
      this.offsets.push(this.offsets[part] + lengths.readInt32LE(part * UINT32_BYTES));
    }
  }

  /** Offsets are given only for sentences of the body. Fills and returns `sentences`. */
  sentences(sentences = new Sentences()): Sentences {
    const reader = new ByteReader(this.part(PART.sentences));
    const end = reader.bytes.length;
    sentences.reserve(Math.ceil(end / MIN_SENTENCE_BYTES));
    const { positions, offsets, zones, followsGap } = sentences;
    let position = 0;
    let offset = 0;
    let zone = 0;
    let count = 0;
    for (; reader.offset < end; count++) {
      const step = reader.varint();
      position += step >>> FLAG_BITS;
      if (step & ZONE_CHANGES) zone = reader.varint();
      offset += reader.varint();
      positions[count] = position;
      offsets[count] = offset;
      zones[count] = zone;
      followsGap[count] = (step >>> GAP_SHIFT) & 1;
    }
    sentences.count = count;
    return sentences;
  }

  headings(): Span[] {
    const reader = new ByteReader(this.part(PART.headings));
    const headings: Span[] = [];
    let end = 0;
    while (!reader.isAtEnd) {
      const start = end + reader.varint();
      end = start + reader.varint();
      headings.push([start, end]);
    }
    return headings;
  }

  textLength(): number {
    return this.blockList().textLength;
  }

  text(from = 0, to = Number.POSITIVE_INFINITY): string {
    const { textLength, starts } = this.blockList();
    const end = Math.min(to, textLength);
    let text = '';
    for (let block = 0; starts[block] < end; block++) {
      if (starts[block + 1] <= from) continue;
      text += this.blockText(block).slice(Math.max(0, from - starts[block]), end - starts[block]);
    }
    return text;
  }

  private blockText(index: number): string {
    if (this.lastBlock.index !== index) {
      const { codec, offsets } = this.blockList();
      const stored = this.file.bytesOnce(offsets[index], offsets[index + 1] - offsets[index]);
      this.lastBlock = { index, text: decodeBlock(stored, codec) };
    }
    return this.lastBlock.text;
  }

  private blockList(): BlockList {
    if (this.blocks) return this.blocks;
    const reader = new ByteReader(this.part(PART.blocks));
    const [codec, textLength] = [reader.varint(), reader.varint()];
    const starts = [0];
    const offsets = [this.offsets[PART_COUNT]];
    for (let block = 0; !reader.isAtEnd; block++) {
      starts.push(starts[block] + reader.varint());
      offsets.push(offsets[block] + reader.varint());
    }
    this.blocks = { codec, textLength, starts, offsets };
    return this.blocks;
  }

  private part(part: number): Buffer {
    return this.file.bytesOnce(this.offsets[part], this.offsets[part + 1] - this.offsets[part]);
  }
}

/**
 * The id, ACL, URL and date are in the columns. A path that ends the URL is kept as its length. Every
 * other field of a document goes into the object at the end, where an empty one takes no room.
 */
type StoredFields = [
  title: string,
  path: string | number,
  mime: string,
  charset: string | null,
  language: string,
  size: number,
  others: Partial<DocumentSummary>,
];

export function writeSummary(output: ByteWriter, document: IndexDocument): void {
  // biome-ignore format: two lists
  const {
    id: _id, acl: _acl, modified: _modified, text: _text, headings: _headings,
    url, title, path, mime, charset, language, size, description, parts, attributes, ...rest
  } = document;
  const others = {
    description: description || undefined,
    parts: parts.length > 0 ? parts : undefined,
    attributes: Object.keys(attributes).length > 0 ? attributes : undefined,
    ...rest,
  };
  const storedPath = url.endsWith(path) ? path.length : path;
  const stored: StoredFields = [title, storedPath, mime, charset ?? null, language, size, others];
  output.measuredText(JSON.stringify(stored));
  output.measuredText(leadingHeadingsOf(document).join('\n'));
}

export function leadingHeadingsIn(summary: ByteReader): string[] {
  summary.measuredText();
  const lines = summary.measuredText();
  return lines === '' ? [] : lines.split('\n');
}

/** `modified` is NaN when unknown. */
export function summaryIn(summary: ByteReader, url: string, modified: number): DocumentSummary {
  const [title, path, mime, charset, language, size, others]: StoredFields = JSON.parse(
    summary.measuredText(),
  );
  return {
    url,
    title,
    path: typeof path === 'string' ? path : url.slice(url.length - path),
    mime,
    charset: charset ?? undefined,
    language,
    size,
    modified: Number.isNaN(modified) ? undefined : modified,
    description: '',
    parts: [],
    attributes: {},
    ...others,
  };
}
