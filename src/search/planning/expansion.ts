import { tokenize } from '../../analysis/tokens.js';
import { QUERY_WEIGHTS } from '../../engine/ranking.js';
import { anyOf, group, weighted } from '../../query/build.js';
import { literalQuery, toWord } from '../../query/compile.js';
import { urlFilter } from '../../query/filters.js';
import { listTerms, type Syntax, type Term, wordsOf } from '../../query/syntax.js';
import type { Phrase, Query, Word } from '../../query/tree.js';
import type { Synonyms, SynonymsByTerm } from './synonyms.js';

const HYPHENATED = /^\p{L}+[-‐‑]\p{L}+$/u;

function takesAnyForm(term: Term): boolean {
  return term.words.every((word) => word?.match === 'lemma');
}

/** The runs of terms that stand side by side and may be widened. What is excluded is taken literally. */
function runsOf(node: Syntax): Term[][] {
  if (node.kind === 'term') return takesAnyForm(node) ? [[node]] : [];
  if (node.kind === 'required') return runsOf(node.operand);
  if (node.kind === 'binary') return [...runsOf(node.left), ...runsOf(node.right)];
  if (node.kind !== 'sequence') return [];
  const runs: Term[][] = [[]];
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

/** What else a term finds: its synonyms, `email` for `e-mail`, and the document at a pasted address. */
export class QueryExpansion {
  private constructor(
    private readonly synonyms: SynonymsByTerm,
    private readonly wanted: ReadonlySet<Term>,
  ) {}

  static of(root: Syntax, synonyms: Synonyms): QueryExpansion {
    const wanted = listTerms(root).flatMap(({ term, role }) => (role === 'excluded' ? [] : term));
    return new QueryExpansion(synonyms.find(runsOf(root)), new Set(wanted));
  }

  private alternativesOf(term: Term): (Word | Phrase)[] {
    if (!this.wanted.has(term)) return [];
    const alternatives = [...(this.synonyms.get(term) ?? [])];
    if (term.words.length > 1 && takesAnyForm(term) && HYPHENATED.test(term.text)) {
      const forms = wordsOf(term).map((word) => word.form);
      alternatives.push(toWord({ form: forms.join(''), match: 'lemma' }));
    }
    return term.zone ? alternatives.map((pattern) => ({ ...pattern, zone: term.zone })) : alternatives;
  }

  /** The words and phrases to mark for a term. */
  patternsOf(term: Term): (Word | Phrase)[] {
    return [literalQuery(term), ...this.alternativesOf(term)];
  }

  readonly queryOf = (term: Term): Query => {
    const others = this.alternativesOf(term).map((pattern) => weighted(QUERY_WEIGHTS.synonym, pattern));
    if (term.address && !term.zone) others.push(documentAt(term.address));
    return anyOf([literalQuery(term), ...others]);
  };
}
