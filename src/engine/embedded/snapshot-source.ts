import { statSync } from 'node:fs';
import { type Catalog, noIndex, openCatalog } from '../../catalog/catalog.js';
import { explainSqliteError } from '../../catalog/database.js';
import { readRevision, readSegmentList, type SegmentList } from '../../catalog/segment-list.js';
import { Snapshot } from './search/snapshot.js';
import { LiveSegment } from './segment/live-segment.js';
import { Segment } from './segment/segment.js';
import { segmentPath } from './segment-files.js';
import { PageCache } from './storage/file-reader.js';

const CACHE_MEGABYTES = 80;

/** How often to look whether the catalog's file was deleted or replaced. */
const FILE_CHECK_MILLISECONDS = 250;
/** How often a reader that gets no calls looks whether it holds on to the files of an old commit. */
const IDLE_CHECK_MILLISECONDS = 2000;

/** Follows an index's commits, and keeps each segment open for as long as a snapshot in use needs it. */
export class SnapshotSource {
  private readonly cache: PageCache;
  private readonly segments = new Map<string, Segment>();
  private readonly snapshots = new Set<Snapshot>();
  private newest: Snapshot | undefined;
  private open: { readonly catalog: Catalog; readonly inode?: number; checkedAt: number } | undefined;
  private idleCheck: NodeJS.Timeout | undefined;

  constructor(
    private readonly indexDir: string,
    cacheShare = 1,
  ) {
    this.cache = new PageCache(Math.ceil(CACHE_MEGABYTES * cacheShare));
  }

  /** The newest commit. Give it back with `release`. */
  acquire(): Snapshot {
    const catalog = this.catalog();
    try {
      const { newest } = this;
      const snapshot = newest && newest.revision === readRevision(catalog) ? newest : this.load(catalog);
      snapshot.users++;
      return snapshot;
    } catch (error) {
      throw explainSqliteError(error, catalog.file);
    }
  }

  release(snapshot: Snapshot): void {
    snapshot.users--;
    if (snapshot !== this.newest) this.closeUnused();
  }

  /** Files that a running call reads are closed when it ends. */
  close(): void {
    clearInterval(this.idleCheck);
    this.open?.catalog.close();
    this.open = undefined;
    this.newest = undefined;
    this.closeUnused();
  }

  private catalog(): Catalog {
    const now = performance.now();
    if (this.open && now - this.open.checkedAt > FILE_CHECK_MILLISECONDS) {
      this.open.checkedAt = now;
      if (inodeOf(this.open.catalog) !== this.open.inode) this.close();
    }
    if (!this.open) {
      const catalog = openCatalog(this.indexDir);
      this.open = { catalog, inode: inodeOf(catalog), checkedAt: now };
      this.idleCheck = setInterval(() => this.followCommits(), IDLE_CHECK_MILLISECONDS).unref();
    }
    return this.open.catalog;
  }

  /** A removed file takes up its room on the disk for as long as it is open. */
  private followCommits(): void {
    try {
      if (this.newest) this.release(this.acquire());
    } catch {
      // The next call meets the same error, and reports it.
      this.newest = undefined;
      this.closeUnused();
    }
  }

  private load(catalog: Catalog): Snapshot {
    for (;;) {
      const list = readSegmentList(catalog);
      if (list.revision === '') throw noIndex(this.indexDir);
      try {
        this.newest = this.snapshotOf(list);
        this.snapshots.add(this.newest);
        this.closeUnused();
        return this.newest;
      } catch (error) {
        // A later commit may have removed a file after the list was read.
        if (readRevision(catalog) === list.revision) throw error;
      }
    }
  }

  private snapshotOf({ revision, entries }: SegmentList): Snapshot {
    const segments = entries.map((entry) => {
      const { name } = entry;
      const segment = this.segments.get(name) ?? new Segment(segmentPath(this.indexDir, name), this.cache);
      this.segments.set(name, segment);
      return LiveSegment.of(segment, entry);
    });
    return new Snapshot(revision, segments, this.newest);
  }

  private closeUnused(): void {
    const needed = new Set<string>();
    for (const snapshot of this.snapshots) {
      if (snapshot !== this.newest && snapshot.users === 0) this.snapshots.delete(snapshot);
      else for (const { name } of snapshot.segments) needed.add(name);
    }
    for (const [name, segment] of this.segments) {
      if (needed.has(name)) continue;
      segment.close();
      this.segments.delete(name);
    }
  }
}

function inodeOf(catalog: Catalog): number | undefined {
  return statSync(catalog.file, { throwIfNoEntry: false })?.ino;
}
