/**
 * One commit, which never changes, and what all its searchers share: the numbering of its documents, their
 * link text and static boosts, and which of them are copies. Nothing here depends on who is asking.
 */
import type { EngineStatus } from '../../engine.js';
import { attributeNameOf } from '../../fields.js';
import { staticBoost } from '../../ranking.js';
import type { LiveSegment } from '../segment/live-segment.js';
import { type CopySets, findCopySets } from './copy-sets.js';
import { Corpus, IdTable, NOWHERE } from './corpus.js';
import { FacetOrdinals } from './facet-ordinals.js';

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
  private byId: IdTable | undefined;
  private joinedLinks: JoinedLinks | undefined;
  private copies: CopySets | undefined;

  constructor(
    readonly revision: string,
    readonly segments: readonly LiveSegment[],
  ) {
    const withDocuments = segments.filter((live) => !live.holdsLinkText);
    this.documents = new Corpus(withDocuments);
    this.links = new Corpus(segments.filter((live) => live.holdsLinkText));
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
    this.byId ??= new IdTable(this.documents);
    return this.byId.find(id);
  }

  get linked(): JoinedLinks {
    this.joinedLinks ??= this.joinLinks();
    return this.joinedLinks;
  }

  get copySets(): CopySets {
    this.copies ??= findCopySets(this.documents);
    return this.copies;
  }

  private joinLinks(): JoinedLinks {
    const targets = new Int32Array(this.links.size).fill(NOWHERE);
    const lengths = new Int32Array(this.documents.size);
    const counts = new Int32Array(this.documents.size);
    for (const { live, segment, base } of this.links.leaves) {
      const ids = segment.columnOnce('ids');
      const linkCounts = segment.columnOnce('linkCounts');
      const textLengths = segment.column('textLengths');
      for (let row = 0; row < ids.length; row++) {
        const target = live.isDeleted(row) ? NOWHERE : this.documentWithId(ids[row]);
        if (target === NOWHERE) continue;
        targets[base + row] = target;
        lengths[target] = textLengths[row];
        counts[target] = linkCounts[row];
      }
    }
    const boosts = new Float32Array(this.documents.size);
    let greatestBoost = 1;
    for (const { segment, base } of this.documents.leaves) {
      const depths = segment.columnOnce('depths');
      for (let document = 0; document < depths.length; document++) {
        boosts[base + document] = staticBoost(counts[base + document], depths[document]);
        greatestBoost = Math.max(greatestBoost, boosts[base + document]);
      }
    }
    return { targets, lengths, boosts, greatestBoost };
  }
}

interface JoinedLinks {
  /** For each row of link text, the document that the links lead to, or `NOWHERE`. */
  readonly targets: Int32Array;
  /** For each document, the words in its link text, and its `staticBoost`. */
  readonly lengths: Int32Array;
  readonly boosts: Float32Array;
  readonly greatestBoost: number;
}
