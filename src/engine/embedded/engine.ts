import type { IndexDocument } from '../../core/document.js';
import { Pacer } from '../../core/pacer.js';
import type { Word } from '../../query/tree.js';
import type {
  Engine,
  EngineRequest,
  EngineResult,
  EngineStatus,
  Scope,
  TitleEntry,
  WordCount,
} from '../engine.js';
import { withoutZone } from '../matching/words.js';
import { listTitles, listWords } from './search/listings.js';
import { usingMatches } from './search/matches.js';
import { runSearch } from './search/run-search.js';
import { WordMatcher } from './search/word-matcher.js';
import { SnapshotSource } from './snapshot-source.js';

/** Searches the segment files in an index folder. The index need not exist until the first call. */
export class EmbeddedEngine implements Engine {
  private readonly snapshots: SnapshotSource;

  constructor(indexDir: string, cacheShare = 1) {
    this.snapshots = new SnapshotSource(indexDir, cacheShare);
  }

  status(): Promise<EngineStatus> {
    return this.snapshots.use((snapshot) => snapshot.status);
  }

  search(request: EngineRequest): Promise<EngineResult> {
    return this.snapshots.use((snapshot) =>
      usingMatches(() => runSearch(request, snapshot.viewOf(request.scope))),
    );
  }

  countDocuments(words: readonly Word[], scope: Scope): Promise<number[]> {
    return this.snapshots.use((snapshot) =>
      usingMatches(async () => {
        const view = snapshot.viewOf(scope);
        const matcher = new WordMatcher(view, view.documents, new Pacer());
        const counts: number[] = [];
        for (const word of words) counts.push(await matcher.frequencyOf(withoutZone(word)));
        return counts;
      }),
    );
  }

  fetchDocument(url: string): Promise<IndexDocument | undefined> {
    return this.snapshots.use((snapshot) => {
      for (const live of snapshot.segments) {
        const document = live.holdsLinkText ? undefined : live.documentAt(url);
        if (document !== undefined) return live.wholeDocument(document);
      }
      return undefined;
    });
  }

  listWords(limit: number): Promise<WordCount[]> {
    return this.snapshots.use((snapshot) => listWords(snapshot.documents, limit));
  }

  async *listTitles(limit: number): AsyncIterable<readonly TitleEntry[]> {
    const snapshot = this.snapshots.acquire();
    try {
      yield* listTitles(snapshot.documents, limit);
    } finally {
      this.snapshots.release(snapshot);
    }
  }

  async close(): Promise<void> {
    this.snapshots.close();
  }
}
