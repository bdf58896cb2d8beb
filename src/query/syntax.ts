import type { Span } from '../core/document.js';
import type { Near, Query, QueryZone, Word } from './tree.js';

/** A word with its place in the query's text. */
export interface TypedWord {
  readonly form: string;
  readonly match: Word['match'];
  readonly start: number;
  readonly end: number;
}

/** One word, words joined by punctuation such as `AB-1234/5`, a number or date with blanks in it, or a quoted phrase. */
export interface QueryTerm {
  readonly kind: 'term';
  /** Never empty. `null` is the `*` of a quoted phrase. */
  readonly words: readonly (TypedWord | null)[];
  /** From its first word to its last, as typed. */
  readonly text: string;
  /** The run of characters that it was cut from, with all its punctuation but without quotes. */
  readonly source: Span;
  readonly isQuoted: boolean;
  readonly zone?: QueryZone;
  /** Set for a pasted URL, which also finds the document that has it. */
  readonly address?: string;
}

export type Distance = Pick<Near, 'unit' | 'min' | 'max' | 'negated'>;

/** What an operator between two operands asks for: `|`, `&&`, `~~`, `<<`, or a distance. */
export type Relation = 'or' | 'and' | 'without' | 'within' | Distance;

/** A query as it was written. `compile` turns it into the tree that engines run. */
export type Syntax =
  | QueryTerm
  | { readonly kind: 'condition'; readonly query: Query }
  | { readonly kind: 'required' | 'excluded'; readonly operand: Syntax }
  | { readonly kind: 'sequence'; readonly items: readonly Syntax[] }
  | { readonly kind: 'binary'; readonly relation: Relation; readonly left: Syntax; readonly right: Syntax };

export function wordsOf(term: QueryTerm): TypedWord[] {
  return term.words.filter((word) => word !== null);
}

/** A term that no quote, zone or operator has touched. */
export function isPlain(node: Syntax): boolean {
  if (node.kind !== 'term' || node.isQuoted || node.zone) return false;
  return node.words.every((word) => word?.match === 'lemma');
}

export interface TermUse {
  readonly term: QueryTerm;
  /** `excluded` wins over `required`. */
  readonly role: 'wanted' | 'required' | 'excluded';
}

function excludesRight(relation: Relation): boolean {
  return typeof relation === 'string' ? relation === 'without' : relation.negated;
}

/** All the terms, in typed order. */
export function listTerms(root: Syntax): TermUse[] {
  const uses: TermUse[] = [];
  function visit(node: Syntax, role: TermUse['role']): void {
    switch (node.kind) {
      case 'term':
        uses.push({ term: node, role });
        break;
      case 'required':
      case 'excluded':
        visit(node.operand, role === 'excluded' ? role : node.kind);
        break;
      case 'sequence':
        for (const item of node.items) visit(item, role);
        break;
      case 'binary':
        visit(node.left, role);
        visit(node.right, excludesRight(node.relation) ? 'excluded' : role);
    }
  }
  visit(root, 'wanted');
  return uses;
}
