/**
 * From the syntax of a query to the tree that engines run. Every operator takes any operands, so
 * compiling never fails: `(a lang:ru) /2 b` becomes a `Near` of the two words, beside the filter.
 */
import { allOf, anyOf, isConjunction, isDisjunction, not, weighted } from './build.js';
import type { Distance, QueryTerm, Relation, Syntax, TypedWord } from './syntax.js';
import type { Phrase, Positional, Query, QueryZone, Word } from './tree.js';

export function toWord({ form, match }: Pick<TypedWord, 'form' | 'match'>, zone?: QueryZone): Word {
  return zone ? { kind: 'word', form, match, zone } : { kind: 'word', form, match };
}

/** The word or phrase that a term spells, and nothing else. */
export function literalQuery({
  words,
  zone,
}: Pick<QueryTerm, 'zone'> & { words: readonly (Pick<TypedWord, 'form' | 'match'> | null)[] }):
  | Word
  | Phrase {
  if (words.length === 1 && words[0]) return toWord(words[0], zone);
  const phrase: Phrase = { kind: 'phrase', words: words.map((word) => word && toWord(word)) };
  return zone ? { ...phrase, zone } : phrase;
}

const SAME_SENTENCE: Distance = { unit: 'sentence', min: 0, max: 0, negated: false };

/** An operand of a distance: what has places in a text, and what can only hold for a whole document. */
interface Operand {
  readonly places?: Positional;
  readonly conditions: readonly Query[];
}

/** Pairs neighbours first, so that the tree stays shallow however many words a bracket holds. */
function inOneSentence(parts: readonly Positional[]): Positional | undefined {
  const middle = parts.length >> 1;
  if (middle === 0) return parts[0];
  const [left, right] = [inOneSentence(parts.slice(0, middle)), inOneSentence(parts.slice(middle))];
  return left && right && { kind: 'near', left, right, ...SAME_SENTENCE };
}

function placesOf(operands: readonly Operand[]): Positional[] {
  return operands.flatMap((operand) => operand.places ?? []);
}

function asOperand(query: Query): Operand {
  if (query.kind === 'filter' || query.kind === 'date' || query.kind === 'documents')
    return { conditions: [query] };
  if (query.kind === 'weighted') return asOperand(query.child);
  if (query.kind !== 'group') return { places: query, conditions: [] };
  if (isConjunction(query)) {
    const parts = query.required.map(asOperand);
    const conditions = [...parts.flatMap((part) => part.conditions), ...query.excluded.map(not)];
    return { places: inOneSentence(placesOf(parts)), conditions };
  }
  const parts = isDisjunction(query) ? query.optional.map(asOperand) : [];
  const alternatives = [...new Map(placesOf(parts).map((node) => [JSON.stringify(node), node])).values()];
  if (alternatives.length === 0) return { conditions: [query] };
  const isAllPlaces = parts.every((part) => part.conditions.length === 0);
  return { places: { kind: 'either', alternatives }, conditions: isAllPlaces ? [] : [query] };
}

/**
 * Joins any two queries by a distance. Words in brackets must then share a sentence, while filters
 * and exclusions among them go on to apply to the whole document.
 */
function atDistance(leftQuery: Query, rightQuery: Query, distance: Distance): Query {
  const left = asOperand(leftQuery);
  const right = asOperand(rightQuery);
  if (!left.places || !right.places) {
    return allOf([leftQuery, distance.negated ? not(rightQuery) : rightQuery]);
  }
  const near: Positional = { kind: 'near', left: left.places, right: right.places, ...distance };
  return allOf([near, ...left.conditions, ...(distance.negated ? [] : right.conditions)]);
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

/** Turns what was written into the tree that engines run. `queryOf` may expand a term, as by synonyms. */
export function compile(node: Syntax, queryOf: (term: QueryTerm) => Query = literalQuery): Query {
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
