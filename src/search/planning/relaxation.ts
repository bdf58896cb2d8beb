import { QUERY_WEIGHTS } from '../../engine/ranking.js';
import { allOf, anyOf, group, weighted } from '../../query/build.js';
import { compile, toWord } from '../../query/compile.js';
import { isStopWord } from '../../query/stop-words.js';
import { isPlain, listTerms, type QueryTerm, type Syntax, wordsOf } from '../../query/syntax.js';
import type { Query, Word } from '../../query/tree.js';

/** A query of plain words is relaxed when fewer documents than this have them all. */
export const ENOUGH_RESULTS = 10;

/** Words such as `boundary-layer` or `and/or` mean something apart, unlike the pieces of `AB-1234/5`. */
const JOINED_WORDS = /^\p{L}+(?:[-‐‑–/:'’]\p{L}+)+$/u;

export interface Relaxation {
  /** It is used when the strict query finds fewer documents than this. */
  readonly below: number;
  readonly query: Query;
  /** What a result may lack, each with the text that was typed for it. */
  readonly spared: readonly { readonly text: string; readonly query: Query }[];
  /** The parts of phrases, which now match alone. */
  readonly looseWords: readonly Word[];
}

interface RelaxationInput {
  readonly items: readonly Syntax[];
  readonly stopWords: ReadonlySet<Syntax>;
  /** Quotes, `&` and distances are the writer's punctuation, not demands. */
  readonly isProse: boolean;
  readonly queryOf: (term: QueryTerm) => Query;
}

/** `+word`, `-word` and filters hold in a text of any length. */
function isDemand(node: Syntax): boolean {
  if (node.kind === 'binary') return typeof node.relation === 'string' || node.relation.negated;
  return node.kind !== 'term' || node.zone !== undefined;
}

function looseWordsOf(term: QueryTerm): Word[] {
  const comesApart = term.isQuoted || (term.words.length > 1 && JOINED_WORDS.test(term.text));
  const words = comesApart ? wordsOf(term).filter(({ form }) => form.length > 1 && !isStopWord(form)) : [];
  return words.map(({ form }) => toWord({ form, match: 'lemma' }));
}

/** A word that is typed several times is searched for once, and weighs more. */
function countRepeats(
  terms: readonly QueryTerm[],
  stopWords: ReadonlySet<Syntax>,
): { term: QueryTerm; count: number }[] {
  const repeats = new Map<string, { term: QueryTerm; count: number }>();
  for (const term of terms) {
    const key = `${stopWords.has(term)} ${term.words.map((word) => word?.form).join(' ')}`;
    const known = repeats.get(key) ?? { term, count: 0 };
    known.count++;
    repeats.set(key, known);
  }
  return [...repeats.values()];
}

function hasWantedWord(items: readonly Syntax[]): boolean {
  return items.some((item) => listTerms(item).some(({ role }) => role !== 'excluded'));
}

/** The query that also finds documents with only some of the plain words. Undefined if it is no wider. */
export function relax({ items, stopWords, isProse, queryOf }: RelaxationInput): Relaxation | undefined {
  const isSpared = (item: Syntax) => isPlain(item) || (isProse && !isDemand(item));
  const kept = items.filter((item) => !isSpared(item));
  const sparedTerms = items.filter(isSpared).flatMap((item) => listTerms(item).map(({ term }) => term));
  const terms = countRepeats(sparedTerms, stopWords);
  const looseWords = terms.flatMap(({ term }) => looseWordsOf(term));
  const isAnchored = hasWantedWord(kept);
  if (terms.length + looseWords.length + Number(isAnchored) < 2) return undefined;

  const spared = terms.map(({ term, count }) => {
    const query = queryOf(term);
    const phraseWeight = looseWordsOf(term).length > 0 ? QUERY_WEIGHTS.wholeOfLooseWords : 1;
    const ranked = weighted(phraseWeight * count, query);
    return { text: term.text, query, ranked, isStopWord: stopWords.has(term) };
  });
  const meaningful = [...spared.flatMap((term) => (term.isStopWord ? [] : term.ranked)), ...looseWords];
  const small = spared.flatMap((term) => (term.isStopWord ? term.ranked : []));
  const required = kept.length > 0 ? [allOf(kept.map((item) => compile(item, queryOf)))] : [];
  // Filters, exclusions and stop words are no reason to show a document: it needs a word that matters.
  const query = isAnchored
    ? group({ required, optional: [...meaningful, ...small] })
    : needingOneOf(meaningful, required, small);
  const isWordsOnly = kept.length === 0 && terms.length > 1;
  return { below: isWordsOnly ? ENOUGH_RESULTS : 1, query, spared, looseWords };
}

function needingOneOf(
  meaningful: readonly Query[],
  required: readonly Query[],
  optional: readonly Query[],
): Query {
  if (required.length + optional.length === 0) return anyOf(meaningful);
  return group({ required: [anyOf(meaningful), ...required], optional });
}
