import type { Documents, Query, Word } from '../../../query/tree.js';
import { OTHER_FORM_WEIGHT, termScore } from '../../ranking.js';
import { allOf, type Clause, terms } from '../client/clauses.js';
import { hasWildcard, scoredTerms, termsOf, wildcardClause } from '../layout/terms.js';
import { type FilterTranslator, holdsWord, isPlainWord } from './matcher.js';

export type Idfs = (word: Word) => number;

/** What a word earns in another form, where the typed form earns 1. */
const OTHER_FORM_SHARE = termScore(1, OTHER_FORM_WEIGHT) / termScore(1, 1);

/** The words that add to a query's score. */
export function scoredWords(query: Query): Word[] {
  switch (query.kind) {
    case 'word':
      return [query];
    case 'phrase':
      return query.words.filter((word) => word !== null);
    case 'either':
      return query.alternatives.flatMap(scoredWords);
    case 'near':
      return (query.negated ? [query.left] : [query.left, query.right]).flatMap(scoredWords);
    case 'group':
      return [...query.required, ...query.optional].flatMap(scoredWords);
    case 'weighted':
      return query.weight > 0 ? scoredWords(query.child) : [];
    default:
      return [];
  }
}

function givenScores({ scores }: Documents, weight: number): Clause {
  const params = { scores: Object.fromEntries(scores), weight };
  const source = "params.weight * params.scores[String.valueOf(doc['id'].value)]";
  return { script_score: { query: terms('id', [...scores.keys()]), script: { source, params } } };
}

function bestOf(queries: readonly Clause[]): Clause[] {
  return queries.length <= 1 ? [...queries] : [{ dis_max: { queries } }];
}

/** Translates a query tree into the clauses whose scores add up to its own. They select nothing. */
export class ScoreTranslator {
  constructor(
    private readonly matcher: FilterTranslator,
    private readonly idfOf: Idfs,
    /** Spends one clause on a word, its first lemma. */
    private readonly isFrugal: boolean,
  ) {}

  /** The documents that pass `filter` and match the query, with their scores. */
  scored(query: Query, filter: Clause, weight = 1): Clause {
    return { bool: { filter: [filter, this.matcher.matches(query)], should: this.#parts(query, weight) } };
  }

  /** For documents that are known to match. */
  #parts(query: Query, weight: number): Clause[] {
    if (weight <= 0) return [];
    switch (query.kind) {
      case 'word':
      case 'phrase':
        return scoredWords(query).flatMap((word) => this.#word(word, weight * this.idfOf(word)));
      case 'either': {
        const alternatives = query.alternatives.map((alternative) =>
          this.#partsIfMatched(alternative, weight),
        );
        return bestOf(
          alternatives.filter((parts) => parts.length > 0).map((should) => ({ bool: { should } })),
        );
      }
      case 'near':
        return [...this.#parts(query.left, weight), ...this.#parts(query.right, query.negated ? 0 : weight)];
      case 'group':
        return [
          ...query.required.flatMap((child) => this.#parts(child, weight)),
          ...query.optional.flatMap((child) => this.#partsIfMatched(child, weight)),
        ];
      case 'weighted':
        return this.#parts(query.child, weight * query.weight);
      case 'documents':
        return [givenScores(query, weight)];
      default:
        return [];
    }
  }

  #partsIfMatched(query: Query, weight: number): Clause[] {
    if (query.kind === 'weighted') return this.#partsIfMatched(query.child, weight * query.weight);
    if (weight <= 0 || isPlainWord(query) || query.kind === 'documents') return this.#parts(query, weight);
    const should = this.#parts(query, weight);
    return should.length > 0 ? [{ bool: { filter: this.matcher.matches(query), should } }] : [];
  }

  /**
   * The counts in link text cannot be told from a document's own. Where that text is withdrawn, a word
   * scores only in documents that hold it themselves.
   */
  #word(word: Word, boost: number): Clause[] {
    const should = this.#frequenciesOf(word, boost);
    const { withoutLinkText, languages } = this.matcher;
    if (!withoutLinkText) return should;
    return [{ bool: { should, must_not: allOf([withoutLinkText], [holdsWord(word, languages)]) } }];
  }

  #frequenciesOf(word: Word, boost: number): Clause[] {
    if (hasWildcard(word)) {
      return [{ constant_score: { filter: wildcardClause('frequencies', word), boost } }];
    }
    const frequency = (value: string, share: number) => ({
      term: { frequencies: { value, boost: boost * share } },
    });
    const values = scoredTerms(termsOf(word, this.matcher.languages));
    if (values[0] === word.form || this.isFrugal) return [frequency(values[0], 1)];
    const anyForm = bestOf(values.map((value) => frequency(value, OTHER_FORM_SHARE)));
    return [...anyForm, frequency(word.form, 1 - OTHER_FORM_SHARE)];
  }
}
