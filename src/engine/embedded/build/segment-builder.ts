/** Turns documents, or link text, into new segments. Text goes to the file at once; words wait in memory. */
import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { IndexDocument } from '../../../core/document.js';
import { MEGABYTE } from '../../../core/limits.js';
import type { Batch, BatchWriter, IncomingLinks } from '../../writing.js';
import { rowOf } from '../segment/columns.js';
import { SegmentWriter } from '../segment/segment-writer.js';
import { writeStoredText, writeSummary } from '../segment/store.js';
import { newSegmentName, segmentPath } from '../segment-files.js';
import { Inverter, TermTable } from './inverter.js';

// Together these keep a builder near 200 MB at its peak, when it sorts.
const MAX_TOKENS = 9_000_000;
const MAX_DOCUMENTS = 100_000;
const MAX_POSITIONS = 50_000_000;
const MAX_STORED_BYTES = 256 * MEGABYTE;

export interface KnownTerms {
  table?: TermTable;
}

interface OpenSegment {
  readonly name: string;
  readonly writer: SegmentWriter;
  readonly inverter: Inverter;
}

/** Each batch is one segment. It holds documents or link text, never both. */
export class SegmentBuilder implements BatchWriter {
  private open: OpenSegment | undefined;

  /** Builders that take turns on one thread may share `known`, so that each word is analysed once. */
  constructor(
    private readonly indexDir: string,
    private readonly known: KnownTerms = {},
  ) {}

  get isFull(): boolean {
    if (!this.open) return false;
    const { inverter, writer } = this.open;
    return (
      inverter.tokenCount >= MAX_TOKENS ||
      inverter.positionCount >= MAX_POSITIONS ||
      inverter.table.isFull ||
      writer.documentCount >= MAX_DOCUMENTS ||
      writer.size >= MAX_STORED_BYTES
    );
  }

  async add(document: IndexDocument): Promise<void> {
    const { writer, inverter } = this.openSegment();
    const { tokenizer } = inverter.table;
    tokenizer.scanDocument(document);
    const zoneLengths = inverter.add(document.language);
    writeStoredText(writer.output, document, tokenizer.sentences);
    writeSummary(writer.run, document);
    writer.endDocument(rowOf(document, zoneLengths), document.url);
  }

  addLinks({ id, count, texts }: Omit<IncomingLinks, 'url'>): void {
    const { writer, inverter } = this.openSegment();
    const { tokenizer } = inverter.table;
    const text = texts.join('\n');
    tokenizer.scanText(text);
    const zoneLengths = inverter.add('');
    writeStoredText(writer.output, { text, headings: [] }, tokenizer.sentences);
    writer.endDocument({ ids: id, linkCounts: count, textLengths: zoneLengths[TEXT_ZONE] });
  }

  /**
   * Adds the items one by one, in as many segments as memory asks for, and gives their names. It leaves
   * no unfinished file behind.
   */
  async writeAll<Item>(items: Iterable<Item>, add: (item: Item) => void | Promise<void>): Promise<string[]> {
    const batches: Batch[] = [];
    try {
      for (const item of items) {
        await add(item);
        if (this.isFull) batches.push(await this.flush());
      }
      batches.push(await this.flush());
    } finally {
      await this.close();
    }
    return batches.flatMap(({ segment }) => segment ?? []);
  }

  async flush(): Promise<Batch> {
    const { open } = this;
    this.open = undefined;
    try {
      open?.inverter.writeTo(open.writer);
      open?.writer.finish();
    } catch (error) {
      open?.writer.discard();
      throw error;
    }
    return { segment: open?.name, rejected: [] };
  }

  async close(): Promise<void> {
    this.open?.writer.discard();
    this.open = undefined;
  }

  private openSegment(): OpenSegment {
    if (!this.open) {
      const { known } = this;
      if (!known.table || known.table.isFull) known.table = new TermTable();
      const name = newSegmentName();
      const writer = new SegmentWriter(segmentPath(this.indexDir, name));
      this.open = { name, writer, inverter: new Inverter(known.table) };
    }
    return this.open;
  }
}
