import { MAX_SENTENCE_WORDS } from '../../../analysis/tokenizer.js';
import type { Zone } from '../../../analysis/zones.js';
import type { Near, Phrase, Positional, QueryZone, Word } from '../../../query/tree.js';
import type { Clause } from '../client/clauses.js';
import {
  hasWildcard,
  MAX_SENTENCE_REACH,
  ONE_WORD_SENTENCE,
  SENTENCE_END,
  SENTENCE_START,
  termsOf,
  wildcardClause,
  zoneTerm,
} from '../layout/terms.js';

export type PositionalField = 'words' | 'anchors';

const ANY_DISTANCE = 2 ** 30;
const OUTSIDE_BODY: readonly Zone[] = ['title', 'description', 'path'];

function inOrder(clauses: readonly Clause[], slop: number): Clause {
  return clauses.length === 1 ? clauses[0] : { span_near: { clauses, slop, in_order: true } };
}

function oneOf(clauses: readonly Clause[]): Clause {
  return clauses.length === 1 ? clauses[0] : { span_or: { clauses } };
}

function within(big: Clause, little: Clause): Clause {
  return { span_within: { big, little } };
}

function outside(exclude: Clause, include: Clause): Clause {
  return { span_not: { include, exclude } };
}

function areAllKnown(clauses: readonly (Clause | undefined)[]): clauses is Clause[] {
  return !clauses.includes(undefined);
}

/** True if each place of the node is one word long. */
function hasShortPlaces(node: Positional): boolean {
  if (node.kind === 'either') return node.alternatives.every(hasShortPlaces);
  if (node.kind === 'near') return hasShortPlaces(node.negated ? node.left : node.right);
  return node.kind === 'word';
}

/**
 * Positional nodes as Lucene's span queries over one field. Spans cannot say all that a `Near` can:
 * where they would not give exactly its documents, the answer is undefined.
 */
export class Spans {
  constructor(
    private readonly field: PositionalField,
    private readonly languages: readonly string[],
  ) {}

  near(node: Near): Clause | undefined {
    return node.unit === 'sentence' ? this.starts(node) : this.wordsApart(node);
  }

  sequence({ words, zone }: Pick<Phrase, 'words' | 'zone'>): Clause {
    const [first, ...rest] = words.map((word) => (word ? this.word(word) : this.gap(1)));
    // A phrase lies in one block, and so in the zone of its first word.
    return inOrder([this.inZone(first, zone), ...rest], 0);
  }

  /** The first word of each of the node's places. */
  private starts(node: Positional): Clause | undefined {
    switch (node.kind) {
      case 'word':
        return this.sequence({ words: [node], zone: node.zone });
      case 'phrase':
        return this.phraseStarts(node);
      case 'either': {
        const alternatives = node.alternatives.map((alternative) => this.starts(alternative));
        return alternatives.length > 0 && areAllKnown(alternatives) ? oneOf(alternatives) : undefined;
      }
      case 'near':
        return node.unit === 'sentence' ? this.sentencesApart(node) : undefined;
    }
  }

  /** The first word is told by its form, so it must not come again inside the phrase. */
  private phraseStarts(phrase: Phrase): Clause | undefined {
    const [first, ...rest] = phrase.words;
    if (first?.match !== 'exact') return undefined;
    if (!rest.every((word) => word?.match === 'exact' && word.form !== first.form)) return undefined;
    return within(this.sequence(phrase), this.word(first));
  }

  /** Two words are at most N sentences apart if some run of N + 1 sentences holds both. */
  private sentencesApart({ min, max, negated, ...node }: Near): Clause | undefined {
    const [left, right] = [this.starts(node.left), this.starts(node.right)];
    if (!left || !right || min !== -max || max < 0 || max > MAX_SENTENCE_REACH) return undefined;
    const run = inOrder(new Array(max + 1).fill(this.sentence()), ANY_DISTANCE);
    const runsWith = (little: Clause) => ({ span_containing: { big: run, little } });
    return negated ? outside(runsWith(right), left) : within(runsWith(left), right);
  }

  /** Lucene pairs each first operand with only the nearest second one: right documents, but not all places. */
  private wordsApart({ min, max, negated, ...node }: Near): Clause | undefined {
    const [lefts, rights] = [this.operands(node.left), this.operands(node.right)];
    if (negated || !areAllKnown(lefts) || !areAllKnown(rights)) return undefined;
    const pairs = lefts.flatMap((left) =>
      rights.flatMap((right) => [...this.pair(left, right, min, max), ...this.pair(right, left, -max, -min)]),
    );
    return pairs.length > 0 ? within(this.sentence(), oneOf(pairs)) : undefined;
  }

  /** The node's places, split so that those of one clause have one length, as pairing needs. */
  private operands(node: Positional): (Clause | undefined)[] {
    if (hasShortPlaces(node)) return [this.starts(node)];
    if (node.kind === 'either') return node.alternatives.flatMap((alternative) => this.operands(alternative));
    return [node.kind === 'phrase' ? this.sequence(node) : undefined];
  }

  private pair(first: Clause, second: Clause, min: number, max: number): Clause[] {
    const least = Math.max(min, 1);
    const most = Math.min(max, MAX_SENTENCE_WORDS);
    if (least > most) return [];
    return [inOrder(least > 1 ? [first, this.gap(least - 1), second] : [first, second], most - least)];
  }

  private word(word: Word): Clause {
    if (hasWildcard(word)) return { span_multi: { match: wildcardClause(this.field, word) } };
    return this.terms(termsOf(word, this.languages));
  }

  private inZone(word: Clause, zone: QueryZone | undefined): Clause {
    if (zone === undefined || this.field === 'anchors') return word;
    if (zone === 'anchor') return outside(word, word);
    if (zone === 'text') return outside(this.terms(OUTSIDE_BODY.map(zoneTerm)), word);
    return within(this.terms([zoneTerm(zone)]), word);
  }

  private sentence(): Clause {
    const longer = inOrder([this.terms([SENTENCE_START]), this.terms([SENTENCE_END])], MAX_SENTENCE_WORDS);
    return oneOf([longer, this.terms([ONE_WORD_SENTENCE])]);
  }

  private gap(width: number): Clause {
    return { span_gap: { [this.field]: width } };
  }

  private terms(values: readonly string[]): Clause {
    return oneOf(values.map((value) => ({ span_term: { [this.field]: value } })));
  }
}
