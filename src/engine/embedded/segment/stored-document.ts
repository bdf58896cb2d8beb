/**
 * A stored document: the byte length of each field as a 32-bit number, the fields, then the text in blocks
 * that are compressed one by one, so that an excerpt reads only the blocks that it needs.
 *
 * - sentences, for each: its position's difference from the one before, doubled, plus 1 if its zone
 *   differs from that one's; if so, the zone; and its offset's difference, which is 0 outside the body.
 * - headings, for each: its distance from the end of the one before, and its length.
 * - blocks: the codec and the text's length; then for each block its length in code units and in bytes.
 *
 * Numbers in fields are varints. A block holds `BLOCK_LENGTH` UTF-16 code units as UTF-8, or one more
 * where it would split a surrogate pair.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { Sentences } from '../../../analysis/sentences.js';
import { isBodyZone } from '../../../analysis/zones.js';
import type { IndexDocument, Span } from '../../../core/document.js';
import { ByteReader, ByteWriter, int32At, UINT32_BYTES } from '../storage/bytes.js';
import type { FileReader } from '../storage/file-reader.js';

const FIELD = { sentences: 0, headings: 1, blocks: 2 };
const FIELD_COUNT = Object.keys(FIELD).length;

const BLOCK_LENGTH = 8192;
const CODEC = { none: 0, deflate: 1 };
/** A shorter text gains too little to pay for starting the compressor. */
const MIN_COMPRESSED_LENGTH = 300;
const MAX_BYTES_PER_CODE_UNIT = 3;
// The window need only span a block, and output chunks under 4 KB come from Node's pool.
const DEFLATE_OPTIONS = { level: 2, windowBits: 14, memLevel: 6, chunkSize: 4000 };
const INFLATE_OPTIONS = { windowBits: 14, chunkSize: BLOCK_LENGTH * MAX_BYTES_PER_CODE_UNIT };

const ZONE_CHANGES = 1;
const MIN_SENTENCE_BYTES = 2;
const LAST_SINGLE_UNIT = 0xffff;

const fields = Array.from({ length: FIELD_COUNT }, () => new ByteWriter());

export function writeStoredDocument(output: ByteWriter, document: IndexDocument, sentences: Sentences): void {
  const { text, headings } = document;
  const codec = text.length < MIN_COMPRESSED_LENGTH ? CODEC.none : CODEC.deflate;
  const blocks = encodeText(text, codec);
  writeSentences(fields[FIELD.sentences], sentences);
  writeHeadings(fields[FIELD.headings], headings);
  fields[FIELD.blocks].varint(codec);
  fields[FIELD.blocks].varint(text.length);
  for (const block of blocks) {
    fields[FIELD.blocks].varint(block.textLength);
    fields[FIELD.blocks].varint(block.bytes.length);
  }

  for (const field of fields) output.uint32(field.length);
  for (const field of fields) field.drainInto(output);
  for (const block of blocks) output.copy(block.bytes);
}

function encodeText(text: string, codec: number): { textLength: number; bytes: Buffer }[] {
  const blocks = [];
  for (let start = 0; start < text.length; ) {
    let end = Math.min(start + BLOCK_LENGTH, text.length);
    if ((text.codePointAt(end - 1) ?? 0) > LAST_SINGLE_UNIT) end++;
    const plain = Buffer.from(text.slice(start, end));
    const bytes = codec === CODEC.deflate ? deflateRawSync(plain, DEFLATE_OPTIONS) : plain;
    blocks.push({ textLength: end - start, bytes });
    start = end;
  }
  return blocks;
}

function writeSentences(output: ByteWriter, { count, positions, offsets, zones }: Sentences): void {
  let position = 0;
  let offset = 0;
  for (let sentence = 0; sentence < count; sentence++) {
    const zoneChanges = sentence === 0 || zones[sentence] !== zones[sentence - 1];
    output.varint(((positions[sentence] - position) << 1) | (zoneChanges ? ZONE_CHANGES : 0));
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

/** Reads the fields of a stored document as they are asked for. */
export class StoredDocument {
  /** Of each field, and then of the first block. */
  private readonly offsets: number[];
  private lastBlock = { offset: -1, text: '' };

  constructor(
    private readonly file: FileReader<unknown>,
    offset: number,
  ) {
    const lengths = file.bytesOnce(offset, FIELD_COUNT * UINT32_BYTES);
    this.offsets = [offset + FIELD_COUNT * UINT32_BYTES];
    for (let field = 0; field < FIELD_COUNT; field++) {
      this.offsets.push(this.offsets[field] + int32At(lengths, field * UINT32_BYTES));
    }
  }

  /** Offsets are given only for sentences of the body. Fills and returns `sentences`. */
  sentences(sentences = new Sentences()): Sentences {
    const reader = new ByteReader(this.field(FIELD.sentences));
    const end = reader.bytes.length;
    sentences.reserve(Math.ceil(end / MIN_SENTENCE_BYTES));
    const { positions, offsets, zones } = sentences;
    let position = 0;
    let offset = 0;
    let zone = 0;
    let count = 0;
    for (; reader.offset < end; count++) {
      const step = reader.varint();
      position += step >>> 1;
      if (step & ZONE_CHANGES) zone = reader.varint();
      offset += reader.varint();
      positions[count] = position;
      offsets[count] = offset;
      zones[count] = zone;
    }
    sentences.count = count;
    return sentences;
  }

  headings(): Span[] {
    const reader = new ByteReader(this.field(FIELD.headings));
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
    const { codec, textLength, lengths } = this.blockList();
    const end = Math.min(to, textLength);
    let offset = this.offsets[FIELD_COUNT];
    let text = '';
    for (let start = 0; start < end; ) {
      const blockLength = lengths.varint();
      const byteLength = lengths.varint();
      if (start + blockLength > from) {
        text += this.blockText(offset, byteLength, codec).slice(Math.max(0, from - start), end - start);
      }
      start += blockLength;
      offset += byteLength;
    }
    return text;
  }

  private blockText(offset: number, byteLength: number, codec: number): string {
    if (this.lastBlock.offset !== offset) {
      const stored = this.file.bytesOnce(offset, byteLength);
      const plain = codec === CODEC.deflate ? inflateRawSync(stored, INFLATE_OPTIONS) : stored;
      this.lastBlock = { offset, text: plain.toString() };
    }
    return this.lastBlock.text;
  }

  private blockList(): { codec: number; textLength: number; lengths: ByteReader } {
    const reader = new ByteReader(this.field(FIELD.blocks));
    return { codec: reader.varint(), textLength: reader.varint(), lengths: reader };
  }

  private field(field: number): Buffer {
    return this.file.bytesOnce(this.offsets[field], this.offsets[field + 1] - this.offsets[field]);
  }
}
