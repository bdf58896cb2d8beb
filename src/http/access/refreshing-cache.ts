import { LRUCache } from 'lru-cache';

const MAX_PEOPLE = 20_000;
/** How long a known person outlasts an outage of the service that vouches for them. */
const GRACE_MS = 10 * 60 * 1000;
const RETRY_MS = 10_000;

interface Entry<Value> {
  readonly value: Value;
  readonly loadedAt: number;
  refreshAt: number;
}

/**
 * What a directory or an identity provider last said of each person. An answer is asked for again once it
 * is older than the refresh time. While asking fails it holds for ten minutes more, and never longer.
 */
export class RefreshingCache<Value> {
  private readonly entries = new LRUCache<string, Entry<Value>>({ max: MAX_PEOPLE });
  private readonly loading = new Map<string, Promise<Value>>();
  private readonly refreshMs: number;

  constructor(refreshSeconds: number) {
    this.refreshMs = refreshSeconds * 1000;
  }

  set(key: string, value: Value): void {
    const now = Date.now();
    this.entries.set(key, { value, loadedAt: now, refreshAt: now + this.refreshMs });
  }

  /** The last answer, however old. */
  peek(key: string): Value | undefined {
    return this.entries.get(key)?.value;
  }

  async get(key: string, load: () => Promise<Value>): Promise<Value> {
    const entry = this.entries.get(key);
    const now = Date.now();
    if (entry && entry.loadedAt <= now && now < entry.refreshAt) return entry.value;
    const loading = this.loading.get(key) ?? this.reload(key, load).finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    return loading;
  }

  private async reload(key: string, load: () => Promise<Value>): Promise<Value> {
    try {
      const value = await load();
      this.set(key, value);
      return value;
    } catch (error) {
      const entry = this.entries.get(key);
      if (!entry) throw error;
      const expiresAt = entry.loadedAt + this.refreshMs + GRACE_MS;
      if (Date.now() >= expiresAt) throw error;
      entry.refreshAt = Math.min(Date.now() + RETRY_MS, expiresAt);
      return entry.value;
    }
  }
}
