import { ANALYSIS_VERSION } from '../../analysis/tokenizer.js';
import type { Catalog } from '../../catalog/catalog.js';
import { isSqliteError } from '../../catalog/database.js';
import { readRevision, readSegmentList, writeSegmentList } from '../../catalog/segment-list.js';
import { YserverError } from '../../core/errors.js';
import type { Changes, EngineWriter, ExpectedDocuments, IncomingLinks } from '../writing.js';
import { DROPPED, renumberDocuments } from './build/merge.js';
import { chooseMerge } from './build/merge-policy.js';
import { mergeInThread } from './build/merge-thread.js';
import { LiveSegment } from './live-segment.js';
import { dropDamagedSegments, refuseNewerSegments } from './maintenance.js';
import { applyChanges, withAcls } from './replacements.js';
import { Segment } from './segment/segment.js';
import {
  makeSegmentFolder,
  newSegmentName,
  removeSegmentFile,
  removeUnlistedSegments,
  segmentPath,
} from './segment-files.js';
import { PageCache } from './storage/page-cache.js';

/** The writer reads only columns and URLs. */
const CACHE_MEGABYTES = 8;

export class EmbeddedEngineWriter implements EngineWriter {
  private readonly indexDir: string;
  private readonly cache = new PageCache(CACHE_MEGABYTES);
  private readonly closing = new AbortController();
  private readonly openFiles = new Set<Segment>();
  /** Opened on first use, so that `findMissing` can repair first. */
  private opened: readonly LiveSegment[] | undefined;
  /**
   * Segments of commits that met an I/O error. If only the sync failed, the whole commit is in SQLite's log
   * and comes back with a restart. The next run's first write settles that.
   */
  private readonly inDoubt: string[] = [];
  private merging: Promise<void> | undefined;
  private mergeFailure: unknown;

  constructor(private readonly catalog: Catalog) {
    this.indexDir = catalog.indexDir;
    refuseNewerSegments(catalog);
    makeSegmentFolder(this.indexDir);
  }

  async commit({ batches, removedUrls, aclUpdates = [] }: Changes, updateCatalog: () => void): Promise<void> {
    if (this.mergeFailure) throw this.mergeFailure;
    const added = batches.flatMap(({ segment }) => (segment ? this.openNew(segment) : []));
    const next = applyChanges(this.segments, added, removedUrls).map((live) => withAcls(live, aclUpdates));
    this.publish(next, added, updateCatalog);
    this.mergeInBackground();
  }

  async replaceIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void> {
    const { writeLinkSegments } = await import('./build/link-segments.js');
    const names = writeLinkSegments(this.indexDir, links);
    const added = names.map((name) => this.openNew(name, areaPrefix));
    this.publish([...this.segments.filter((live) => live.linkArea !== areaPrefix), ...added], added);
  }

  async findMissing(expected: ExpectedDocuments, { repair }: { repair: boolean }): Promise<string[]> {
    if (repair) {
      dropDamagedSegments(this.catalog);
      this.opened = undefined;
    }
    this.removeStrayFiles();
    const current = this.segments.filter(holdsCurrentDocuments);
    if (current.reduce((sum, live) => sum + live.liveCount, 0) === expected.count) return [];

    const missing = new Set(expected.indexedUrls());
    const unexpected: string[] = [];
    for (const live of current) {
      for (const document of live.liveDocuments()) {
        const url = live.segment.urlOf(document);
        if (!missing.delete(url)) unexpected.push(url);
      }
    }
    // Left from before the catalog was last used with another engine.
    this.publish(applyChanges(this.segments, [], unexpected), []);
    return [...missing];
  }

  async finish(): Promise<void> {
    this.mergeInBackground();
    await this.merging;
    if (this.mergeFailure) throw this.mergeFailure;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.merging;
    for (const segment of this.openFiles) segment.close();
    try {
      this.removeStrayFiles();
    } catch {
      // The run has its own error to report, and the next one starts by doing this.
    }
  }

  private get segments(): readonly LiveSegment[] {
    this.opened ??= readSegmentList(this.catalog).entries.map(({ name, overlay, linkArea }) => {
      return LiveSegment.open(name, this.openFile(name), overlay, linkArea);
    });
    return this.opened;
  }

  private openFile(name: string): Segment {
    const segment = new Segment(segmentPath(this.indexDir, name), this.cache);
    this.openFiles.add(segment);
    return segment;
  }

  private openNew(name: string, linkArea?: string): LiveSegment {
    return LiveSegment.open(name, this.openFile(name), undefined, linkArea);
  }

  /** Makes `next` the list of segments. Files go only after the commit that drops them is durable. */
  private publish(
    next: readonly LiveSegment[],
    added: readonly LiveSegment[],
    updateCatalog?: () => void,
  ): void {
    const previous = this.segments;
    const isUnchanged = next.length === previous.length && next.every((live) => previous.includes(live));
    try {
      this.catalog.transaction(() => {
        if (!isUnchanged || !readRevision(this.catalog)) writeSegmentList(this.catalog, next, previous);
        updateCatalog?.();
      });
    } catch (error) {
      if (isSqliteError(error, 'ioError')) this.inDoubt.push(...added.map(({ name }) => name));
      throw error;
    }
    this.opened = next;
    for (const { name, segment } of [...previous, ...added]) {
      if (next.some((live) => live.name === name)) continue;
      segment.close();
      this.openFiles.delete(segment);
      removeSegmentFile(this.indexDir, name);
    }
  }

  private removeStrayFiles(): void {
    const listed = readSegmentList(this.catalog).entries.map(({ name }) => name);
    removeUnlistedSegments(this.indexDir, new Set([...listed, ...this.inDoubt]));
  }

  private mergeInBackground(): void {
    this.merging ??= this.mergeWhileNeeded()
      .catch((error: unknown) => {
        this.mergeFailure = error;
      })
      .finally(() => {
        this.merging = undefined;
      });
  }

  private async mergeWhileNeeded(): Promise<void> {
    while (!this.closing.signal.aborted && !this.mergeFailure) {
      const mergeable = this.segments.filter(holdsCurrentDocuments);
      const sources = chooseMerge(mergeable);
      if (sources.length === 0) return;
      await this.merge(sources);
    }
  }

  private async merge(sources: readonly LiveSegment[]): Promise<void> {
    const name = newSegmentName();
    const order = {
      sources: sources.map(({ segment, overlay }) => ({ path: segment.file.path, overlay })),
      target: segmentPath(this.indexDir, name),
    };
    const latest = (source: LiveSegment) => this.segments.find((live) => live.name === source.name);
    try {
      await mergeInThread(order, this.closing.signal);
    } catch (error) {
      removeSegmentFile(this.indexDir, name);
      // A commit may have emptied a source and removed its file before the thread opened it.
      if (error instanceof YserverError && !sources.every(latest)) return;
      throw error;
    }

    const deletedMeanwhile = renumberDocuments(sources).flatMap((newNumbers, index) => {
      const deletions = latest(sources[index])?.deletions;
      return [
        ...newNumbers.filter((number, document) => number !== DROPPED && (deletions?.has(document) ?? true)),
      ];
    });
    const updatedMeanwhile = renumberDocuments(sources).flatMap((newNumbers, index) => {
      return [...(latest(sources[index])?.aclUpdates ?? [])]
        .filter(([document]) => newNumbers[document] !== DROPPED)
        .map(([document, acl]) => [newNumbers[document], acl] as const);
    });
    const merged = this.openNew(name).without(deletedMeanwhile).withAcls(updatedMeanwhile);
    const others = this.segments.filter((live) => !sources.some((source) => source.name === live.name));
    this.publish(merged.liveCount > 0 ? [...others, merged] : others, [merged]);
  }
}

/** Documents of an older analysis stay searchable until they are read again, and are never merged. */
function holdsCurrentDocuments({ segment, holdsLinkText }: LiveSegment): boolean {
  return !holdsLinkText && segment.file.description.analysisVersion === ANALYSIS_VERSION;
}
