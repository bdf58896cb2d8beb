import type { SegmentEntry } from '../../catalog/segment-list.js';
import type { IndexDocument } from '../../core/document.js';
import { Deletions } from './segment/deletions.js';
import type { Segment } from './segment/segment.js';

/** A segment as one commit has it. A later deletion makes a new object. */
export class LiveSegment implements SegmentEntry {
  constructor(
    readonly name: string,
    readonly segment: Segment,
    readonly deletions: Deletions,
    /** The ACLs that documents were given after the file was written. */
    readonly aclUpdates: ReadonlyMap<number, string>,
    readonly linkArea?: string,
  ) {}

  static open(name: string, segment: Segment, overlay?: Uint8Array, linkArea?: string): LiveSegment {
    const none = Deletions.none(segment.documentCount);
    const deletions = overlay ? new Deletions(overlay.subarray(0, none.bits.length)) : none;
    const json = Buffer.from(overlay?.subarray(none.bits.length) ?? []).toString();
    return new LiveSegment(name, segment, deletions, new Map(json ? JSON.parse(json) : []), linkArea);
  }

  /** A bit for each deleted document, then the ACL updates, if there are any, as JSON. */
  get overlay(): Uint8Array {
    const json = this.aclUpdates.size > 0 ? JSON.stringify([...this.aclUpdates]) : '';
    return Buffer.concat([this.deletions.bits, Buffer.from(json)]);
  }

  aclOf(document: number): string {
    const { file, columns } = this.segment;
    return this.aclUpdates.get(document) ?? file.description.acls?.[columns.aclIds[document]] ?? '';
  }

  /** The live document at this URL. */
  documentAt(url: string): number | undefined {
    return this.segment.documentsAt(url).find((document) => !this.deletions.has(document));
  }

  wholeDocument(document: number): IndexDocument {
    return this.segment.wholeDocument(document, this.aclOf(document));
  }

  withAcls(updates: readonly (readonly [document: number, acl: string])[]): LiveSegment {
    const changed = updates.filter(([document, acl]) => acl !== this.aclOf(document));
    if (changed.length === 0) return this;
    const aclUpdates = new Map([...this.aclUpdates, ...changed]);
    return new LiveSegment(this.name, this.segment, this.deletions, aclUpdates, this.linkArea);
  }

  get liveCount(): number {
    return this.segment.documentCount - this.deletions.count;
  }

  get bytes(): number {
    return this.segment.file.dataLength;
  }

  get deletedShare(): number {
    return this.deletions.count / this.segment.documentCount;
  }

  get holdsLinkText(): boolean {
    return this.linkArea !== undefined;
  }

  *liveDocuments(): Generator<number> {
    for (let document = 0; document < this.segment.documentCount; document++) {
      if (!this.deletions.has(document)) yield document;
    }
  }

  without(documents: readonly number[]): LiveSegment {
    if (documents.length === 0) return this;
    const deletions = this.deletions.copy();
    for (const document of documents) deletions.add(document);
    return new LiveSegment(this.name, this.segment, deletions, this.aclUpdates, this.linkArea);
  }
}
