import { onTestFinished } from 'vitest';
import { Deadline } from '../../../src/core/deadline.js';
import type { IndexDocument } from '../../../src/core/document.js';
import type { Engine, IndexSearcher, Retrieval } from '../../../src/engine/engine.js';
import { type Principal, type Scope, unrestricted } from '../../../src/engine/principal.js';
import type { BatchWriter, EngineWriter } from '../../../src/engine/writing.js';
import type { Query, Word } from '../../../src/query/tree.js';
import { explain } from '../../../src/search/ranking/explanation.js';
import { regroup } from '../../../src/search/ranking/grouping.js';
import { candidatesOf, type Rescorer, rescore } from '../../../src/search/ranking/rescoring.js';
import { readExcerpts } from '../../../src/search/results/excerpts.js';
import { View } from '../../../src/search/view.js';
import { idOf, SITE, urlOf, WHOLE_SITE } from './builders.js';

/** One new, empty index of the engine under test, with a catalog of its own. */
export interface IndexStore {
  openEngine(): Promise<Engine>;
  openWriter(): Promise<EngineWriter>;
  openBatchWriter(): Promise<BatchWriter>;
  destroy(): Promise<void>;
}

export type CreateStore = () => IndexStore | Promise<IndexStore>;

/** A retrieval, with what is then asked about its candidates. */
interface TestRequest extends Partial<Retrieval> {
  readonly scope?: Scope;
  readonly principal?: Principal;
  readonly deadline?: Deadline;
  readonly offset?: number;
  readonly rescorers?: readonly Rescorer[];
  /** Each hit tells which of these it matches. */
  readonly probes?: readonly Query[];
  readonly excerptWords?: readonly Word[];
  readonly explains?: boolean;
}

const principals = new WeakMap<Scope, Principal>();

function principalOf(scope: Scope): Principal {
  if (!principals.has(scope)) principals.set(scope, unrestricted(scope));
  return principals.get(scope);
}

async function searchIn(view: View, query: Query, request: TestRequest) {
  const { offset = 0, limit = 100, rescorers = [], probes = [], excerptWords, grouping } = request;
  const depth = limit && Math.max(offset + limit, ...rescorers.map(({ window }) => window));
  const { candidates, groups, ...counts } = await view.searcher.retrieve({
    order: 'relevance',
    ...request,
    query,
    limit: depth,
  });
  const ranked = await rescore(candidates, rescorers, view);
  const page = (grouping ? regroup(ranked, groups, grouping) : ranked).slice(offset, offset + limit).flat();
  const read = await readExcerpts(
    view.searcher,
    candidatesOf(page),
    excerptWords ?? [],
    excerptWords ? 2 : 0,
  );
  const probed = await view.searcher.score(probes, candidatesOf(page));
  const scoreParts = request.explains ? await explain(query, page, view) : [];
  const hits = [];
  for (const [at, { candidate, score, group }] of page.entries()) {
    const copies = await view.searcher.read(candidate.copies ?? [], [], (copy) => copy.url());
    const matchedProbes = probed.map((scores) => scores[at] !== undefined);
    hits.push({ ...read[at], score, group, copies, matchedProbes, scoreParts: scoreParts[at] });
  }
  return { ...counts, hits };
}

/** Both sides of an index, with short ways to write to it and to ask it. */
export class TestIndex {
  private constructor(
    readonly store: IndexStore,
    readonly writer: EngineWriter,
    readonly batchWriter: BatchWriter,
    readonly engine: Engine,
  ) {}

  static async open(createStore: CreateStore, documents: readonly IndexDocument[] = []): Promise<TestIndex> {
    const store = await createStore();
    const writer = await store.openWriter();
    const index = new TestIndex(store, writer, await store.openBatchWriter(), await store.openEngine());
    await index.commit(documents);
    return index;
  }

  /** Closes itself when the running test ends. */
  static async forTest(createStore: CreateStore, documents: readonly IndexDocument[] = []) {
    const index = await TestIndex.open(createStore, documents);
    onTestFinished(() => index.close());
    return index;
  }

  async flush(documents: readonly IndexDocument[]) {
    for (const document of documents) await this.batchWriter.add(document);
    return await this.batchWriter.flush();
  }

  async commit(documents: readonly IndexDocument[], removed: readonly string[] = []): Promise<void> {
    const batches = [await this.flush(documents)];
    await this.writer.commit({ batches, removedUrls: removed.map(urlOf) }, () => {});
  }

  async link(
    textsByName: Record<string, readonly string[]>,
    areaPrefix = SITE,
    keepsOthers = false,
  ): Promise<void> {
    const links = Object.entries(textsByName).map(([name, texts]) => {
      const url = urlOf(name);
      return { id: idOf(url), url, count: texts.length, texts };
    });
    await this.writer[keepsOthers ? 'updateIncomingLinks' : 'replaceIncomingLinks'](areaPrefix, links);
  }

  search(query: Query, request: TestRequest = {}) {
    const { scope = WHOLE_SITE, principal = principalOf(scope), deadline = new Deadline() } = request;
    return View.use(this.engine, principal, deadline, (view) => searchIn(view, query, request));
  }

  use<Result>(work: (searcher: IndexSearcher) => Promise<Result>, principal = principalOf(WHOLE_SITE)) {
    return View.use(this.engine, principal, new Deadline(), (view) => work(view.searcher));
  }

  fetchDocument(url: string) {
    return this.use((searcher) => searcher.fetchDocument(url));
  }

  countDocuments(words: readonly Word[], scope = WHOLE_SITE) {
    return this.use((searcher) => searcher.countDocuments(words), principalOf(scope));
  }

  listWords(limit: number) {
    return this.use((searcher) => searcher.listWords(limit));
  }

  listTitles(limit: number, principal?: Principal) {
    return this.use(async (searcher) => {
      const titles = [];
      for await (const batch of searcher.listTitles(limit)) titles.push(...batch);
      return titles;
    }, principal);
  }

  /** The names of the hits, in the engine's order. */
  async ranked(query: Query, rest: TestRequest = {}): Promise<string[]> {
    const { hits } = await this.search(query, rest);
    return hits.map((hit) => hit.document.url.replace(SITE, ''));
  }

  async found(query: Query, rest: TestRequest = {}): Promise<string[]> {
    return (await this.ranked(query, rest)).sort();
  }

  async close(): Promise<void> {
    await this.engine.close();
    await this.batchWriter.close();
    await this.writer.close();
    await this.store.destroy();
  }
}
