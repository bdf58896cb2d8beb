import type { Deadline } from '../core/deadline.js';
import type { Candidate, DocumentSummary, Engine, IndexSearcher } from '../engine/engine.js';
import type { Principal } from '../engine/principal.js';
import { toWord } from '../query/compile.js';
import { attributeFilter } from '../query/filters.js';
import type { Query, Word } from '../query/tree.js';

/**
 * The index as one request sees it: its one searcher, with the questions that planning, correction and
 * suggestions ask. What is decided through a view owes nothing to hidden documents.
 */
export class View {
  private readonly urls = new Map<Candidate['key'], string>();

  private constructor(
    readonly searcher: IndexSearcher,
    readonly principal: Principal,
    readonly deadline: Deadline,
  ) {}

  /** The view holds its commit until `work` ends. */
  static async use<Result>(
    engine: Engine,
    principal: Principal,
    deadline: Deadline,
    work: (view: View) => Promise<Result>,
  ): Promise<Result> {
    deadline.check();
    const searcher = await engine.acquire(principal, deadline);
    try {
      return await work(new View(searcher, principal, deadline));
    } finally {
      searcher.release();
    }
  }

  async count(query: Query): Promise<number> {
    return (await this.searcher.retrieve({ query, order: 'relevance', limit: 0 })).total;
  }

  /** The number of documents that hold each form, or any that is `enough`. */
  async countForms(
    forms: readonly string[],
    match: Word['match'],
    enough?: number,
  ): Promise<Map<string, number>> {
    const words = [...new Set(forms)].map((form) => toWord({ form, match }));
    const counts = words.length > 0 ? await this.searcher.countDocuments(words, enough) : [];
    return new Map(words.map((word, index) => [word.form, counts[index]]));
  }

  /** By the first-pass score alone. */
  async best(query: Query, limit: number): Promise<DocumentSummary[]> {
    const { candidates } = await this.searcher.retrieve({
      query,
      order: 'relevance',
      limit,
      onlyCandidates: true,
    });
    const summaries = await this.searcher.read(candidates, [], (document) => document.summary());
    return summaries.filter((summary) => summary !== undefined);
  }

  /** Several rescorers ask for the same ones, so each is read once. */
  async urlsOf(candidates: readonly Candidate[]): Promise<string[]> {
    const { urls } = this;
    const unread = candidates.filter(({ key, url }) => url === undefined && !urls.has(key));
    if (unread.length > 0)
      await this.searcher.read(unread, [], (document, index) => urls.set(unread[index].key, document.url()));
    return candidates.map(({ key, url }) => url ?? urls.get(key) ?? '');
  }

  /** Those of the names that are attributes of a visible document. */
  async attributesAmong(names: readonly string[]): Promise<Set<string>> {
    const known = this.searcher.status.attributeNames;
    const visible = new Set<string>();
    for (const name of names.filter((candidate) => known.includes(candidate))) {
      if (await this.count(attributeFilter(name, { value: '', isPrefix: true }))) visible.add(name);
    }
    return visible;
  }
}
