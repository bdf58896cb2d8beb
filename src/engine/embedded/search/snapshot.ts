import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../../../core/limits.js';
import type { EngineStatus } from '../../engine.js';
import { attributeNameOf } from '../../fields.js';
import type { Principal } from '../../principal.js';
import type { LiveSegment } from '../live-segment.js';
import { Corpus } from './corpus.js';
import { Dictionary } from './dictionary.js';
import { type Commit, View } from './view.js';
import { WordCache } from './word-cache.js';

/** A view takes about this much for each document, and the views of a commit may take this much together. */
const VIEW_BYTES_PER_DOCUMENT = 56;
const VIEW_BYTES = 256 * MEGABYTE;
const MAX_VIEWS = 64;

/** One commit, which never changes. */
export class Snapshot implements Commit {
  readonly documents: Corpus;
  readonly links: Corpus;
  readonly documentDictionary: Dictionary;
  readonly linkDictionary: Dictionary;
  readonly wordCache: WordCache;
  readonly status: EngineStatus;
  /** The calls that are reading it. Its files stay open until there are none. */
  users = 0;
  private readonly views: LRUCache<Principal, View>;

  constructor(
    readonly revision: string,
    readonly segments: readonly LiveSegment[],
    cacheShare: number,
  ) {
    this.wordCache = new WordCache(cacheShare);
    const withDocuments = segments.filter((live) => !live.holdsLinkText);
    this.documents = new Corpus(withDocuments);
    this.links = new Corpus(segments.filter((live) => live.holdsLinkText));
    this.documentDictionary = new Dictionary(this.documents);
    this.linkDictionary = new Dictionary(this.links);

    const fields = new Set(
      withDocuments.flatMap(({ segment }) => segment.labels.all.map(([field]) => field)),
    );
    this.status = {
      revision,
      documents: withDocuments.reduce((sum, live) => sum + live.liveCount, 0),
      attributeNames: [...fields].flatMap((field) => attributeNameOf(field) ?? []).sort(),
    };
    const affordable = Math.ceil((VIEW_BYTES * cacheShare) / (VIEW_BYTES_PER_DOCUMENT * this.documents.size));
    this.views = new LRUCache({ max: Math.min(MAX_VIEWS, affordable) });
  }

  viewOf(principal: Principal): View {
    let view = this.views.get(principal);
    if (!view) {
      view = new View(this, principal);
      this.views.set(principal, view);
    }
    return view;
  }
}
