/**
 * The embedded engine's writing side. A commit is one catalog transaction that replaces the list of
 * segments. A file is durable before a commit names it, and is removed only after one has dropped it.
 */
import { setTimeout } from 'node:timers/promises';
import type { Catalog } from '../../catalog/catalog.js';
import { explainSqliteError, isSqliteError } from '../../catalog/database.js';
import { readRevision, readSegmentList, writeSegmentList } from '../../catalog/segment-list.js';
import { WritableCatalog } from '../../catalog/writable-catalog.js';
import { codeOf, messageOf, YserverError } from '../../core/errors.js';
import type { Changes, EngineWriter, ExpectedDocuments, IncomingLinks } from '../writing.js';
import { DROPPED, renumberDocuments } from './build/merge.js';
import { chooseMerge } from './build/merge-policy.js';
import { mergeInThread } from './build/merge-thread.js';
import type { KnownTerms, SegmentBuilder } from './build/segment-builder.js';
import { dropDamagedSegments, refuseNewerSegments } from './maintenance.js';
import { applyChanges, withoutIds } from './replacements.js';
import { LiveSegment } from './segment/live-segment.js';
import { Segment } from './segment/segment.js';
import {
  makeSegmentFolder,
  newSegmentName,
  removeSegmentFile,
  removeUnlistedSegments,
  segmentPath,
} from './segment-files.js';
import { PageCache } from './storage/file-reader.js';

/** The writer reads only columns and URLs. */
const CACHE_MEGABYTES = 8;
const LOCK_RETRY_MILLISECONDS = 500;

export class EmbeddedEngineWriter implements EngineWriter {
  private readonly indexDir: string;
  private readonly cache = new PageCache(CACHE_MEGABYTES);
  private readonly closing = new AbortController();
  private readonly knownTerms: KnownTerms = {};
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

  async commit(changes: Changes, updateCatalog: () => void): Promise<void> {
    if (this.mergeFailure) throw this.mergeFailure;
    const added = changes.batches.flatMap(({ segment }) => (segment ? this.openNew(segment) : []));
    this.publish(applyChanges(this.segments, added, changes), added, updateCatalog);
    this.mergeInBackground();
  }

  async openBatchWriter(): Promise<SegmentBuilder> {
    const { SegmentBuilder } = await import('./build/segment-builder.js');
    return new SegmentBuilder(this.indexDir, this.knownTerms);
  }

  async replaceIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void> {
    const added = await this.writeLinks(areaPrefix, links);
    this.publish([...this.segments.filter((live) => live.linkArea !== areaPrefix), ...added], added);
  }

  async updateIncomingLinks(areaPrefix: string, links: Iterable<IncomingLinks>): Promise<void> {
    const ids = new Set<number>();
    const added = await this.writeLinks(areaPrefix, links, ids);
    const kept = this.segments.map((live) => (live.linkArea === areaPrefix ? withoutIds(live, ids) : live));
    this.publish([...kept.filter((live) => live.liveCount > 0), ...added], added);
  }

  async findMissing(expected: ExpectedDocuments, { repair }: { repair: boolean }): Promise<string[]> {
    if (repair) {
      dropDamagedSegments(this.catalog);
      this.opened = undefined;
    }
    await this.tidyUp();
    const current = this.segments.filter((live) => !live.holdsLinkText);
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
    this.publish(applyChanges(this.segments, [], { removedUrls: unexpected }), []);
    return [...missing];
  }

  /** Removes what an earlier writer left unfinished, and migrates what an earlier release wrote. */
  async tidyUp(): Promise<void> {
    this.removeStrayFiles();
    const outdated = this.segments.filter((live) => live.segment.isOutdated);
    if (outdated.length === 0) return;
    const { migrateSegments } = await import('./migration.js');
    await migrateSegments(this.indexDir, outdated, (old, names) => {
      const added = names.map((name) => this.openNew(name, old.linkArea));
      this.publish([...this.segments.filter((live) => live !== old), ...added], added);
    });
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

  /** Notes in `ids` each document that it was given. */
  private async writeLinks(areaPrefix: string, links: Iterable<IncomingLinks>, ids?: Set<number>) {
    const builder = await this.openBatchWriter();
    const names = await builder.writeAll(links, (incoming) => {
      ids?.add(incoming.id);
      if (incoming.count > 0) builder.addLinks(incoming);
    });
    return names.map((name) => this.openNew(name, areaPrefix));
  }

  private get segments(): readonly LiveSegment[] {
    this.opened ??= readSegmentList(this.catalog).entries.map((entry) => {
      return LiveSegment.of(this.openFile(entry.name), entry);
    });
    return this.opened;
  }

  private openFile(name: string): Segment {
    const segment = new Segment(segmentPath(this.indexDir, name), this.cache);
    this.openFiles.add(segment);
    return segment;
  }

  private openNew(name: string, linkArea?: string): LiveSegment {
    return LiveSegment.of(this.openFile(name), { name, linkArea });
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
      const current = this.segments.filter((live) => !live.segment.isOutdated);
      // Documents are merged with documents, and link text with that of its own area.
      const kinds = [...new Set(current.map((live) => live.linkArea))];
      const sources = kinds
        .map((linkArea) => chooseMerge(current.filter((live) => live.linkArea === linkArea)))
        .find((chosen) => chosen.length > 0);
      if (!sources) return;
      await this.merge(sources);
    }
  }

  private async merge(sources: readonly LiveSegment[]): Promise<void> {
    const name = newSegmentName();
    const order = {
      sources: sources.map(({ segment, overlay, linkArea }) => ({
        path: segment.file.path,
        overlay,
        linkArea,
      })),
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

    const merged = withLaterChanges(this.openNew(name, sources[0].linkArea), sources, latest);
    const others = this.segments.filter((live) => !sources.some((source) => source.name === live.name));
    this.publish(merged.liveCount > 0 ? [...others, merged] : others, [merged]);
  }
}

/** Carries over the deletions and ACL updates that were committed while the merge ran. */
function withLaterChanges(
  merged: LiveSegment,
  sources: readonly LiveSegment[],
  latest: (source: LiveSegment) => LiveSegment | undefined,
): LiveSegment {
  const deleted: number[] = [];
  const acls = new Map<number, string>();
  for (const [index, newNumbers] of renumberDocuments(sources).entries()) {
    const source = latest(sources[index]);
    for (const [document, number] of newNumbers.entries()) {
      if (number === DROPPED) continue;
      if (!source || source.isDeleted(document)) deleted.push(number);
      else if (source.aclUpdates.has(document)) acls.set(number, source.aclOf(document));
    }
  }
  return merged.without(deleted).withAcls(acls);
}

/** For a process that only searches. While another holds the lock, it waits for that one to do the work. */
export async function migrateForReader(indexDir: string, isOutdated: () => boolean): Promise<void> {
  const { reportMigration } = await import('./migration.js');
  for (let attempt = 0; isOutdated(); attempt++) {
    try {
      return await migrateUnderLock(indexDir);
    } catch (error) {
      if (codeOf(error) !== 'index-locked') {
        const message = `The index in ${indexDir} is from an earlier release, and upgrading it failed. ${messageOf(error)}`;
        throw new YserverError('unavailable', 'upgrade-failed', message, { cause: error });
      }
      if (attempt === 0) reportMigration(indexDir, `waiting. ${messageOf(error)}`);
      await setTimeout(LOCK_RETRY_MILLISECONDS);
    }
  }
}

async function migrateUnderLock(indexDir: string): Promise<void> {
  const catalog = WritableCatalog.open(indexDir);
  let writer: EmbeddedEngineWriter | undefined;
  try {
    writer = new EmbeddedEngineWriter(catalog);
    await writer.tidyUp();
    await writer.finish();
  } catch (error) {
    throw explainSqliteError(error, catalog.file);
  } finally {
    await writer?.close();
    catalog.close();
  }
}
