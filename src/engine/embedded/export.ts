import type { IndexDocument } from '../../core/document.js';
import type { IncomingLinks } from '../writing.js';
import { SnapshotSource } from './snapshot-source.js';

/** All that one commit of an embedded index holds, which is enough to build another with no crawl. */
export interface IndexExport {
  readonly documentCount: number;
  documents(): Iterable<IndexDocument>;
  incomingLinks(): Iterable<IncomingLinks & { readonly areaPrefix: string }>;
  close(): void;
}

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
        for (const document of live.liveDocuments()) {
          const { id, url, text } = live.wholeDocument(document);
          const count = live.segment.columns.linkCounts[document];
          yield { areaPrefix: live.linkArea, id, url, count, texts: text === '' ? [] : text.split('\n') };
        }
      }
    },
    close() {
      source.release(snapshot);
      source.close();
    },
  };
}
