/**
 * Columns hold one value for each document of a segment. Each is declared once, in `COLUMNS`, with the
 * codec of its kind and the way it comes from a document. Writing, merging and reading go by that list.
 * A segment that lacks a column gives its kind's empty value, so a new column needs no new format.
 *
 *     segment.column('modified')[document]
 */
import { crc32 } from 'node:zlib';
import { DESCRIPTION_ZONE, HEADING_ZONE, PATH_ZONE, TEXT_ZONE, TITLE_ZONE } from '../../../analysis/zones.js';
import type { IndexDocument } from '../../../core/document.js';
import { copyKeyOf, type Label, labelsOf } from '../../fields.js';
import { depthOf } from '../../ranking.js';

export interface ColumnWriter<Value> {
  add(value: Value): void;
  toBytes(): Uint8Array;
}

interface Codec<Value, Column> {
  newWriter(): ColumnWriter<Value>;
  /** The bytes have a buffer of their own. They are undefined when the segment lacks the column. */
  read(bytes: Uint8Array<ArrayBuffer> | undefined, documentCount: number): Column;
  valueAt(column: Column, document: number): Value;
}

interface NumberArrayType<Numbers> {
  new (length: number): Numbers;
  new (buffer: ArrayBuffer): Numbers;
  from(values: readonly number[]): Numbers;
}

function numberCodec<Numbers extends Int32Array | Float64Array>(
  type: NumberArrayType<Numbers>,
): Codec<number, Numbers> {
  return {
    newWriter() {
      const values: number[] = [];
      return { add: (value) => values.push(value), toBytes: () => new Uint8Array(type.from(values).buffer) };
    },
    read: (bytes, documentCount) => (bytes ? new type(bytes.buffer) : new type(documentCount)),
    valueAt: (column, document) => column[document],
  };
}

const INTEGERS = numberCodec<Int32Array>(Int32Array);
const DOUBLES = numberCodec<Float64Array>(Float64Array);

/** Gives each distinct item an ordinal. */
class Ordinals<Item> {
  readonly items: Item[] = [];
  private readonly byKey = new Map<string, number>();

  of(item: Item, key: string): number {
    let ordinal = this.byKey.get(key);
    if (ordinal === undefined) {
      // Copies, since a slice of a document's text would keep all of that text in memory.
      ordinal = this.items.push(structuredClone(item)) - 1;
      this.byKey.set(structuredClone(key), ordinal);
    }
    return ordinal;
  }
}

/** Many documents share a value, so a filter or a facet handles each distinct value once. */
export interface DictionaryColumn<Value> {
  /** For each document, an index into `values`. */
  readonly ordinals: Int32Array;
  readonly values: readonly Value[];
}

/** Writes the ordinals, and then as JSON whatever `dictionary` gives by then. */
function dictionaryWriter<Value>(ordinalOf: (value: Value) => number, dictionary: () => unknown) {
  const ordinals = INTEGERS.newWriter();
  return {
    add: (value: Value) => ordinals.add(ordinalOf(value)),
    toBytes: () => Buffer.concat([ordinals.toBytes(), Buffer.from(JSON.stringify(dictionary()))]),
  };
}

function readDictionary<Stored>(bytes: Uint8Array<ArrayBuffer> | undefined, count: number, empty: Stored) {
  if (!bytes) return { ordinals: new Int32Array(count), stored: empty };
  const jsonStart = count * Int32Array.BYTES_PER_ELEMENT;
  const stored: Stored = JSON.parse(Buffer.from(bytes.buffer, jsonStart).toString());
  return { ordinals: new Int32Array(bytes.buffer.slice(0, jsonStart)), stored };
}

const KEYWORDS: Codec<string, DictionaryColumn<string>> = {
  newWriter() {
    const keywords = new Ordinals<string>();
    return dictionaryWriter(
      (keyword: string) => keywords.of(keyword, keyword),
      () => keywords.items,
    );
  },
  read(bytes, documentCount) {
    const { ordinals, stored } = readDictionary(bytes, documentCount, ['']);
    return { ordinals, values: stored };
  },
  valueAt: ({ ordinals, values }, document) => values[ordinals[document]],
};

/** Numbered sets of labels. They lie in one array, which takes far fewer trips to memory than an array for each. */
export class LabelSets {
  readonly count: number;
  /** The sets one after another, as indexes into `labels`. */
  readonly members: Int32Array;
  /** Where each set starts among `members`, and where the last ends. */
  readonly starts: Int32Array;

  constructor(
    readonly labels: readonly Label[],
    sets: readonly (readonly number[])[],
  ) {
    this.count = sets.length;
    this.starts = new Int32Array(sets.length + 1);
    for (const [set, { length }] of sets.entries()) this.starts[set + 1] = this.starts[set] + length;
    this.members = new Int32Array(this.starts[sets.length]);
    for (const [set, members] of sets.entries()) this.members.set(members, this.starts[set]);
  }

  at(set: number): Label[] {
    const labels: Label[] = [];
    for (let index = this.starts[set]; index < this.starts[set + 1]; index++)
      labels.push(this.labels[this.members[index]]);
    return labels;
  }
}

/** Gives each document a set of labels. Facets and groups are counted over these. */
export interface Dimension {
  /** For each document, the number of its set. */
  readonly ordinals: Int32Array;
  readonly sets: LabelSets;
}

/** The dictionary is the distinct labels, and the distinct sets as indexes into those. */
const LABEL_SETS: Codec<readonly Label[], Dimension> = {
  newWriter() {
    const labels = new Ordinals<Label>();
    const sets = new Ordinals<number[]>();
    const ordinalOf = (set: readonly Label[]) => {
      const members = set.map((label) => labels.of(label, label.join('\u0000')));
      return sets.of(members, members.join());
    };
    return dictionaryWriter(ordinalOf, () => [labels.items, sets.items]);
  },
  read(bytes, documentCount) {
    const { ordinals, stored } = readDictionary<[Label[], number[][]]>(bytes, documentCount, [[], [[]]]);
    return { ordinals, sets: new LabelSets(...stored) };
  },
  valueAt: ({ ordinals, sets }, document) => sets.at(ordinals[document]),
};

/** `zoneLengths` has the number of words in each zone. */
type Extractor<Value> = (document: IndexDocument, zoneLengths: readonly number[]) => Value;

function column<Value, Column>(codec: Codec<Value, Column>, of?: Extractor<Value>) {
  return { codec, of };
}

/** As many bytes of a hash as a double holds exactly. */
const COPY_HASH_BYTES = 6;

function copyHashOf(document: IndexDocument): number {
  const key = copyKeyOf(document);
  return key === '' ? 0 : Buffer.from(key, 'base64url').readUIntLE(0, COPY_HASH_BYTES) + 1;
}

export function urlHashOf(url: string): number {
  return crc32(url) | 0;
}

const COLUMNS = {
  ids: column(DOUBLES, ({ id }) => id),
  modified: column(DOUBLES, ({ modified }) => modified ?? Number.NaN),
  acls: column(KEYWORDS, ({ acl }) => acl),
  labels: column(LABEL_SETS, labelsOf),
  urlHashes: column(INTEGERS, ({ url }) => urlHashOf(url)),
  /** Equal for copies of one text, and 0 for a document that is never folded. */
  copyHashes: column(DOUBLES, copyHashOf),
  depths: column(INTEGERS, ({ path }) => depthOf(path)),
  textLengths: column(INTEGERS, (_, zoneLengths) => zoneLengths[TEXT_ZONE]),
  headingLengths: column(INTEGERS, (_, zoneLengths) => zoneLengths[HEADING_ZONE]),
  titleLengths: column(INTEGERS, (_, zoneLengths) => zoneLengths[TITLE_ZONE]),
  descriptionLengths: column(INTEGERS, (_, zoneLengths) => zoneLengths[DESCRIPTION_ZONE]),
  pathLengths: column(INTEGERS, (_, zoneLengths) => zoneLengths[PATH_ZONE]),
  /** In a segment of link text, the number of pages that link to the document. */
  linkCounts: column(INTEGERS),
  // The segment's writer fills the rest: where a document lies in the store, and its entries in two tables.
  storedOffsets: column(INTEGERS),
  storedLengths: column(INTEGERS),
  summaryOffsets: column(INTEGERS),
  summaryLengths: column(INTEGERS),
  urlRanks: column(INTEGERS),
  addressRanks: column(INTEGERS),
};

export type ColumnName = keyof typeof COLUMNS;
export type Column<Name extends ColumnName> = ReturnType<(typeof COLUMNS)[Name]['codec']['read']>;

export type NumberColumnName = {
  [Name in ColumnName]: Column<Name> extends Int32Array | Float64Array ? Name : never;
}[ColumnName];

/** One document's values in some of the columns. */
export type Row = { [Name in ColumnName]?: ReturnType<(typeof COLUMNS)[Name]['codec']['valueAt']> };

const DOCUMENT_COLUMNS = (Object.keys(COLUMNS) as ColumnName[]).filter((name) => COLUMNS[name].of);

export function codecOf(name: ColumnName): Codec<unknown, unknown> {
  return COLUMNS[name].codec;
}

export function rowOf(document: IndexDocument, zoneLengths: readonly number[]): Row {
  return rowWith((name) => COLUMNS[name].of?.(document, zoneLengths));
}

/** The same row, read back from the columns that `columnOf` gives. */
export function rowAt(document: number, columnOf: (name: ColumnName) => unknown): Row {
  return rowWith((name) => codecOf(name).valueAt(columnOf(name), document));
}

function rowWith(valueIn: (name: ColumnName) => unknown): Row {
  const row: Partial<Record<ColumnName, unknown>> = {};
  for (const name of DOCUMENT_COLUMNS) row[name] = valueIn(name);
  return row as Row;
}
