// Excel's binary workbook: the package of an XLSX file, with records for XML, as [MS-XLSB] describes them.
import { readingStreams } from '../../failures.js';
import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { CellFormats, unpackNumber } from '../cell-formats.js';
import { SheetWriter } from '../sheet-writer.js';
import { readSheetDrawings } from './drawing.js';
import { OfficePackage } from './package.js';

const RECORD = {
  row: 0,
  sharedString: 19,
  format: 44,
  style: 47,
  workbookOptions: 153,
  sheet: 156,
  pageHeaders: 479,
  cellStylesStart: 617,
  cellStylesEnd: 618,
  commentText: 637,
};
type ValueKind = 'packed' | 'double' | 'string' | 'richString' | 'shared';
/** What each record of a cell holds, and where its style is: the short ones name no column before it. */
const CELLS = new Map<number, readonly [ValueKind, styleAt: number]>([
  [2, ['packed', 4]],
  [5, ['double', 4]],
  [6, ['string', 4]],
  [7, ['shared', 4]],
  [8, ['string', 4]],
  [9, ['double', 4]],
  [13, ['packed', 0]],
  [16, ['double', 0]],
  [17, ['string', 0]],
  [18, ['shared', 0]],
  [62, ['richString', 4]],
]);
const NO_STRING = 0xffffffff;
const PAGE_HEADER_COUNT = 6;

export const parseXlsb: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const main = await office.mainPath('xl/workbook.bin');
  const builder = new TextBuilder(context.limits.textLength);
  const writer = new SheetWriter(builder);
  const reader = new WorkbookReader(writer);
  reader.read(await office.require(main));
  reader.read(await office.readRelated(main, 'styles'));
  reader.read(await office.readRelated(main, 'sharedStrings'));

  const paths = await office.pathsById(main);
  for (const { id, name } of reader.sheets.splice(0)) {
    const path = paths.get(id);
    if (path === undefined || builder.isFull) continue;
    writer.startSheet(name);
    reader.read(await office.require(path));
    reader.read(await office.readRelated(path, 'comments'));
    await readSheetDrawings(office, path, (text) => writer.addBlock(text));
    await office.embedDocuments(path, context, builder);
  }
  return { ...builder.finish(), ...(await office.metadata()) };
};

/** A record's type means the same in every part, so one reader takes them all. */
class WorkbookReader {
  readonly sheets: { id: string; name: string }[] = [];
  private readonly formats = new CellFormats();
  private readonly sharedStrings: string[] = [];
  private isInCellStyles = false;

  constructor(private readonly writer: SheetWriter) {}

  /** A record is its type and its size, each in seven-bit groups, and then its data. */
  read(part: Buffer = Buffer.alloc(0)): void {
    let at = 0;
    function varint(): number {
      let value = 0;
      for (let scale = 1; ; scale *= 0x80) {
        const byte = part.readUInt8(at++);
        value += (byte & 0x7f) * scale;
        if (byte < 0x80) return value;
      }
    }
    readingStreams(() => {
      while (at < part.length) {
        const type = varint();
        const size = varint();
        this.readRecord(type, part.subarray(at, at + size));
        at += size;
      }
    });
  }

  private readRecord(type: number, data: Buffer): void {
    const { formats, writer } = this;
    const cell = CELLS.get(type);
    if (cell) {
      writer.addCell(this.showCell(cell[0], data.subarray(cell[1])));
      return;
    }
    switch (type) {
      case RECORD.row:
        writer.endRow();
        break;
      case RECORD.sharedString:
        this.sharedStrings.push(this.cellText(data, 1));
        break;
      case RECORD.format:
        formats.patterns.set(data.readUInt16LE(), stringsAt(data, 2, 1)[0]);
        break;
      case RECORD.cellStylesStart:
      case RECORD.cellStylesEnd:
        this.isInCellStyles = type === RECORD.cellStylesStart;
        break;
      case RECORD.style:
        if (this.isInCellStyles) formats.styles.push(data.readUInt16LE(2));
        break;
      case RECORD.workbookOptions:
        formats.countsFrom1904 = (data[0] & 1) === 1;
        break;
      case RECORD.sheet: {
        const [id, name] = stringsAt(data, 8, 2);
        this.sheets.push({ id, name });
        break;
      }
      case RECORD.pageHeaders:
        for (const header of stringsAt(data, 2, PAGE_HEADER_COUNT)) writer.addPageHeader(header);
        break;
      case RECORD.commentText:
        writer.addBlock(stringsAt(data, 1, 1)[0]);
    }
  }

  /** `data` is the style in three bytes, flags in one, and the value. */
  private showCell(kind: ValueKind, data: Buffer): string {
    if (kind === 'shared') return this.sharedStrings[data.readUInt32LE(4)] ?? '';
    if (kind === 'string' || kind === 'richString') return this.cellText(data, kind === 'string' ? 4 : 5);
    const value = kind === 'packed' ? unpackNumber(data.readUInt32LE(4)) : data.readDoubleLE(4);
    return Number.isFinite(value) ? this.formats.show(value, data.readUIntLE(0, 3)) : '';
  }

  private cellText(data: Buffer, at: number): string {
    const [text] = stringsAt(data, at, 1);
    this.formats.noteText(text);
    return text;
  }
}

/** Strings end to end, each its length in characters and then UTF-16. */
function stringsAt(data: Buffer, start: number, count: number): string[] {
  let at = start;
  return Array.from({ length: count }, () => {
    const length = data.readUInt32LE(at);
    const textStart = at + 4;
    at = length === NO_STRING ? textStart : textStart + length * 2;
    return data.toString('utf16le', textStart, Math.min(at, data.length));
  });
}
