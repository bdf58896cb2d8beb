// Formatting lies apart from the text, in pages (Fkp) that each describe some runs of the main stream.
import { hiddenStyles, isHeadingLevel } from '../word-styles.js';
import type { WordFile } from './doc-file.js';

const PAGE_BYTES = 512;
/** The built-in styles Heading 1 to Heading 9, and Title. */
const HEADING_KINDS = new Set([1, 2, 3, 4, 5, 6, 7, 8, 9, 62]);
const STYLE_KIND_BITS = 0xfff;
const PARAGRAPH_STYLE = 1;
const CHARACTER_STYLE = 2;
/** Operands of a switch, besides off and on: as the style has it, and the opposite. */
const AS_IN_STYLE = 0x80;

const PROPERTY = {
  deleted: 0x0800,
  hidden: 0x083c,
  characterStyle: 0x4a30,
  outlineLevel: 0x2640,
  word6Deleted: 65,
};
/** An operand's size, by the top three bits of its property. Zero: the operand states its own. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];

type Range = readonly [start: number, end: number];

/** Ranges of the main stream that do not overlap. */
export class Ranges {
  private readonly ranges: Range[];

  constructor(ranges: Range[]) {
    this.ranges = ranges.filter(([start, end]) => start < end).sort(([a], [b]) => a - b);
  }

  has(position: number): boolean {
    const range = this.ranges[this.firstEndingAfter(position)];
    return range !== undefined && range[0] <= position;
  }

  /** What is left of a range when these are taken out of it. */
  *gapsIn(start: number, end: number): Generator<Range> {
    let from = start;
    for (let index = this.firstEndingAfter(start); this.ranges[index]?.[0] < end; index++) {
      const [takenStart, takenEnd] = this.ranges[index];
      if (takenStart > from) yield [from, takenStart];
      from = Math.max(from, takenEnd);
    }
    if (from < end) yield [from, end];
  }

  private firstEndingAfter(position: number): number {
    let low = 0;
    let high = this.ranges.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.ranges[middle][1] > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

const isOn = (operand: number | undefined) => ((operand ?? 0) & 1) === 1;

/** Text that is hidden, by itself or by its style, or deleted as a tracked change. */
export function findUnseenText(file: WordFile): Ranges {
  const styles = file.isWord97 ? readHiddenStyles(file.table('styles')) : new Set<number>();
  const hiddenParagraphs = new Ranges(
    styles.size > 0 ? findParagraphs(file, (style) => styles.has(style)) : [],
  );
  const unseen: Range[] = [];
  for (const { start, end, record } of listRuns(file, 'characterPages', 1)) {
    const properties = record.subarray(1, 1 + record[0]);
    // Word 6 has other properties, in the order of their numbers, and this one is the first.
    const isDeleted = file.isWord97
      ? isOn(operandOf(properties, PROPERTY.deleted))
      : properties[0] === PROPERTY.word6Deleted && isOn(properties[1]);
    const own = (file.isWord97 ? operandOf(properties, PROPERTY.hidden) : undefined) ?? AS_IN_STYLE;
    const followsStyle = own === AS_IN_STYLE && styles.size > 0;
    if (
      isDeleted ||
      isOn(own) ||
      (followsStyle && styles.has(operandOf(properties, PROPERTY.characterStyle) ?? -1))
    ) {
      unseen.push([start, end]);
    } else if (followsStyle) {
      for (const range of new Ranges([...hiddenParagraphs.gapsIn(start, end)]).gapsIn(start, end))
        unseen.push(range);
    }
  }
  return new Ranges(unseen);
}

export function findHeadings(file: WordFile): Ranges {
  const headingStyles = readHeadingStyles(file.table('styles'));
  return new Ranges(
    findParagraphs(file, (style, properties) => {
      const level = file.isWord97 ? operandOf(properties, PROPERTY.outlineLevel) : undefined;
      return headingStyles.has(style) || (level !== undefined && isHeadingLevel(level));
    }),
  );
}

function findParagraphs(file: WordFile, matches: (style: number, properties: Buffer) => boolean): Range[] {
  const found: Range[] = [];
  for (const { start, end, record } of listRuns(file, 'paragraphPages', file.isWord97 ? 13 : 7)) {
    if (record.length === 0) continue;
    // The length, in two-byte words, is in the first byte that is not zero.
    const styleAt = file.isWord97 && record[0] === 0 ? 2 : 1;
    const recordEnd = styleAt === 2 ? 2 + record[1] * 2 : record[0] * 2;
    const style = record[styleAt] | (record[styleAt + 1] << 8);
    if (matches(style, record.subarray(styleAt + 2, recordEnd))) found.push([start, end]);
  }
  return found;
}

/** After its fixed part and its name, a style has sized lists of properties. That of its characters is last. */
function readHiddenStyles(sheet: Buffer): Set<number> {
  const hiding = new Map<number, boolean>();
  const bases = new Map<number, number>();
  const numberAt = (at: number) => (at + 2 <= sheet.length ? sheet.readUInt16LE(at) : 0);
  const fixedBytes = numberAt(4);
  for (let at = 2 + numberAt(0), style = 0; at < sheet.length; at += 2 + numberAt(at), style++) {
    const type = numberAt(at + 4) & 0xf;
    if (numberAt(at) === 0 || (type !== PARAGRAPH_STYLE && type !== CHARACTER_STYLE)) continue;
    bases.set(style, numberAt(at + 4) >> 4);
    const nameAt = at + 2 + fixedBytes;
    let listAt = nameAt + 2 + (numberAt(nameAt) + 1) * 2;
    if (type === PARAGRAPH_STYLE) listAt += 2 + numberAt(listAt) + (numberAt(listAt) % 2);
    const hidden = operandOf(sheet.subarray(listAt + 2, listAt + 2 + numberAt(listAt)), PROPERTY.hidden);
    if (hidden !== undefined && hidden !== AS_IN_STYLE) hiding.set(style, isOn(hidden));
  }
  return hiddenStyles(hiding, bases);
}

/** The style sheet is a header and then the styles, each after its size. A style names its kind and its base. */
function readHeadingStyles(sheet: Buffer): Set<number> {
  const headings = new Set<number>();
  for (let at = 0, style = -1; at + 6 <= sheet.length; style++) {
    const size = sheet.readUInt16LE(at);
    const kind = sheet.readUInt16LE(at + 2) & STYLE_KIND_BITS;
    const base = sheet.readUInt16LE(at + 4) >> 4;
    if (style >= 0 && size > 0 && (HEADING_KINDS.has(kind) || headings.has(base))) headings.add(style);
    at += 2 + size;
  }
  return headings;
}

/** A page has the bounds of its runs, then an entry a run that points at its record, and last their count. */
function* listRuns(file: WordFile, table: 'characterPages' | 'paragraphPages', entryBytes: number) {
  for (const page of listPages(file, file.table(table))) {
    const count = Math.min(page[PAGE_BYTES - 1], Math.floor((PAGE_BYTES - 5) / (4 + entryBytes)));
    for (let run = 0; run < count; run++) {
      // A run with no properties of its own has no record.
      const recordAt = page[(count + 1) * 4 + run * entryBytes] * 2 || PAGE_BYTES;
      yield {
        start: page.readUInt32LE(run * 4),
        end: page.readUInt32LE(run * 4 + 4),
        record: page.subarray(recordAt),
      };
    }
  }
}

function listPages(file: WordFile, table: Buffer): Buffer[] {
  const numberBytes = file.isWord97 ? 4 : 2;
  const count = Math.floor((table.length - 4) / (4 + numberBytes));
  const numbers = new Set<number>();
  for (let index = 0; index < count; index++) {
    numbers.add(table.readUIntLE((count + 1) * 4 + index * numberBytes, numberBytes));
  }
  return [...numbers]
    .map((number) => file.stream.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES))
    .filter((page) => page.length === PAGE_BYTES);
}

/** The first byte of a property's operand, in a list of properties (Prl). */
function operandOf(properties: Buffer, wanted: number): number | undefined {
  let at = 0;
  while (at + 2 < properties.length) {
    const property = properties.readUInt16LE(at);
    if (property === wanted) return properties[at + 2];
    at += 2 + (OPERAND_BYTES[property >> 13] || properties[at + 2] + 1);
  }
  return undefined;
}
