// Where a Word 6, 95 or 97-2003 file keeps its text. Names in brackets are those of [MS-DOC].

import { CYRILLIC, codePageOfLocale, MAC_CYRILLIC, MAC_ROMAN, UTF16, WESTERN } from '../../code-pages.js';
import { UnreadableError } from '../../document.js';
import { corrupt, encrypted } from '../../failures.js';
import type { CompoundFile } from './compound-file.js';

/** Offsets in the header (Fib) that all versions share. */
const HEADER = { version: 0x02, locale: 0x06, flags: 0x0a, characterSet: 0x14, textStart: 0x18 };
const FLAG = { fastSaved: 0x4, encrypted: 0x100, secondTable: 0x200, wideText: 0x1000 };
const MAC_CHARACTER_SET = 0x100;
const FIRST_WORD_6_VERSION = 101;
const LAST_WORD_95_VERSION = 105;

/** Offsets in the header of the stories' lengths, and of the tables' positions and sizes. */
const WORD_6 = { stories: 0x34, styles: 0x60, characterPages: 0xb8, paragraphPages: 0xc0, pieces: 0x160 };
const WORD_97 = { stories: 0x4c, styles: 0xa2, characterPages: 0xfa, paragraphPages: 0x102, pieces: 0x1a2 };
/** The body, footnotes, headers, macros, comments, endnotes and two kinds of text box, end to end. */
const STORY_COUNT = 8;

const PROPERTIES_MARK = 1;
const PIECES_MARK = 2;
const PIECE_BYTES = 8;
const NARROW_PIECE = 0x40000000;

/** A stretch of text in the main stream. */
export interface Piece {
  readonly start: number;
  readonly end: number;
  readonly codePage: number;
}

export class WordFile {
  readonly stream: Buffer;
  readonly isWord97: boolean;
  private readonly tables: Buffer;
  private readonly flags: number;
  private readonly layout: typeof WORD_97;

  constructor(file: CompoundFile) {
    this.stream = file.require('WordDocument');
    this.flags = this.stream.readUInt16LE(HEADER.flags);
    if (this.flags & FLAG.encrypted) throw encrypted();
    const version = this.stream.readUInt16LE(HEADER.version);
    if (version < FIRST_WORD_6_VERSION) throw new UnreadableError('unsupported', 'it is older than Word 6');
    this.isWord97 = version > LAST_WORD_95_VERSION;
    this.layout = this.isWord97 ? WORD_97 : WORD_6;
    const tablesName = this.flags & FLAG.secondTable ? '1Table' : '0Table';
    this.tables = this.isWord97 ? file.require(tablesName) : this.stream;
  }

  table(name: 'styles' | 'characterPages' | 'paragraphPages' | 'pieces'): Buffer {
    const start = this.stream.readUInt32LE(this.layout[name]);
    return this.tables.subarray(start, start + this.stream.readUInt32LE(this.layout[name] + 4));
  }

  /** The text of all stories, in reading order. What a fast save left behind is in no piece. */
  pieces(): Piece[] {
    const hasPieceTable = this.isWord97 || this.flags & FLAG.fastSaved;
    const pieces = hasPieceTable
      ? this.readPieceTable()
      : [this.piece(this.stream.readUInt32LE(HEADER.textStart), this.textLength())];
    const size = pieces.reduce((sum, { start, end }) => sum + end - start, 0);
    const fits = size <= this.stream.length && pieces.every(({ end }) => end <= this.stream.length);
    if (!fits) throw corrupt('its text is cut short');
    return pieces;
  }

  private textLength(): number {
    let length = 0;
    for (let story = 0; story < STORY_COUNT; story++) {
      length += this.stream.readUInt32LE(this.layout.stories + story * 4);
    }
    return length;
  }

  /** The table (Clx) has character positions, one more than it has pieces, and then the pieces. */
  private readPieceTable(): Piece[] {
    const table = this.table('pieces');
    let at = 0;
    while (table.readUInt8(at) === PROPERTIES_MARK) at += 3 + table.readUInt16LE(at + 1);
    if (table.readUInt8(at) !== PIECES_MARK) throw corrupt('its table of text pieces is damaged');
    const count = Math.floor(table.readUInt32LE(at + 1) / (4 + PIECE_BYTES));
    const positions = table.subarray(at + 5);
    const descriptors = positions.subarray((count + 1) * 4);

    const pieces: Piece[] = [];
    for (let index = 0; index < count; index++) {
      const length = positions.readUInt32LE(index * 4 + 4) - positions.readUInt32LE(index * 4);
      if (length > 0) pieces.push(this.piece(descriptors.readUInt32LE(index * PIECE_BYTES + 2), length));
    }
    return pieces;
  }

  private piece(address: number, length: number): Piece {
    if (this.isWord97 && address & NARROW_PIECE) {
      const start = (address - NARROW_PIECE) >>> 1;
      return { start, end: start + length, codePage: WESTERN };
    }
    if (this.isWord97 || this.flags & FLAG.wideText) {
      return { start: address, end: address + length * 2, codePage: UTF16 };
    }
    return { start: address, end: address + length, codePage: this.word6CodePage() };
  }

  private word6CodePage(): number {
    const codePage = codePageOfLocale(this.stream.readUInt16LE(HEADER.locale));
    if (this.stream.readUInt16LE(HEADER.characterSet) !== MAC_CHARACTER_SET) return codePage;
    return codePage === CYRILLIC ? MAC_CYRILLIC : MAC_ROMAN;
  }
}
