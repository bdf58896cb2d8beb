// The properties of a DOC, XLS or PPT file, as [MS-OLEPS] lays them out.
import { decodeCodePage, UTF16, WESTERN } from '../../code-pages.js';
import { type Metadata, toMetadata } from '../metadata.js';
import type { CompoundFile } from './compound-file.js';

const SECTION_OFFSET_AT = 44;
const ID = { codePage: 1, title: 2, subject: 3, author: 4, keywords: 5, comments: 6, created: 12, saved: 13 };
const TYPE = { bytes: 30, wide: 31, time: 64 };
const TICKS_PER_MILLISECOND = 10_000n;
const TICKS_START = Date.UTC(1601, 0);

export function readSummary(file: CompoundFile): Metadata {
  const stream = file.find('\u0005SummaryInformation');
  try {
    return stream ? readSection(stream.subarray(stream.readUInt32LE(SECTION_OFFSET_AT))) : {};
  } catch (error) {
    // Damaged properties are no reason to lose the text.
    if (error instanceof RangeError) return {};
    throw error;
  }
}

function readSection(section: Buffer): Metadata {
  // Each value is its type in four bytes, then its data.
  const values = new Map<number, Buffer>();
  const count = section.readUInt32LE(4);
  for (let entry = 1; entry <= count; entry++) {
    values.set(section.readUInt32LE(entry * 8), section.subarray(section.readUInt32LE(entry * 8 + 4)));
  }
  const codePage = values.get(ID.codePage)?.readUInt16LE(4) ?? WESTERN;
  return toMetadata({
    title: readText(values.get(ID.title), codePage),
    subject: readText(values.get(ID.subject), codePage),
    author: readText(values.get(ID.author), codePage),
    keywords: readText(values.get(ID.keywords), codePage),
    comments: readText(values.get(ID.comments), codePage),
    created: readTime(values.get(ID.created)),
    modified: readTime(values.get(ID.saved)),
  });
}

function readText(value: Buffer | undefined, codePage: number): string | undefined {
  const type = value?.readUInt16LE(0);
  if (!value || (type !== TYPE.bytes && type !== TYPE.wide)) return undefined;
  const size = value.readUInt32LE(4) * (type === TYPE.wide ? 2 : 1);
  return decodeCodePage(value.subarray(8, 8 + size), type === TYPE.wide ? UTF16 : codePage).split('\0')[0];
}

function readTime(value: Buffer | undefined): Date | undefined {
  if (value?.readUInt16LE(0) !== TYPE.time) return undefined;
  return new Date(TICKS_START + Number(value.readBigUInt64LE(4) / TICKS_PER_MILLISECOND));
}
