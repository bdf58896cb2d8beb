import { Deadline } from '../../core/deadline.js';
import type { Engine, EngineStatus, IndexSearcher } from '../engine.js';
import type { Principal } from '../principal.js';
import { EmbeddedSearcher } from './search/searcher.js';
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

  acquire(principal: Principal, deadline = new Deadline()): Promise<IndexSearcher> {
    return deadline.uncounted(() => {
      const snapshot = this.snapshots.acquire();
      const release = () => this.snapshots.release(snapshot);
      try {
        return new EmbeddedSearcher(snapshot.status, snapshot.viewOf(principal), deadline, release);
      } catch (error) {
        release();
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.snapshots.close();
  }
}
