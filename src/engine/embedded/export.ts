import type { IndexDocument } from '../../core/document.js';
import type { IncomingLinks } from '../writing.js';
import { NOWHERE } from './search/corpus.js';
import { SnapshotSource } from './snapshot-source.js';

/** All that one commit of an embedded index holds, which is enough to build another with no crawl. */
export interface IndexExport {
  readonly documentCount: number;
  documents(): Iterable<IndexDocument>;
  incomingLinks(): Iterable<IncomingLinks & { readonly areaPrefix: string }>;
  close(): void;
}

/** It reads an index of an earlier release as it is. */
export function readEmbeddedIndex(indexDir: string): IndexExport {
  const source = new SnapshotSource(indexDir);
  const snapshot = source.acquire();
  return {
    documentCount: snapshot.status.documents,
    *documents() {
      for (const live of snapshot.segments) {
        if (live.holdsLinkText) continue;
        for (const document of live.liveDocuments()) yield live.wholeDocument(document);
      }
    },
    *incomingLinks() {
      for (const live of snapshot.segments) {
        if (live.linkArea === undefined) continue;
        for (const row of live.liveDocuments()) {
          const links = live.incomingLinks(row);
          const target = snapshot.documentWithId(links.id);
          if (target === NOWHERE) continue;
          const { segment, base } = snapshot.documents.leafOf(target);
          yield { ...links, areaPrefix: live.linkArea, url: segment.urlOf(target - base) };
        }
      }
    },
    close() {
      source.release(snapshot);
      source.close();
    },
  };
}
