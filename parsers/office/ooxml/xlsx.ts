import type { Parser } from '../../parser.js';
import { TextBuilder } from '../../text-builder.js';
import { prefixed, walkXml, type XmlAttributes, type XmlVisitor } from '../../xml/walk.js';
import { CellFormats } from '../cell-formats.js';
import { SheetWriter } from '../sheet-writer.js';
import { readSheetDrawings } from './drawing.js';
import { OfficePackage } from './package.js';

const PAGE_HEADER = /^(odd|even|first)(Header|Footer)$/;
/** Phonetic guides, and the formulas of conditional formats. */
const UNSEEN = new Set(['rPh', 'extLst']);

interface Workbook {
  readonly strings: readonly string[];
  readonly formats: CellFormats;
  readonly writer: SheetWriter;
  readonly builder: TextBuilder;
}

export const parseXlsx: Parser = async (bytes, context) => {
  const office = await OfficePackage.open(bytes, context);
  const main = await office.mainPath('xl/workbook.xml');
  const builder = new TextBuilder(context.limits.textLength);
  const writer = new SheetWriter(builder);
  const formats = readFormats(await office.readRelated(main, 'styles'));
  // Exports from 1C have the part, but misspell its relation.
  const [stringsPath = 'xl/sharedStrings.xml'] = await office.related(main, 'sharedStrings');
  const strings = readStrings(await office.read(stringsPath), 'si');
  for (const text of strings) formats.noteText(text);

  const paths = await office.pathsById(main);
  for (const sheet of readSheetList(await office.require(main), formats)) {
    const path = paths.get(prefixed(sheet, 'id'));
    if (path === undefined || builder.isFull) continue;
    writer.startSheet(sheet.name ?? '');
    walkXml(await office.require(path), new SheetVisitor({ strings, formats, writer, builder }));
    await readRemarks(office, path, writer);
    await office.embedDocuments(path, context, builder);
  }
  return { ...builder.finish(), ...(await office.metadata()) };
};

function readSheetList(workbook: Buffer, formats: CellFormats): XmlAttributes[] {
  const sheets: XmlAttributes[] = [];
  walkXml(workbook, {
    open(name, attributes) {
      if (name === 'sheet') sheets.push(attributes);
      else if (name === 'workbookPr') formats.countsFrom1904 ||= /^(1|true)$/.test(attributes.date1904);
    },
  });
  return sheets;
}

function readFormats(styles: Buffer | undefined): CellFormats {
  const formats = new CellFormats();
  if (!styles) return formats;
  walkXml(styles, {
    skipped: new Set(['fonts', 'fills', 'borders', 'cellStyleXfs', 'cellStyles', 'dxfs']),
    withAttributes: new Set(['numFmt', 'xf']),
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmt') formats.patterns.set(Number(numFmtId), formatCode);
      else if (name === 'xf') formats.styles.push(Number(numFmtId ?? 0));
    },
  });
  return formats;
}

/** The text of each `item` element, with its runs joined. */
function readStrings(part: Buffer | undefined, item: string): string[] {
  const strings: string[] = [];
  if (!part) return strings;
  let current = '';
  let isInText = false;
  walkXml(part, {
    skipped: UNSEEN,
    withAttributes: new Set(),
    open(name) {
      isInText = name === 't';
    },
    text(text) {
      if (isInText) current += text;
    },
    close(name) {
      isInText = false;
      if (name !== item) return;
      strings.push(unescapeCharacters(current));
      current = '';
    },
  });
  return strings;
}

/** Excel writes a character that XML forbids as `_x000D_`. */
function unescapeCharacters(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Reads what lies over a sheet's cells: comments, text boxes and charts. */
async function readRemarks(office: OfficePackage, sheet: string, writer: SheetWriter): Promise<void> {
  const addBlock = (text: string) => writer.addBlock(text);
  // Threaded comments are in this part too, as copies for older programs.
  readStrings(await office.readRelated(sheet, 'comments'), 'comment').forEach(addBlock);
  await readSheetDrawings(office, sheet, addBlock);
}

class SheetVisitor implements XmlVisitor {
  readonly skipped = UNSEEN;
  readonly withAttributes = new Set(['c']);
  private cell: XmlAttributes = {};
  private value = '';
  private isInValue = false;

  constructor(private readonly workbook: Workbook) {}

  open(name: string, attributes: XmlAttributes): void {
    if (name === 'c') this.cell = attributes;
    else this.isInValue = name === 'v' || name === 't' || PAGE_HEADER.test(name);
  }

  text(text: string): void {
    if (this.isInValue) this.value += text;
  }

  close(name: string): void {
    this.isInValue = false;
    if (name === 'row') this.workbook.writer.endRow();
    if (this.value === '' || name === 'v') return;
    if (name === 'c') this.workbook.writer.addCell(this.showCell());
    else if (PAGE_HEADER.test(name)) this.workbook.writer.addPageHeader(this.value);
    else return;
    this.value = '';
  }

  isDone(): boolean {
    return this.workbook.builder.isFull;
  }

  private showCell(): string {
    const { strings, formats } = this.workbook;
    switch (this.cell.t ?? 'n') {
      case 's':
        return strings[Number(this.value)] ?? '';
      case 'n': {
        const number = Number(this.value);
        return Number.isNaN(number) ? this.value : formats.show(number, Number(this.cell.s ?? 0));
      }
      case 'd':
        return formats.showDate(this.value, Number(this.cell.s ?? 0));
      case 'b':
      case 'e':
        return '';
      default:
        formats.noteText(this.value);
        return unescapeCharacters(this.value);
    }
  }
}
