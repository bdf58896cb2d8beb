/**
 * One commit, which never changes, and what all its searchers share: the numbering of its documents, their
 * link text and static boosts, and which of them are copies. Nothing here depends on who is asking.
 */
import type { EngineStatus } from '../../engine.js';
import { attributeNameOf } from '../../fields.js';
import type { LiveSegment } from '../segment/live-segment.js';
import { CopySets } from './copy-sets.js';
import { Corpus } from './corpus.js';
import { FacetOrdinals } from './facet-ordinals.js';
import { IdTable } from './id-table.js';
import { LinkJoin } from './link-join.js';

/** A table of all documents. It is made on first use, from that of the latest earlier commit that has one. */
class Inherited<Table> {
  private isOwn = false;
  private latest: Table | undefined;

  constructor(
    previous: Inherited<Table> | undefined,
    private readonly make: (latest?: Table) => Table,
  ) {
    this.latest = previous?.latest;
  }

  get(): Table {
    if (!this.isOwn || !this.latest) this.latest = this.make(this.latest);
    this.isOwn = true;
    return this.latest;
  }
}

export class Snapshot {
  readonly documents: Corpus;
  /** Its "documents" are rows of link text. */
  readonly links: Corpus;
  readonly status: EngineStatus;
  readonly facetOrdinals = new FacetOrdinals();
  /** If so, it has to be migrated before it is searched. */
  readonly isOutdated: boolean;
  /** The searchers that are reading it. Its files stay open until there are none. */
  users = 0;
  private readonly byId: Inherited<IdTable>;
  private readonly linkJoin: Inherited<LinkJoin>;
  private readonly copies: Inherited<CopySets>;

  /** With the commit before it, its tables cost only what has changed since. */
  constructor(
    readonly revision: string,
    readonly segments: readonly LiveSegment[],
    previous?: Snapshot,
  ) {
    const withDocuments = segments.filter((live) => !live.holdsLinkText);
    const withLinkText = segments.filter((live) => live.holdsLinkText);
    this.documents = new Corpus(withDocuments, previous?.documents);
    this.links = new Corpus(withLinkText, previous?.links);
    this.byId = new Inherited(previous?.byId, (latest) => new IdTable(this.documents, latest));
    this.linkJoin = new Inherited(previous?.linkJoin, (latest) => new LinkJoin(this, latest));
    this.copies = new Inherited(previous?.copies, (latest) => new CopySets(this.documents, latest));
    this.isOutdated = segments.some((live) => live.segment.isOutdated);
    const labels = withDocuments.flatMap(({ segment }) => segment.column('labels').sets.labels);
    const fields = new Set(labels.map(([field]) => field));
    this.status = {
      revision,
      documents: withDocuments.reduce((sum, live) => sum + live.liveCount, 0),
      attributeNames: [...fields].flatMap((field) => attributeNameOf(field) ?? []).sort(),
    };
  }

  /** The live document with this `IndexDocument.id`, or `NOWHERE`. */
  documentWithId(id: number): number {
    return this.byId.get().find(id);
  }

  get linked(): LinkJoin {
    return this.linkJoin.get();
  }

  get copySets(): CopySets {
    return this.copies.get();
  }
}
