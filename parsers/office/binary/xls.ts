// Workbooks of Excel 2 to 2003, as [MS-XLS] describes the last of them.

import { decodeCodePage, restoreCyrillic, UTF16, WESTERN } from '../../code-pages.js';
import { corrupt } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { CellFormats } from '../cell-formats.js';
import { SheetWriter } from '../sheet-writer.js';
import { CompoundFile, isCompoundFile, readingStreams } from './compound-file.js';
import { readSummary } from './summary.js';
import { unlockWorkbook } from './xls-cipher.js';
import { RecordReader } from './xls-records.js';

const RECORD = {
  excel2Integer: 0x2,
  excel2Number: 0x3,
  excel2Label: 0x4,
  formula: 0x6,
  header: 0x14,
  footer: 0x15,
  note: 0x1c,
  date1904: 0x22,
  codePage: 0x42,
  sheet: 0x85,
  packedNumbers: 0xbd,
  richLabel: 0xd6,
  style: 0xe0,
  sharedStrings: 0xfc,
  sharedLabel: 0xfd,
  textBox: 0x1b6,
  number: 0x203,
  label: 0x204,
  formulaText: 0x207,
  packedNumber: 0x27e,
  format: 0x41e,
  begin: 0x809,
  chartText: 0x100d,
};
/** The first record of a stream, in each version of Excel. */
const BEGIN_RECORDS = new Set([0x9, 0x209, 0x409, RECORD.begin]);
const EXCEL_97 = 0x600;
const ADDRESS_BYTES = 4;
const EXCEL_2_CELL_BYTES = 7;
const PACKED_NUMBER_BYTES = 6;
const TEXT_BOX_LENGTH_AT = 10;

export const parseXls: Parser = (bytes, context) =>
  readingStreams(() => {
    // Excel before version 5, and many report generators, write the stream with no container.
    const file = isCompoundFile(bytes) ? CompoundFile.open(bytes) : undefined;
    const stream = file ? (file.find('Workbook') ?? file.require('Book')) : bytes;
    const builder = new TextBuilder(context.limits.textLength);
    new WorkbookReader(new RecordReader(unlockWorkbook(stream)), builder).read();
    return restoreCyrillic({ ...builder.finish(), ...(file && readSummary(file)) });
  });

class WorkbookReader {
  private readonly writer: SheetWriter;
  private readonly formats = new CellFormats();
  private readonly sharedStrings: string[] = [];
  private readonly sheetsByPosition = new Map<number, string>();
  private isExcel97 = false;
  private codePage = WESTERN;

  constructor(
    private readonly record: RecordReader,
    private readonly builder: TextBuilder,
  ) {
    this.writer = new SheetWriter(builder);
  }

  read(): void {
    const { record } = this;
    if (!record.next() || !BEGIN_RECORDS.has(record.type)) throw corrupt('it is not an Excel workbook');
    this.isExcel97 = record.type === RECORD.begin && record.integer(2) === EXCEL_97;
    while (record.next() && !this.builder.isFull) {
      // A record with no data, such as an empty page header, says nothing.
      if (record.left === 0) continue;
      this.readSetting();
      this.readCell();
      this.readRemark();
    }
  }

  private readSetting(): void {
    const { record, formats } = this;
    switch (record.type) {
      case RECORD.codePage: {
        const codePage = record.integer(2);
        if (codePage !== UTF16) this.codePage = codePage;
        break;
      }
      case RECORD.date1904:
        formats.countsFrom1904 = record.integer(2) === 1;
        break;
      case RECORD.format:
        formats.patterns.set(record.integer(2), this.string(this.isExcel97 ? 2 : 1));
        break;
      case RECORD.style:
        record.skip(2);
        formats.styles.push(record.integer(2));
        break;
      case RECORD.sheet: {
        const position = record.integer(4);
        record.skip(2);
        this.sheetsByPosition.set(position, this.string(1));
        break;
      }
      case RECORD.sharedStrings:
        // Its two counts are often wrong.
        record.skip(8);
        while (record.hasMore) this.sharedStrings.push(this.cellText(2));
        break;
      case RECORD.begin: {
        const name = this.sheetsByPosition.get(record.position);
        if (name !== undefined) this.writer.startSheet(name);
      }
    }
  }

  private readCell(): void {
    const { record, writer } = this;
    switch (record.type) {
      case RECORD.sharedLabel:
        record.skip(ADDRESS_BYTES + 2);
        writer.addBlock(this.sharedStrings[record.integer(4)] ?? '');
        break;
      case RECORD.label:
      case RECORD.richLabel:
        record.skip(ADDRESS_BYTES + 2);
        writer.addBlock(this.cellText(2));
        break;
      case RECORD.formulaText:
        writer.addBlock(this.cellText(2));
        break;
      case RECORD.number:
      case RECORD.formula:
        record.skip(ADDRESS_BYTES);
        this.addNumber(record.integer(2), record.bytes(8).readDoubleLE());
        break;
      case RECORD.packedNumber:
      case RECORD.packedNumbers:
        record.skip(ADDRESS_BYTES);
        while (record.left >= PACKED_NUMBER_BYTES) {
          this.addNumber(record.integer(2), unpack(record.integer(4)));
        }
        break;
      case RECORD.excel2Label:
        record.skip(EXCEL_2_CELL_BYTES);
        writer.addBlock(this.cellText(1));
        break;
      case RECORD.excel2Number:
        record.skip(EXCEL_2_CELL_BYTES);
        this.addNumber(0, record.bytes(8).readDoubleLE());
        break;
      case RECORD.excel2Integer:
        record.skip(EXCEL_2_CELL_BYTES);
        this.addNumber(0, record.integer(2));
    }
  }

  private readRemark(): void {
    const { record, writer } = this;
    switch (record.type) {
      case RECORD.header:
      case RECORD.footer:
        writer.addPageHeader(this.string(this.isExcel97 ? 2 : 1));
        break;
      case RECORD.chartText:
        record.skip(2);
        writer.addBlock(this.string(1));
        break;
      case RECORD.note:
        // Since Excel 97 a comment's text is in a text box.
        record.skip(ADDRESS_BYTES);
        if (!this.isExcel97) writer.addBlock(this.string(2));
        break;
      case RECORD.textBox: {
        record.skip(TEXT_BOX_LENGTH_AT);
        const length = record.integer(2);
        record.skip(record.left);
        if (length > 0) writer.addBlock(record.unicodeString(length));
      }
    }
  }

  /** A formula whose result is not a number holds a pattern that reads as NaN. */
  private addNumber(style: number, value: number): void {
    if (Number.isFinite(value)) this.writer.addBlock(this.formats.show(value, style));
  }

  private cellText(lengthBytes: 1 | 2): string {
    const text = this.string(lengthBytes);
    this.formats.noteText(text);
    return text;
  }

  private string(lengthBytes: 1 | 2): string {
    const length = this.record.integer(lengthBytes);
    if (this.isExcel97) return this.record.unicodeString(length);
    return decodeCodePage(this.record.bytes(length), this.codePage);
  }
}

const PACKED_FLAG = { hundredths: 0x1, integer: 0x2 };
const double = Buffer.alloc(8);

/** Two flags, under 30 bits that are an integer or the top of a double. */
function unpack(packed: number): number {
  double.writeInt32LE((packed >> 2) << 2, 4);
  const value = packed & PACKED_FLAG.integer ? packed >> 2 : double.readDoubleLE();
  return packed & PACKED_FLAG.hundredths ? value / 100 : value;
}
