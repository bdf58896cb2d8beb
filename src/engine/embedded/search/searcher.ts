import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { Deadline } from '../../../core/deadline.js';
import type { IndexDocument } from '../../../core/document.js';
import type { Query, Word } from '../../../query/tree.js';
import type {
  Candidate,
  DocumentReader,
  EngineStatus,
  IndexSearcher,
  Retrieval,
  Retrieved,
} from '../../engine.js';
import { withoutZone } from '../../matching/words.js';
import { bestMatches } from './best-matches.js';
import { Evaluator } from './evaluator.js';
import { countFacets } from './facets.js';
import { listTitles, listWords } from './listings.js';
import { allocateMatches, append, type Matches, scoreIn, usingMatches } from './matches.js';
import { groupMatches, groupNamer, Ordering } from './selection.js';
import type { View } from './view.js';

/** A candidate's key is its number in the corpus. */
export class EmbeddedSearcher implements IndexSearcher {
  private readonly evaluator: Evaluator;

  constructor(
    readonly status: EngineStatus,
    private readonly view: View,
    private readonly deadline: Deadline,
    readonly release: () => void,
  ) {
    this.evaluator = new Evaluator(view, deadline);
  }

  retrieve(request: Retrieval): Promise<Retrieved> {
    const { view } = this;
    const { order, limit, grouping, withFacets } = request;
    return usingMatches(async () => {
      const matches = await this.matchesFor(request);
      const ordering = new Ordering(view.documents.corpus, matches, order);
      const candidateAt = (index: number) =>
        this.candidateOf(matches.documents[index], matches.scores[index], request);
      const groups = grouping && groupMatches(view, matches, ordering, grouping);
      return {
        total: matches.count,
        candidates: limit > 0 ? ordering.first(limit).map(candidateAt) : [],
        facets: withFacets ? countFacets(view, matches) : {},
        groups: groups
          ?.slice(0, limit)
          .map(({ name, total, indexes }) => ({ name, total, candidates: indexes.map(candidateAt) })),
        totalGroups: groups?.length,
      };
    });
  }

  score(queries: readonly Query[], candidates: readonly Candidate[]): Promise<(number | undefined)[][]> {
    const { boosts } = this.view.documents;
    const documents = candidates.map(({ key }) => Number(key));
    return usingMatches(async () => {
      const within = allocateMatches(documents.length);
      for (const document of Int32Array.from(new Set(documents)).sort()) append(within, document, 0);
      const scores: (number | undefined)[][] = [];
      for (const query of queries) {
        const matches = await this.evaluator.evaluate(query, within);
        scores.push(
          documents.map((document) => {
            const score = scoreIn(matches, document);
            return score && score / boosts[document];
          }),
        );
      }
      return scores;
    });
  }

  read<Result>(
    candidates: readonly Candidate[],
    _words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<Result[]> {
    const { corpus, factors } = this.view.documents;
    const documents = candidates.map(({ key }) => Number(key));
    return usingMatches(async () => {
      const reader = this.evaluator.newReader();
      const results = new Array<Result>(documents.length);
      for (const index of [...documents.keys()].sort(
        (first, second) => documents[first] - documents[second],
      )) {
        const document = documents[index];
        const { segment, base } = corpus.partOf(document);
        reader.visit(document);
        const visited: DocumentReader = {
          positionsOf: (word) => reader.positionsOf(word),
          sentences: () => reader.sentences(),
          url: () => segment.urlOf(document - base),
          summary: () => segment.summaryOf(document - base),
          textNorm: () => factors[TEXT_ZONE][document],
          textLength: () => reader.stored().textLength(),
          text: (start, end) => reader.stored().text(start, end),
        };
        results[index] = visit(visited, index);
        if (this.deadline.isDue()) await this.deadline.pause();
      }
      return results;
    });
  }

  countDocuments(words: readonly Word[]): Promise<number[]> {
    return usingMatches(async () => {
      const counts: number[] = [];
      for (const word of words) counts.push(await this.evaluator.words.frequencyOf(withoutZone(word)));
      return counts;
    });
  }

  idfsOf(words: readonly Word[]): Promise<number[]> {
    return usingMatches(() => this.evaluator.words.idfsOf(words.map(withoutZone)));
  }

  matchingIds(ids: Uint32Array, filter?: Query): Promise<Uint32Array> {
    return usingMatches(async () => {
      const scores = new Map(Array.from(ids, (id) => [id, 0]));
      const existing = await this.evaluator.evaluate({ kind: 'documents', scores });
      const { documents, count } = filter ? await this.evaluator.evaluate(filter, existing) : existing;
      return Uint32Array.from(documents.subarray(0, count), (document) => this.idOf(document));
    });
  }

  async fetchDocument(url: string): Promise<IndexDocument | undefined> {
    for (const { live, base } of this.view.documents.corpus.parts) {
      const document = live.documentAt(url);
      if (document !== undefined && this.view.visible[base + document]) return live.wholeDocument(document);
    }
    return undefined;
  }

  listWords(limit: number) {
    return listWords(this.view.documents.corpus, limit);
  }

  listTitles(limit: number) {
    return listTitles(this.view, limit);
  }

  private matchesFor({ query, onlyCandidates, order, grouping, limit }: Retrieval): Promise<Matches> {
    if (!onlyCandidates || order !== 'relevance' || grouping || limit === 0)
      return this.evaluator.evaluate(query);
    return bestMatches(query, limit, this.evaluator);
  }

  private idOf(document: number): number {
    const { segment, base } = this.view.documents.corpus.partOf(document);
    return segment.columns.ids[document - base];
  }

  private candidateOf(document: number, score: number, { grouping }: Retrieval): Candidate {
    const { view } = this;
    const part = view.documents.corpus.partOf(document);
    const modified = part.segment.columns.modified[document - part.base];
    return {
      key: document,
      id: this.idOf(document),
      score,
      area: view.areas[document],
      modified: Number.isNaN(modified) ? undefined : modified,
      group: grouping && groupNamer(view, part, grouping.by)(document),
    };
  }
}
