/** What is built from the whole index for all callers, such as the lexicon, without holding up requests. */
import { Pacer } from '../core/pacer.js';
import type { Engine } from '../engine/engine.js';

/** An index this small is read again at once, so that what follows from it is never out of date. */
const SMALL_INDEX = 1000;

/** While commits keep coming, rebuilding rests this many times as long as it works. */
const REST_FACTOR = 4;

export interface Built<T> {
  readonly value: T;
  /** False if the index has changed since, and a newer value is on its way. */
  readonly isCurrent: boolean;
}

/** Something built from the whole index. It is made on first use, and again in the background after commits. */
export class Derived<T> {
  private built: { readonly value: T; readonly revision: string } | undefined;
  private building: Promise<T> | undefined;
  private restsUntil = 0;

  constructor(
    private readonly engine: Engine,
    private readonly build: () => Promise<T>,
  ) {}

  async get(): Promise<Built<T>> {
    const { revision, documents } = await this.engine.status();
    if (this.built?.revision === revision) return { value: this.built.value, isCurrent: true };
    if (!this.built || documents <= SMALL_INDEX) {
      const value = await this.rebuild(revision);
      return { value, isCurrent: this.built?.revision === revision };
    }
    // A failure leaves the old value in use, and a later call tries again.
    if (performance.now() >= this.restsUntil) this.rebuild(revision).catch(() => undefined);
    return { value: this.built.value, isCurrent: false };
  }

  private rebuild(revision: string): Promise<T> {
    this.building ??= this.timedBuild(revision).finally(() => {
      this.building = undefined;
    });
    return this.building;
  }

  private async timedBuild(revision: string): Promise<T> {
    const start = performance.now();
    try {
      const value = await this.build();
      this.built = { value, revision };
      return value;
    } finally {
      const end = performance.now();
      this.restsUntil = end + (end - start) * REST_FACTOR;
    }
  }
}

const ITEMS_BETWEEN_CLOCK_READS = 64;

/** Works through a long list in slices, letting requests be answered in between. */
export async function forEachInSlices<T>(
  items: Iterable<T>,
  signal: AbortSignal,
  work: (item: T) => void,
): Promise<void> {
  const pacer = new Pacer();
  let done = 0;
  for (const item of items) {
    work(item);
    if (++done % ITEMS_BETWEEN_CLOCK_READS !== 0 || !pacer.isDue()) continue;
    await pacer.pause();
    signal.throwIfAborted();
  }
}
