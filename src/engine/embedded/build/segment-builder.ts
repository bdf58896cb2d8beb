import type { IndexDocument } from '../../../core/document.js';
import { MEGABYTE } from '../../../core/limits.js';
import { labelsOf } from '../../fields.js';
import { depthOf } from '../../ranking.js';
import type { IncomingLinks } from '../../writing.js';
import { writeCard } from '../segment/card.js';
import { SegmentWriter } from '../segment/segment-writer.js';
import { writeStoredDocument } from '../segment/stored-document.js';
import { Inverter } from './inverter.js';
import { Lexicon } from './lexicon.js';

// Together these keep a builder near 200 MB at its peak, when it sorts.
const MAX_TOKENS = 9_000_000;
const MAX_DOCUMENTS = 100_000;
const MAX_POSITIONS = 50_000_000;
const MAX_STORED_BYTES = 256 * MEGABYTE;

const BLANK_DOCUMENT = {
  acl: '',
  title: '',
  description: '',
  path: '',
  mime: '',
  language: '',
  size: 0,
  headings: [],
  parts: [],
  attributes: {},
};

/** Turns documents into one new segment. Their text goes to the file at once; their words wait in memory. */
export class SegmentBuilder {
  private readonly inverter: Inverter;
  private readonly writer: SegmentWriter;

  constructor(
    path: string,
    private readonly lexicon = new Lexicon(),
  ) {
    this.inverter = new Inverter(lexicon);
    this.writer = new SegmentWriter(path);
  }

  get isFull(): boolean {
    return (
      this.inverter.tokenCount >= MAX_TOKENS ||
      this.inverter.positionCount >= MAX_POSITIONS ||
      this.lexicon.isFull ||
      this.writer.documentCount >= MAX_DOCUMENTS ||
      this.writer.size >= MAX_STORED_BYTES
    );
  }

  add(document: IndexDocument, linkCount = 0): void {
    const { id, url, acl, path, language, modified = Number.NaN } = document;
    const { tokenizer } = this.lexicon;
    tokenizer.scanDocument(document);
    const zoneLengths = this.inverter.add(language);
    const row = {
      id,
      url,
      acl,
      modified,
      depth: depthOf(path),
      linkCount,
      zoneLengths,
      labels: labelsOf(document),
    };
    this.writer.addDocument(row, {
      card: (output) => writeCard(output, document),
      stored: (output) => writeStoredDocument(output, document, tokenizer.sentences),
    });
  }

  /** Link text is kept as a document of its own, with the id and URL of the one that the links lead to. */
  addLinkText({ id, url, count, texts }: IncomingLinks): void {
    const text = texts.join('\n');
    this.add({ id, url, text, ...BLANK_DOCUMENT }, count);
  }

  finish(): void {
    this.inverter.writeTo(this.writer);
    this.writer.finish();
  }

  discard(): void {
    this.writer.discard();
  }
}
