import { tokenize } from '../../analysis/tokens.js';
import { QUERY_WEIGHTS } from '../../engine/ranking.js';
import { anyOf, group, weighted } from '../../query/build.js';
import { literalQuery, toWord } from '../../query/compile.js';
import { urlFilter } from '../../query/filters.js';
import { listTerms, type QueryTerm, type Syntax } from '../../query/syntax.js';
import type { Phrase, Query, Word } from '../../query/tree.js';
import { findVariants, type Variant, type VariantsByTerm } from '../variants.js';
import type { View } from '../view.js';
import type { Synonyms, SynonymsByTerm } from './synonyms.js';

function takesAnyForm(term: QueryTerm): boolean {
  return term.words.every((word) => word?.match === 'lemma');
}

/** The runs of terms that stand side by side and may be expanded. `-word` is taken literally. */
function runsOf(node: Syntax): QueryTerm[][] {
  if (node.kind === 'term') return takesAnyForm(node) ? [[node]] : [];
  if (node.kind === 'required') return runsOf(node.operand);
  if (node.kind === 'binary') return [...runsOf(node.left), ...runsOf(node.right)];
  if (node.kind !== 'sequence') return [];
  const runs: QueryTerm[][] = [[]];
  for (const item of node.items) {
    if (item.kind === 'term' && takesAnyForm(item)) runs[runs.length - 1].push(item);
    else runs.push(...runsOf(item), []);
  }
  return runs;
}

/** A filter adds no score, so the words of the address lift its document above those that mention it. */
function documentAt(address: string): Query {
  const value = address.replace(/#.*/s, '');
  const spellings = [value, value.endsWith('/') ? value.slice(0, -1) : `${value}/`];
  const words = tokenize(value).map(({ form }) => toWord({ form, match: 'exact' }));
  return group({
    required: [anyOf(spellings.map((spelling) => urlFilter({ value: spelling, isPrefix: false })))],
    optional: [weighted(QUERY_WEIGHTS.ownAddress, anyOf(words))],
  });
}

/** What else a term finds: its synonyms, its other spellings, and the document at a pasted address. */
export class QueryExpansion {
  private constructor(
    private readonly synonyms: SynonymsByTerm,
    readonly variants: VariantsByTerm,
  ) {}

  static async of(
    text: string,
    root: Syntax,
    synonyms: Synonyms,
    { searcher }: View,
  ): Promise<QueryExpansion> {
    const excluded = new Set(
      listTerms(root)
        .filter(({ role }) => role === 'excluded')
        .map(({ term }) => term),
    );
    const runs = runsOf(root).filter((run) => run.length > 0 && !excluded.has(run[0]));
    return new QueryExpansion(synonyms.find(runs), await findVariants(text, runs, searcher));
  }

  private alternativesOf(term: QueryTerm): Variant[] {
    const synonyms = (this.synonyms.get(term) ?? []).map((pattern) => ({
      pattern: term.zone ? { ...pattern, zone: term.zone } : pattern,
      weight: QUERY_WEIGHTS.synonym,
    }));
    return [...synonyms, ...(this.variants.get(term) ?? [])];
  }

  /** The words and phrases to mark for a term. */
  patternsOf(term: QueryTerm): (Word | Phrase)[] {
    return [literalQuery(term), ...this.alternativesOf(term).map(({ pattern }) => pattern)];
  }

  readonly queryOf = (term: QueryTerm): Query => {
    const others = this.alternativesOf(term).map(({ pattern, weight }) => weighted(weight, pattern));
    if (term.address && !term.zone) others.push(documentAt(term.address));
    return anyOf([literalQuery(term), ...others]);
  };
}
