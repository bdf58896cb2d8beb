// Workbooks of Excel 2 to 2003, as [MS-XLS] describes the last of them.

import { decodeCodePage, restoreCyrillic, UTF16, WESTERN } from '../../code-pages.js';
import { corrupt, readingStreams } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { CellFormats, unpackNumber } from '../cell-formats.js';
import { SheetWriter } from '../sheet-writer.js';
import { CompoundFile, isCompoundFile } from './compound-file.js';
import { embedStoredObjects } from './embedded-objects.js';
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
const OBJECT_FOLDER = /^MBD[^/]+\//;

export const parseXls: Parser = async (bytes, context) => {
  // Excel before version 5, and many report generators, write the stream with no container.
  const file = isCompoundFile(bytes) ? CompoundFile.open(bytes) : undefined;
  const stream = file ? (file.find('Workbook') ?? file.require('Book')) : bytes;
  const builder = new TextBuilder(context.limits.textLength);
  readingStreams(() => new WorkbookReader(new RecordReader(unlockWorkbook(stream)), builder).read());
  if (file) await embedStoredObjects(file, OBJECT_FOLDER, context, builder);
  return restoreCyrillic({ ...builder.finish(), ...(file && readSummary(file)) });
};

class WorkbookReader {
  private readonly writer: SheetWriter;
  private readonly formats = new CellFormats();
  private readonly sharedStrings: string[] = [];
  private readonly sheetsByPosition = new Map<number, string>();
  private row = 0;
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
        this.startCell(ADDRESS_BYTES + 2);
        writer.addCell(this.sharedStrings[record.integer(4)] ?? '');
        break;
      case RECORD.label:
      case RECORD.richLabel:
        this.startCell(ADDRESS_BYTES + 2);
        writer.addCell(this.cellText(2));
        break;
      case RECORD.formulaText:
        writer.addCell(this.cellText(2));
        break;
      case RECORD.number:
      case RECORD.formula:
        this.startCell(ADDRESS_BYTES);
        this.addNumber(record.integer(2), record.bytes(8).readDoubleLE());
        break;
      case RECORD.packedNumber:
      case RECORD.packedNumbers:
        this.startCell(ADDRESS_BYTES);
        while (record.left >= PACKED_NUMBER_BYTES) {
          this.addNumber(record.integer(2), unpackNumber(record.integer(4)));
        }
        break;
      case RECORD.excel2Label:
        this.startCell(EXCEL_2_CELL_BYTES);
        writer.addCell(this.cellText(1));
        break;
      case RECORD.excel2Number:
        this.startCell(EXCEL_2_CELL_BYTES);
        this.addNumber(0, record.bytes(8).readDoubleLE());
        break;
      case RECORD.excel2Integer:
        this.startCell(EXCEL_2_CELL_BYTES);
        this.addNumber(0, record.integer(2));
    }
  }

  /** Passes what comes before a cell's value, which begins with its row. */
  private startCell(bytes: number): void {
    const row = this.record.integer(2);
    if (row !== this.row) this.writer.endRow();
    this.row = row;
    this.record.skip(bytes - 2);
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
    if (Number.isFinite(value)) this.writer.addCell(this.formats.show(value, style));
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
