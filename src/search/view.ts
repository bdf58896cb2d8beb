import type { IndexDocument } from '../core/document.js';
import type { Engine, EngineRequest, EngineResult, Scope } from '../engine/engine.js';
import { toWord } from '../query/compile.js';
import { attributeFilter } from '../query/filters.js';
import type { Query, Word } from '../query/tree.js';

export type ViewRequest = Pick<EngineRequest, 'query' | 'limit'> & Partial<Omit<EngineRequest, 'scope'>>;

/** The index as one caller sees it. What is decided through a view owes nothing to hidden areas. */
export class View {
  constructor(
    private readonly engine: Engine,
    private readonly scope: Scope,
  ) {}

  search(request: ViewRequest): Promise<EngineResult> {
    return this.engine.search({ order: 'relevance', offset: 0, ...request, scope: this.scope });
  }

  async count(query: Query): Promise<number> {
    return (await this.search({ query, limit: 0 })).total;
  }

  /** The number of documents that hold each form. */
  async countForms(forms: readonly string[], match: Word['match']): Promise<Map<string, number>> {
    const words = [...new Set(forms)].map((form) => toWord({ form, match }));
    const counts = words.length > 0 ? await this.engine.countDocuments(words, this.scope) : [];
    return new Map(words.map((word, index) => [word.form, counts[index]]));
  }

  /** The best documents for a query, with their whole text. */
  async fetchBest(request: ViewRequest): Promise<IndexDocument[]> {
    const { hits } = await this.search({ ...request, onlyHits: true });
    const documents = await Promise.all(hits.map((hit) => this.engine.fetchDocument(hit.document.url)));
    return documents.filter((document) => document !== undefined);
  }

  /** Those of the names that are attributes of a visible document. */
  async attributesAmong(names: readonly string[]): Promise<Set<string>> {
    const known = names.length > 0 ? (await this.engine.status()).attributeNames : [];
    const visible = new Set<string>();
    for (const name of names.filter((candidate) => known.includes(candidate))) {
      if (await this.count(attributeFilter(name, { value: '', isPrefix: true }))) visible.add(name);
    }
    return visible;
  }
}
