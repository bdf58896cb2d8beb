/**
 * A segment as one commit has it: the file, and an overlay of what has changed since it was written.
 * The catalog keeps the overlay, so a deletion or a change of rights touches no file:
 *
 *     a bit for each deleted document | if any ACL has changed, JSON: [[acl, [document, ...]], ...]
 *
 * An object never changes. `without` and `withAcls` give a new one.
 */
import type { SegmentEntry } from '../../../catalog/segment-list.js';
import type { IndexDocument } from '../../../core/document.js';
import type { IncomingLinks } from '../../writing.js';
import { BYTE_BITS, bitAt, setBit } from '../storage/bytes.js';
import type { DictionaryColumn } from './columns.js';
import type { Segment } from './segment.js';

type AclUpdates = ReadonlyMap<number, string>;

export class LiveSegment implements SegmentEntry {
  readonly liveCount: number;

  private constructor(
    readonly name: string,
    readonly segment: Segment,
    private readonly deletedBits: Uint8Array,
    /** By document. */
    readonly aclUpdates: AclUpdates,
    readonly linkArea?: string,
  ) {
    this.liveCount = segment.documentCount;
    for (let byte of deletedBits) {
      for (; byte !== 0; byte &= byte - 1) this.liveCount--;
    }
  }

  /** Without an overlay, nothing has changed. */
  static of(segment: Segment, { name, overlay, linkArea }: Partial<SegmentEntry> & { name: string }) {
    const bitsLength = Math.ceil(segment.documentCount / BYTE_BITS);
    const deletedBits = overlay?.subarray(0, bitsLength) ?? new Uint8Array(bitsLength);
    const json = Buffer.from(overlay?.subarray(bitsLength) ?? []).toString();
    const aclUpdates = new Map<number, string>();
    for (const [acl, documents] of JSON.parse(json || '[]')) {
      for (const document of documents) aclUpdates.set(document, acl);
    }
    return new LiveSegment(name, segment, deletedBits, aclUpdates, linkArea);
  }

  get overlay(): Uint8Array {
    if (this.aclUpdates.size === 0) return this.deletedBits;
    const documentsByAcl = new Map<string, number[]>();
    for (const [document, acl] of this.aclUpdates) {
      if (!documentsByAcl.get(acl)?.push(document)) documentsByAcl.set(acl, [document]);
    }
    return Buffer.concat([this.deletedBits, Buffer.from(JSON.stringify([...documentsByAcl]))]);
  }

  get bytes(): number {
    return this.segment.file.dataLength;
  }

  get deletedShare(): number {
    return 1 - this.liveCount / this.segment.documentCount;
  }

  get updatedShare(): number {
    return this.aclUpdates.size / this.segment.documentCount;
  }

  get holdsLinkText(): boolean {
    return this.linkArea !== undefined;
  }

  isDeleted(document: number): boolean {
    return bitAt(this.deletedBits, document) === 1;
  }

  *liveDocuments(): Generator<number> {
    for (let document = 0; document < this.segment.documentCount; document++) {
      if (!this.isDeleted(document)) yield document;
    }
  }

  /** The documents whose deletion or ACL is not as in another commit of the same segment. Some may repeat. */
  differencesFrom(other: LiveSegment): number[] {
    const documents: number[] = [];
    const [own, others] = [this.deletedBits, other.deletedBits];
    const hasOtherDeletions = Buffer.compare(own, others) !== 0;
    for (let byte = 0; hasOtherDeletions && byte < own.length; byte++) {
      if (own[byte] === others[byte]) continue;
      for (let document = byte * BYTE_BITS; document < (byte + 1) * BYTE_BITS; document++) {
        if (this.isDeleted(document) !== other.isDeleted(document)) documents.push(document);
      }
    }
    for (const document of [...this.aclUpdates.keys(), ...other.aclUpdates.keys()]) {
      if (this.aclUpdates.get(document) !== other.aclUpdates.get(document)) documents.push(document);
    }
    return documents;
  }

  /** The live document at this URL. */
  documentAt(url: string): number | undefined {
    const { urls } = this.segment;
    const { start, end } = urls.equalTo(url);
    for (let entry = start; entry < end; entry++) {
      if (!this.isDeleted(urls.valueAt(entry))) return urls.valueAt(entry);
    }
    return undefined;
  }

  aclOf(document: number): string {
    const { ordinals, values } = this.segment.column('acls');
    return this.aclUpdates.get(document) ?? values[ordinals[document]];
  }

  /** The column of ACLs with the updates applied. A value may repeat. */
  acls(): DictionaryColumn<string> {
    const stored = this.segment.column('acls');
    if (this.aclUpdates.size === 0) return stored;
    const ordinals = stored.ordinals.slice();
    const added = new Map<string, number>();
    for (const [document, acl] of this.aclUpdates) {
      ordinals[document] = added.get(acl) ?? stored.values.length + added.size;
      added.set(acl, ordinals[document]);
    }
    return { ordinals, values: [...stored.values, ...added.keys()] };
  }

  wholeDocument(document: number): IndexDocument {
    const { segment } = this;
    const stored = segment.storedText(document);
    const [id, acl] = [segment.numberAt('ids', document), this.aclOf(document)];
    return { ...segment.summaryOf(document), id, acl, text: stored.text(), headings: stored.headings() };
  }

  /** A row of a segment of link text. */
  incomingLinks(row: number): Omit<IncomingLinks, 'url'> {
    const { segment } = this;
    const text = segment.storedText(row).text();
    const texts = text === '' ? [] : text.split('\n');
    return { id: segment.column('ids')[row], count: segment.column('linkCounts')[row], texts };
  }

  without(documents: readonly number[]): LiveSegment {
    if (documents.length === 0) return this;
    const deletedBits = Uint8Array.from(this.deletedBits);
    for (const document of documents) setBit(deletedBits, document);
    return new LiveSegment(this.name, this.segment, deletedBits, this.aclUpdates, this.linkArea);
  }

  withAcls(updates: AclUpdates): LiveSegment {
    const changed = [...updates].filter(([document, acl]) => acl !== this.aclOf(document));
    if (changed.length === 0) return this;
    const aclUpdates = new Map([...this.aclUpdates, ...changed]);
    return new LiveSegment(this.name, this.segment, this.deletedBits, aclUpdates, this.linkArea);
  }
}
