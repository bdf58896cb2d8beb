/**
 * Finds the other spellings of a query's terms whose words the visible documents hold, and weighs them so that
 * the typed spelling ranks first. `user name` gets `getUserName` as a variant of both its terms.
 */
import type { IndexSearcher } from '../engine/engine.js';
import { wordKey } from '../engine/matching/words.js';
import { literalQuery, toWord } from '../query/compile.js';
import { isStopWord } from '../query/stop-words.js';
import { type QueryTerm, wordsOf } from '../query/syntax.js';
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

export type VariantsByTerm = ReadonlyMap<QueryTerm, readonly Variant[]>;

type Statistics = Pick<IndexSearcher, 'countDocuments' | 'idfsOf'>;

/** One term, or neighbours that may be one in a document. */
interface Stretch {
  readonly terms: readonly QueryTerm[];
  /** The fewest documents that hold one of its typed words. */
  readonly leastCount: number;
  readonly lattices: readonly Lattice[];
  /** Those of all the lattices. */
  readonly words: readonly Word[];
}

/** Asks the index once about each distinct word, and gives the answers in the order of `words`. */
async function lookUp(
  words: readonly Word[],
  measure: (words: readonly Word[]) => Promise<number[]>,
): Promise<number[]> {
  const distinct: Word[] = [];
  const indexByKey = new Map<string, number>();
  const indexes = words.map((word) => {
    const key = wordKey(word);
    const index = indexByKey.get(key) ?? distinct.push(word) - 1;
    indexByKey.set(key, index);
    return index;
  });
  const values = distinct.length > 0 ? await measure(distinct) : [];
  return indexes.map((index) => values[index]);
}

function typedWords(terms: readonly QueryTerm[]): Word[] {
  const words: Word[] = [];
  for (const term of terms) for (const word of wordsOf(term)) words.push(toWord(word));
  return words;
}

/** Each term, each row of numbers, and each other pair of neighbours. */
function stretchesIn(run: readonly QueryTerm[], isProse: boolean): (readonly QueryTerm[])[] {
  const stretches: QueryTerm[][] = run.map((term) => [term]);
  let numbers: QueryTerm[] = [];
  for (const [index, term] of run.entries()) {
    const next: QueryTerm | undefined = run[index + 1];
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

/** For each term, the fewest documents that hold one of its words. */
async function countTyped(
  terms: readonly QueryTerm[],
  statistics: Statistics,
): Promise<Map<QueryTerm, number>> {
  const counts = await lookUp(typedWords(terms), (words) =>
    statistics.countDocuments(words, COMMON_WORD_DOCUMENTS.keyword),
  );
  return new Map(terms.map((term) => [term, Math.min(...counts.splice(0, wordsOf(term).length))]));
}

async function stretchesOf(
  query: string,
  runs: readonly (readonly QueryTerm[])[],
  statistics: Statistics,
): Promise<Stretch[]> {
  const isProse = runs.some((run) => run.length > MAX_KEYWORD_TERMS);
  const commonFrom = isProse ? COMMON_WORD_DOCUMENTS.prose : COMMON_WORD_DOCUMENTS.keyword;
  const counts = await countTyped(runs.flat(), statistics);
  const stretches: Stretch[] = [];
  let lookUps = 0;
  for (const terms of runs.flatMap((run) => stretchesIn(run, isProse))) {
    const leastCount = Math.min(...terms.map((term) => counts.get(term) ?? 0));
    const lattices = variantsOf(query, terms, leastCount >= commonFrom);
    const words: Word[] = [];
    for (const lattice of lattices) for (const { word } of lattice) words.push(word);
    if (words.length > 0) stretches.push({ terms, leastCount, lattices, words });
    lookUps += words.length;
  }
  if (lookUps <= MAX_LOOKUPS) return stretches;
  return withinBudget(stretches, MAX_LOOKUPS, ({ words }) => new Set(words.map(wordKey)).size);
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
  runs: readonly (readonly QueryTerm[])[],
  statistics: Statistics,
): Promise<VariantsByTerm> {
  const variants = new Map<QueryTerm, Variant[]>();
  const stretches = await stretchesOf(query, runs, statistics);
  const sought = stretches.flatMap(({ words }) => words);
  const counts = await lookUp(sought, (words) => statistics.countDocuments(words, 1));
  const held = new Set(sought.filter((_, index) => counts[index] > 0));
  const exists = (word: Word) => held.has(word);
  const existing = stretches
    .filter(({ words }) => words.some(exists))
    .flatMap((stretch) => {
      const typed = typedWords(stretch.terms);
      return spellingsOf(stretch, exists).map((words) => ({ stretch, typed, words }));
    });
  if (existing.length === 0) return variants;

  const found = withinBudget(
    existing,
    MAX_VARIANT_WORDS,
    ({ stretch, words }) => stretch.terms.length * words.length,
  );
  const weighed = found.flatMap(({ typed, words }) => [...typed, ...words]);
  const idfs = await lookUp(weighed, (words) => statistics.idfsOf(words));
  const idfByWord = new Map(weighed.map((word, index) => [word, idfs[index]]));
  const idfOf = (words: readonly Word[]) => words.reduce((sum, word) => sum + (idfByWord.get(word) ?? 0), 0);
  for (const { stretch, typed, words } of found) {
    // With no typed spelling to rank above it, a variant stands for the term in full.
    const share = stretch.leastCount > 0 ? VARIANT_WEIGHT : 1;
    const weight = (share * Math.min(1, idfOf(typed) / idfOf(words))) / stretch.terms.length;
    for (const term of stretch.terms) {
      const pattern = literalQuery({ words, zone: term.zone });
      variants.set(term, [...(variants.get(term) ?? []), { pattern, weight }]);
    }
  }
  return variants;
}
