import type {
  DateFilter,
  Filter,
  Group,
  Near,
  Phrase,
  Positional,
  Query,
  Word,
} from '../../../query/tree.js';
import { filterAccepts } from '../../fields.js';
import { asLinkTextQuery } from '../../matching/words.js';
import { allOf, anyOf, type Clause, MATCH_NONE, prefix, term, terms } from '../client/clauses.js';
import { filterTerm, hasWildcard, termsOf, wildcardClause } from '../layout/terms.js';
import { type PositionalField, Spans } from './spans.js';

/** A long holds more, but JSON from here does not. */
function clampTime(time: number): number {
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(time, Number.MAX_SAFE_INTEGER));
}

function fieldOf(node: Positional): PositionalField {
  return asLinkTextQuery(node) ? 'anchors' : 'words';
}

/** The word's own zone is not read. */
export function holdsWord(
  word: Word,
  languages: readonly string[],
  field: PositionalField = 'words',
): Clause {
  if (hasWildcard(word)) return wildcardClause(field, word);
  const values = termsOf(word, languages);
  return values.length === 1 ? term(field, values[0]) : terms(field, values);
}

export function isPlainWord(query: Query): query is Word {
  return query.kind === 'word' && query.zone === undefined && !hasWildcard(query);
}

/**
 * Translates a query tree into the filter that selects its documents. A `Near` that span queries
 * cannot express is noted as undecided, and the filter is too wide until `decide` is told its documents.
 */
export class FilterTranslator {
  readonly undecided = new Map<Near, Clause>();
  readonly #decided = new Map<Near, Clause>();

  constructor(
    readonly areas: ReadonlyMap<string, Clause>,
    readonly languages: readonly string[],
    /** The documents whose link text must match nothing. */
    readonly withoutLinkText?: Clause,
  ) {}

  decide(node: Near, documents: Clause): void {
    this.#decided.set(node, documents);
    this.undecided.delete(node);
  }

  /** Under an exclusion, an undecided node has to match too little for the whole to match too much. */
  matches(query: Query, isExcluded = false): Clause {
    switch (query.kind) {
      case 'word':
        return this.#withdrawLinkText(query, this.#word(query));
      case 'phrase':
        return this.#withdrawLinkText(query, this.#phrase(query));
      case 'either':
        return this.#anyOf(query.alternatives, isExcluded);
      case 'near':
        return this.#withdrawLinkText(query, this.#near(query, isExcluded));
      case 'group':
        return this.#group(query, isExcluded);
      case 'weighted':
        return this.matches(query.child, isExcluded);
      case 'filter':
        return this.#filter(query);
      case 'date':
        return this.#date(query);
      case 'documents':
        return terms('id', [...query.scores.keys()]);
    }
  }

  #withdrawLinkText(node: Positional, clause: Clause): Clause {
    const { withoutLinkText } = this;
    return withoutLinkText && fieldOf(node) === 'anchors' ? allOf([clause], [withoutLinkText]) : clause;
  }

  #word(word: Word): Clause {
    const { zone } = word;
    if (zone !== undefined && zone !== 'anchor') return this.#spans(word).sequence({ words: [word], zone });
    return holdsWord(word, this.languages, fieldOf(word));
  }

  #phrase(phrase: Phrase): Clause {
    const forms = phrase.words.flatMap((word) => (word?.match === 'exact' ? [word.form] : []));
    const isPlain = phrase.zone === undefined && forms.length === phrase.words.length;
    return isPlain ? { match_phrase: { words: forms.join(' ') } } : this.#spans(phrase).sequence(phrase);
  }

  #near(node: Near, isExcluded: boolean): Clause {
    const exact = this.#decided.get(node) ?? this.#spans(node).near(node);
    if (exact) return exact;
    const needed = node.negated ? [node.left] : [node.left, node.right];
    const candidates = allOf(needed.map((operand) => this.matches(operand)));
    this.undecided.set(node, candidates);
    return isExcluded ? MATCH_NONE : candidates;
  }

  #group({ required, optional, excluded }: Group, isExcluded: boolean): Clause {
    const needed = required.map((child) => this.matches(child, isExcluded));
    if (required.length === 0 && optional.length > 0) needed.push(this.#anyOf(optional, isExcluded));
    return allOf(
      needed,
      excluded.map((child) => this.matches(child, !isExcluded)),
    );
  }

  /** Plain words go into one clause, since a query may hold only so many. */
  #anyOf(queries: readonly Query[], isExcluded: boolean): Clause {
    const children = queries.map((query) => (query.kind === 'weighted' ? query.child : query));
    const values = children.filter(isPlainWord).flatMap((word) => termsOf(word, this.languages));
    const others = children
      .filter((child) => !isPlainWord(child))
      .map((child) => this.matches(child, isExcluded));
    return anyOf(values.length > 0 ? [terms('words', values), ...others] : others);
  }

  #filter(filter: Filter): Clause {
    const { field, value, isPrefix } = filter;
    if (field !== 'area') return (isPrefix ? prefix : term)('filters', filterTerm(field, value));
    return anyOf([...this.areas].flatMap(([name, clause]) => (filterAccepts(filter, name) ? [clause] : [])));
  }

  #date({ from, to }: DateFilter): Clause {
    return { range: { modified: { gte: clampTime(from), lte: clampTime(to) } } };
  }

  #spans(node: Positional): Spans {
    return new Spans(fieldOf(node), this.languages);
  }
}
