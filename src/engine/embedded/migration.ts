/**
 * Brings the segments of an earlier format or text analysis up to date, by indexing their stored text
 * again. No source is read. Each old segment is replaced in a commit of its own, so a kill or a full disk
 * loses only the work on one, and the spare room for one is all that is needed.
 */
import { Pacer } from '../../core/pacer.js';
import { SegmentBuilder } from './build/segment-builder.js';
import type { LiveSegment } from './segment/live-segment.js';

const REPORT_MILLISECONDS = 2000;

/** It can take minutes and starts by itself, so it is reported even to a program that only searches. */
export function reportMigration(indexDir: string, state: string): void {
  process.stderr.write(`Upgrading the index in ${indexDir}: ${state}\n`);
}

/** `replace` must commit the named new segments in place of the old one. */
export async function migrateSegments(
  indexDir: string,
  outdated: readonly LiveSegment[],
  replace: (old: LiveSegment, names: readonly string[]) => void,
): Promise<void> {
  const builder = new SegmentBuilder(indexDir);
  const pacer = new Pacer();
  const total = outdated.reduce((sum, live) => sum + live.liveCount, 0);
  let done = 0;
  let reportedAt = Number.NEGATIVE_INFINITY;
  for (const old of outdated) {
    const names = await builder.writeAll(old.liveDocuments(), async (document) => {
      if (performance.now() - reportedAt > REPORT_MILLISECONDS) {
        reportMigration(indexDir, `${Math.floor((100 * done) / total)}%`);
        reportedAt = performance.now();
      }
      if (old.holdsLinkText) builder.addLinks(old.incomingLinks(document));
      else await builder.add(old.wholeDocument(document));
      done++;
      if (pacer.isDue()) await pacer.pause();
    });
    replace(old, names);
  }
  reportMigration(indexDir, 'done');
}
