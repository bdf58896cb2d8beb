/** The embedded engine's reading side: it searches the segment files in an index folder. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CATALOG_FILE } from '../../catalog/catalog.js';
import { Deadline } from '../../core/deadline.js';
import { codeOf } from '../../core/errors.js';
import type { Engine, EngineStatus, IndexSearcher } from '../engine.js';
import type { Principal } from '../principal.js';
import { EmbeddedSearcher } from './search/searcher.js';
import type { Snapshot } from './search/snapshot.js';
import { Visibilities } from './search/visibility.js';
import { segmentFolder } from './segment-files.js';
import { SnapshotSource } from './snapshot-source.js';

export class EmbeddedEngine implements Engine {
  private readonly snapshots: SnapshotSource;
  private readonly visibilities = new Visibilities();
  private migration: Promise<void> | undefined;

  private constructor(
    private readonly indexDir: string,
    cacheShare: number,
  ) {
    this.snapshots = new SnapshotSource(indexDir, cacheShare);
  }

  /** Migrates an index of an earlier release first. The index need not exist, or be whole, until the first call. */
  static async open(indexDir: string, cacheShare = 1): Promise<EmbeddedEngine> {
    const engine = new EmbeddedEngine(indexDir, cacheShare);
    try {
      if (engine.isOutdated()) await engine.migrate();
      return engine;
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  async status(): Promise<EngineStatus> {
    const snapshot = await this.acquireSnapshot();
    this.snapshots.release(snapshot);
    return snapshot.status;
  }

  acquire(principal: Principal, deadline = new Deadline()): Promise<IndexSearcher> {
    return deadline.uncounted(async () => {
      const snapshot = await this.acquireSnapshot();
      const release = () => this.snapshots.release(snapshot);
      try {
        const visibility = await this.visibilities.of(snapshot, principal);
        return new EmbeddedSearcher(snapshot, visibility, principal.areas, deadline, release);
      } catch (error) {
        release();
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.snapshots.close();
  }

  /** An old backup may be restored while the engine is open. */
  private async acquireSnapshot(): Promise<Snapshot> {
    for (;;) {
      const snapshot = this.snapshots.acquire();
      if (!snapshot.isOutdated) return snapshot;
      this.snapshots.release(snapshot);
      await this.migrate();
    }
  }

  private isOutdated(): boolean {
    try {
      const snapshot = this.snapshots.acquire();
      this.snapshots.release(snapshot);
      return snapshot.isOutdated;
    } catch (error) {
      // The first call meets any other error again, and reports it.
      return codeOf(error) === 'no-index' && wasCutShort(this.indexDir);
    }
  }

  private migrate(): Promise<void> {
    this.migration ??= import('./engine-writer.js')
      .then(({ migrateForReader }) => migrateForReader(this.indexDir, () => this.isOutdated()))
      .finally(() => {
        this.migration = undefined;
      });
    return this.migration;
  }
}

/** A migration of a restored backup that stops in its first write leaves a journal, which only a writer can undo. */
function wasCutShort(indexDir: string): boolean {
  return existsSync(join(indexDir, `${CATALOG_FILE}-journal`)) && existsSync(segmentFolder(indexDir));
}
