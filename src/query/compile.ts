import { allOf, anyOf, not, weighted } from './build.js';
import { atDistance } from './distance.js';
import type { Relation, Syntax, Term, TypedWord } from './syntax.js';
import type { Phrase, Query, QueryZone, Word } from './tree.js';

export function toWord({ form, match }: Pick<TypedWord, 'form' | 'match'>, zone?: QueryZone): Word {
  return zone ? { kind: 'word', form, match, zone } : { kind: 'word', form, match };
}

/** The word or phrase that a term spells, and nothing else. */
export function literalQuery({
  words,
  zone,
}: Pick<Term, 'zone'> & { words: readonly (Pick<TypedWord, 'form' | 'match'> | null)[] }): Word | Phrase {
  if (words.length === 1 && words[0]) return toWord(words[0], zone);
  const phrase: Phrase = { kind: 'phrase', words: words.map((word) => word && toWord(word)) };
  return zone ? { ...phrase, zone } : phrase;
}

function relate(left: Query, relation: Relation, right: Query): Query {
  switch (relation) {
    case 'or':
      return anyOf([left, right]);
    case 'and':
      return allOf([left, right]);
    case 'without':
      return allOf([left, not(right)]);
    case 'within':
      return allOf([left, weighted(0, right)]);
    default:
      return atDistance(left, right, relation);
  }
}

/** Turns what was written into the tree that engines run. `queryOf` may widen a term, as by synonyms. */
export function compile(node: Syntax, queryOf: (term: Term) => Query = literalQuery): Query {
  switch (node.kind) {
    case 'term':
      return queryOf(node);
    case 'condition':
      return node.query;
    case 'required':
      return compile(node.operand, queryOf);
    case 'excluded':
      return not(compile(node.operand, queryOf));
    case 'sequence':
      return allOf(node.items.map((item) => compile(item, queryOf)));
    case 'binary':
      return relate(compile(node.left, queryOf), node.relation, compile(node.right, queryOf));
  }
}
