/**
 * The query tree that engines run. It says which documents match and holds nothing of how the query was
 * typed: `report -draft` is a `Group` that requires one `Word` and excludes another.
 */

/** `text` is the body with its headings. `anchor` is the text of links that lead to the document. */
export type QueryZone = 'title' | 'heading' | 'description' | 'text' | 'anchor';

/** With no zone, a word matches in the title, description, path, author, keywords and body. Link text only ranks. */
export interface Word {
  readonly kind: 'word';
  /** As analysis gives it: lower case, composed, with е for ё. */
  readonly form: string;
  /**
   * `lemma`: any grammatical form, the typed one ranking higher. `prefix`, `suffix`: any word that begins or
   * ends so. `key`: `form` is a variant key, and any word that has it matches (see `variantKeysOf`).
   */
  readonly match: 'lemma' | 'exact' | 'prefix' | 'suffix' | 'key';
  readonly zone?: QueryZone;
}

/** Words at consecutive positions. `null` stands for any one word and is never first or last. */
export interface Phrase {
  readonly kind: 'phrase';
  /** Their own zones are not read. */
  readonly words: readonly (Word | null)[];
  readonly zone?: QueryZone;
}

/** The places of all the alternatives. It scores as the best of them, so it also suits synonyms. */
export interface Either {
  readonly kind: 'either';
  readonly alternatives: readonly Positional[];
}

/**
 * Two operands at a distance from `min` to `max`; negative means that `right` comes first.
 *
 * In words, both lie in one sentence and do not overlap, and the distance is between their nearest
 * ends, so 1 is adjacency. In sentences, it is between the sentences in which they start: `a & b` is 0 to 0.
 *
 * Its places are those of `right` that have such a `left`, so chains read from left to right.
 * When `negated`, they are those of `left` that have no such `right`.
 * It looks in link text only if all of its words and phrases are in the `anchor` zone.
 */
export interface Near {
  readonly kind: 'near';
  readonly left: Positional;
  readonly right: Positional;
  readonly unit: 'word' | 'sentence';
  readonly min: number;
  readonly max: number;
  readonly negated: boolean;
}

/** A query that matches at places in a document, and so can be an operand of `Near`. */
export type Positional = Word | Phrase | Either | Near;

/**
 * Documents that match all of `required` and none of `excluded`. When nothing is required, one of
 * `optional` must match; with neither, every document does. The scores of what matches add up.
 */
export interface Group {
  readonly kind: 'group';
  readonly required: readonly Query[];
  readonly optional: readonly Query[];
  readonly excluded: readonly Query[];
}

/** Matches as its child does, with the score multiplied. A weight of 0 filters without ranking. */
export interface Weighted {
  readonly kind: 'weighted';
  readonly weight: number;
  readonly child: Query;
}

/**
 * `url` has no scheme; `host` has no port; `rhost` is the host with its labels reversed; `area` is the
 * name that the scope gives; `extension` has no dot; `author` is the form of any word of an author's name.
 */
export type FilterField =
  'url' | 'host' | 'rhost' | 'mime' | 'language' | 'area' | 'extension' | 'author' | `attribute:${string}`;

/** Compares whole values, or their beginnings, in any letter case. It adds nothing to the score. */
export interface Filter {
  readonly kind: 'filter';
  readonly field: FilterField;
  readonly value: string;
  readonly isPrefix: boolean;
}

/** Documents modified in this span, ends included, in milliseconds since 1970. Undated ones never match. */
export interface DateFilter {
  readonly kind: 'date';
  readonly from: number;
  readonly to: number;
}

/** The documents with these `IndexDocument.id`s, each with its score. Boosts multiply it as they do a word's. */
export interface Documents {
  readonly kind: 'documents';
  readonly scores: ReadonlyMap<number, number>;
}

export type Query = Positional | Group | Weighted | Filter | DateFilter | Documents;
