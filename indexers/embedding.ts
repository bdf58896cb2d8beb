/**
 * The last step of a run with `Semantic`: brings the vectors up to date with the committed documents.
 *
 * It may take hours, so it holds a lock of its own and leaves that of the index to other runs. It works from
 * what is committed on both sides, so after a kill it simply finds less to do.
 */
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/config.js';
import type { SemanticOptions } from '../config/schema/semantic.js';
import { openCatalog } from '../src/catalog/catalog.js';
import { takeWriterLock, type WriterLock } from '../src/catalog/lock.js';
import { readRevision } from '../src/catalog/segment-list.js';
import { UrlTable } from '../src/catalog/url-table.js';
import { makePrivateFolder } from '../src/catalog/writable-catalog.js';
import { codeOf, messageOf, YserverError } from '../src/core/errors.js';
import { readableUrl } from '../src/core/url.js';
import type { Engine } from '../src/engine/engine.js';
import { openEngine } from '../src/engine/open.js';
import { type Principal, unrestricted } from '../src/engine/principal.js';
import { readCheckpoint, writeCheckpoint } from '../src/semantic/checkpoint.js';
import { type DocumentToEmbed, Embedder } from '../src/semantic/embedder.js';
import { semanticFolderOf } from '../src/semantic/folder.js';
import { openModel, recipeOf } from '../src/semantic/open-model.js';
import { openVectorStore } from '../src/semantic/vectors/open-store.js';
import { hashOfText } from '../src/semantic/vectors/passage-vectors.js';
import { type VectorStore, verifyStore } from '../src/semantic/vectors/store.js';
import type { EmbeddingReport, IndexOptions, IndexReport, Progress } from './report.js';
import { secondsSince } from './run/pass.js';
import { sumOf } from './run/tally.js';

/** One commit of vectors: a few seconds of work, which is all that a kill can lose. */
const BATCH = { characters: 100_000, documents: 200 };
const REMOVALS_AT_ONCE = 5000;
const LOCK_RETRY_MILLISECONDS = 500;
const MAX_LOCAL_THREADS = 8;
const MEGABYTE = 1_000_000;

interface Pending {
  readonly id: number;
  readonly url: string;
  readonly stamp: number;
}

type Step = Pick<Progress, 'phase' | 'done' | 'total' | 'url'>;

async function isDamaged(store: VectorStore): Promise<boolean> {
  try {
    await verifyStore(store);
    return false;
  } catch (error) {
    if (codeOf(error) !== 'vectors-damaged') throw error;
    return true;
  }
}

class EmbeddingPass {
  readonly #everything: Principal;
  readonly report = { documents: 0, passages: 0, problems: [] as string[] };

  constructor(
    private readonly config: Config,
    private readonly semantic: SemanticOptions,
    private readonly signal: AbortSignal | undefined,
    private readonly show: (step: Step) => void,
  ) {
    this.#everything = unrestricted(
      config.areas.map(({ name, prefix }) => ({ name, prefix, isVisible: true })),
    );
  }

  /** With `repair`, a damaged store is emptied. Sound vectors are never made again. */
  async run({ repair }: { repair: boolean }): Promise<void> {
    const { config, semantic, signal } = this;
    const closers: (() => unknown)[] = [];
    try {
      const lock = await this.#waitForLock();
      closers.push(() => lock.release());
      const model = await openModel(semantic, {
        indexDir: config.indexDir,
        threads: config.workers ?? Math.min(availableParallelism(), MAX_LOCAL_THREADS),
        signal,
        onProgress: ({ file, bytes, totalBytes = bytes }) => {
          const [done, total] = [bytes, totalBytes].map((size) => Math.ceil(size / MEGABYTE));
          this.show({ phase: 'downloading', done, total, url: file });
        },
      });
      closers.push(() => model.close());
      const store = await openVectorStore(config);
      closers.push(() => store.close());
      const startOver = repair && (await isDamaged(store));
      const checkpoint = repair ? undefined : await readCheckpoint(config.indexDir, store);
      const [modelStamp, revision] = [model.stamp, this.#readRevision()];
      const isKnownModel = modelStamp !== undefined && modelStamp === checkpoint?.modelStamp;
      const recipe = recipeOf(semantic);
      const embedder = await Embedder.open(model, store, { recipe, startOver, isKnownModel, signal });
      const isUpToDate =
        revision &&
        checkpoint?.revision === revision &&
        checkpoint.generation === embedder.position.generation;
      if (isUpToDate) {
        if (modelStamp !== checkpoint.modelStamp)
          writeCheckpoint(config.indexDir, { ...checkpoint, modelStamp });
        return;
      }
      const engine = await openEngine(config);
      closers.push(() => engine.close());
      if (await this.#update(embedder, engine)) {
        writeCheckpoint(config.indexDir, { ...embedder.position, modelStamp, revision });
      }
    } finally {
      for (const close of closers.reverse()) await close();
    }
  }

  async #waitForLock(): Promise<WriterLock> {
    const folder = semanticFolderOf(this.config.indexDir);
    makePrivateFolder(folder);
    while (true) {
      try {
        return takeWriterLock(folder);
      } catch (error) {
        if (codeOf(error) !== 'index-locked') throw error;
      }
      this.show({ phase: 'embedding', done: 0, total: 0, url: '' });
      await sleep(LOCK_RETRY_MILLISECONDS, undefined, { signal: this.signal });
    }
  }

  /** A cluster does not commit together with the catalog, so its revision does not tell that the catalog is the same. */
  #readRevision(): string | undefined {
    if (this.config.openSearch) return undefined;
    const catalog = openCatalog(this.config.indexDir);
    try {
      return readRevision(catalog);
    } finally {
      catalog.close();
    }
  }

  /** True if no document is left for a later pass. */
  async #update(embedder: Embedder, engine: Engine): Promise<boolean> {
    const { pending, removed } = this.#compareWithCatalog(await embedder.readStamps());
    const refusedUrls: string[] = [];
    for (let done = 0; done < pending.length; ) {
      this.signal?.throwIfAborted();
      this.show({ phase: 'embedding', done, total: pending.length, url: pending[done].url });
      const { documents, taken } = await this.#readBatch(engine, pending.slice(done, done + BATCH.documents));
      for (const { url } of await embedder.put(documents)) refusedUrls.push(url);
      done += taken;
      this.report.documents += documents.length;
      this.report.passages = embedder.embeddedPassages;
    }
    // Last, so that a file that has moved has found its vectors under its old name.
    while (removed.length > 0) await embedder.remove(removed.splice(0, REMOVALS_AT_ONCE));
    if (refusedUrls.length > 0) {
      this.report.problems.push(
        `The model refused passages of ${refusedUrls.length} documents, such as ${readableUrl(refusedUrls[0])}.`,
      );
    }
    return refusedUrls.length === 0 && this.report.documents === pending.length;
  }

  /** It uses up `stamps`. */
  #compareWithCatalog(stamps: Map<number, number>): { pending: Pending[]; removed: number[] } {
    const catalog = openCatalog(this.config.indexDir);
    try {
      const pending: Pending[] = [];
      for (const { id, url, version, checksum, textHash } of new UrlTable(catalog).searchable()) {
        const stamp = hashOfText(`${url} ${version} ${checksum} ${textHash}`);
        if (stamps.get(id) !== stamp) pending.push({ id, url, stamp });
        stamps.delete(id);
      }
      return { pending, removed: [...stamps.keys()] };
    } finally {
      catalog.close();
    }
  }

  /** Takes documents until they make a batch. One that another run has removed meanwhile is passed over. */
  async #readBatch(engine: Engine, pending: readonly Pending[]) {
    const searcher = await engine.acquire(this.#everything);
    try {
      const documents: (DocumentToEmbed & Pending)[] = [];
      let taken = 0;
      for (let characters = 0; taken < pending.length && characters < BATCH.characters; taken++) {
        const document = await searcher.fetchDocument(pending[taken].url);
        if (document) documents.push({ ...document, ...pending[taken] });
        characters += document?.text.length ?? 0;
      }
      return { documents, taken };
    } finally {
      searcher.release();
    }
  }
}

/** Adds to the report of the run's words. A failure here leaves those searchable, and the run incomplete. */
export async function embedDocuments(
  config: Config,
  semantic: SemanticOptions,
  { signal, full = false, onProgress }: IndexOptions,
  words: IndexReport,
): Promise<IndexReport> {
  const startTick = performance.now();
  const pass = new EmbeddingPass(config, semantic, signal, (step) =>
    onProgress?.({ ...sumOf([words]), ...step }),
  );
  try {
    await pass.run({ repair: full });
  } catch (error) {
    if (!signal?.aborted && !(error instanceof YserverError)) throw error;
    if (!signal?.aborted) pass.report.problems.push(messageOf(error));
  }
  const embedding: EmbeddingReport = pass.report;
  const interrupted = signal?.aborted ?? false;
  return {
    ...words,
    embedding,
    interrupted,
    complete: words.complete && !interrupted && embedding.problems.length === 0,
    seconds: words.seconds + secondsSince(startTick),
  };
}
