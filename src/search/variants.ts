/**
 * Finds the other spellings of a query's terms whose words the visible documents hold, and weighs them so that
 * the typed spelling ranks first. `user name` gets `getUserName` as a variant of both its terms.
 */
import type { IndexSearcher } from '../engine/engine.js';
import { wordKey } from '../engine/matching/words.js';
import { literalQuery, toWord } from '../query/compile.js';
import { isStopWord } from '../query/stop-words.js';
import { type Term, wordsOf } from '../query/syntax.js';
import type { Phrase, Word } from '../query/tree.js';
import { isNumeric, type Lattice, shortestPaths, variantsOf } from '../query/variants.js';

/** A variant that is as rare as the typed spelling, or rarer, earns this share of its score. */
const VARIANT_WEIGHT = 0.25;
/** A word in so many documents has enough results of its own: ten pages of them, or one among the many words of prose. */
const COMMON_WORD_DOCUMENTS = { keyword: 100, prose: 10 };
/** A longer run of terms is prose, in which neighbours are not joined unless they make a code. */
const MAX_KEYWORD_TERMS = 5;
/** For a whole query. OpenSearch allows 1,024 clauses. */
const MAX_LOOKUPS = 800;
const MAX_VARIANT_WORDS = 200;

export interface Variant {
  readonly pattern: Word | Phrase;
  readonly weight: number;
}

export type VariantsByTerm = ReadonlyMap<Term, readonly Variant[]>;

type Statistics = Pick<IndexSearcher, 'countDocuments' | 'idfsOf'>;

/** One term, or neighbours that may be one in a document. */
interface Stretch {
  readonly terms: readonly Term[];
  readonly lattices: readonly Lattice[];
}

async function lookUp(
  words: readonly Word[],
  measure: (words: readonly Word[]) => Promise<number[]>,
): Promise<(word: Word) => number> {
  const distinct = new Map(words.map((word) => [wordKey(word), word]));
  const values = distinct.size > 0 ? await measure([...distinct.values()]) : [];
  const byKey = new Map([...distinct.keys()].map((key, index) => [key, values[index]]));
  return (word) => byKey.get(wordKey(word)) ?? 0;
}

function typedWords(terms: readonly Term[]): Word[] {
  return terms.flatMap(wordsOf).map((word) => toWord(word));
}

/** Each term, each row of numbers, and each other pair of neighbours. */
function stretchesIn(run: readonly Term[], isProse: boolean): (readonly Term[])[] {
  const stretches: Term[][] = run.map((term) => [term]);
  let numbers: Term[] = [];
  for (const [index, term] of run.entries()) {
    const next: Term | undefined = run[index + 1];
    numbers = isNumeric(term) ? [...numbers, term] : [];
    if (next && isNumeric(term) && isNumeric(next)) continue;
    if (numbers.length > 1) stretches.push(numbers);
    if (!next || next.zone !== term.zone) continue;
    const pair = [term, next];
    const isCode =
      pair.some(({ text }) => /\d/.test(text)) && !typedWords(pair).some(({ form }) => isStopWord(form));
    if (!isProse || isCode) stretches.push(pair);
  }
  return stretches;
}

function withinBudget<Item>(items: readonly Item[], budget: number, costOf: (item: Item) => number): Item[] {
  let left = budget;
  return items.filter((item) => {
    const cost = costOf(item);
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

function wordsOfLattices({ lattices }: Stretch): Word[] {
  return lattices.flat().map((edge) => edge.word);
}

/** The spellings whose words all exist, but for the typed one. */
function spellingsOf({ terms, lattices }: Stretch, exists: (word: Word) => boolean): Word[][] {
  const formsOf = (words: readonly Word[]) => words.map((word) => word.form).join(' ');
  const paths = lattices.flatMap((lattice) => shortestPaths(lattice, exists));
  const distinct = new Map(paths.map((path) => [formsOf(path), path]));
  distinct.delete(formsOf(typedWords(terms)));
  return [...distinct.values()];
}

/** `runs` are the terms that stand side by side in `query` and may be taken in any spelling. */
export async function findVariants(
  query: string,
  runs: readonly (readonly Term[])[],
  statistics: Statistics,
): Promise<VariantsByTerm> {
  const countDocuments = (words: readonly Word[]) => statistics.countDocuments(words);
  const isProse = runs.some((run) => run.length > MAX_KEYWORD_TERMS);
  const rows = runs.flatMap((run) => stretchesIn(run, isProse));
  const typedCount = await lookUp(typedWords(rows.flat()), countDocuments);
  const commonFrom = isProse ? COMMON_WORD_DOCUMENTS.prose : COMMON_WORD_DOCUMENTS.keyword;
  const all = rows.map((terms): Stretch => {
    const isCommon = typedWords(terms).every((word) => typedCount(word) >= commonFrom);
    return { terms, lattices: variantsOf(query, terms, isCommon) };
  });
  const stretches = withinBudget(
    all,
    MAX_LOOKUPS,
    (stretch) => new Set(wordsOfLattices(stretch).map(wordKey)).size,
  );
  const count = await lookUp(stretches.flatMap(wordsOfLattices), countDocuments);
  const existing = stretches.flatMap((stretch) =>
    spellingsOf(stretch, (word) => count(word) > 0).map((words) => ({ terms: stretch.terms, words })),
  );
  const found = withinBudget(existing, MAX_VARIANT_WORDS, ({ terms, words }) => terms.length * words.length);
  const weighed = found.flatMap(({ terms, words }) => [...typedWords(terms), ...words]);
  const idf = await lookUp(weighed, (words) => statistics.idfsOf(words));
  const idfOf = (words: readonly Word[]) => words.reduce((sum, word) => sum + idf(word), 0);

  const variants = new Map<Term, Variant[]>();
  for (const { terms, words } of found) {
    const typed = typedWords(terms);
    // With no typed spelling to rank above it, a variant stands for the term in full.
    const share = typed.every((word) => typedCount(word) > 0) ? VARIANT_WEIGHT : 1;
    const weight = (share * Math.min(1, idfOf(typed) / idfOf(words))) / terms.length;
    for (const term of terms) {
      const pattern = literalQuery({ words, zone: term.zone });
      variants.set(term, [...(variants.get(term) ?? []), { pattern, weight }]);
    }
  }
  return variants;
}
