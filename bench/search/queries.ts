import { tokenize } from '../../src/analysis/tokens.js';
import type { IndexDocument } from '../../src/core/document.js';
import type { Query, Word } from '../../src/query/tree.js';
import { seededRandom } from '../support/random.js';

/** Words that a person might type: no numbers, and none of the shortest function words. */
const QUERY_WORD = /^(?:[a-z]{4,20}|[а-я]{4,20})$/;
const FEWEST_WORDS = 2;
const MOST_WORDS = 3;
/** The words of one query come from within this many of each other. */
const NEIGHBOURHOOD = 20;

export type Words = readonly string[];

export interface QuerySet {
  readonly kind: 'all' | 'any' | 'phrase';
  readonly isWarmUp: boolean;
  readonly queries: readonly Words[];
}

export function treeOf(kind: QuerySet['kind'], forms: Words): Query {
  const words = forms.map(
    (form): Word => ({ kind: 'word', form, match: kind === 'phrase' ? 'exact' : 'lemma' }),
  );
  if (kind === 'phrase') return { kind: 'phrase', words };
  return {
    kind: 'group',
    required: kind === 'all' ? words : [],
    optional: kind === 'any' ? words : [],
    excluded: [],
  };
}

/** Draws queries from random places of random documents, so each has an answer and common words are common. */
export class QuerySampler {
  private readonly random: () => number;

  constructor(
    private readonly documents: readonly IndexDocument[],
    seed: number,
  ) {
    this.random = seededRandom(seed);
  }

  keywords(count: number): Words[] {
    return this.sample(count, (forms, length) => {
      const words = [...new Set(forms.filter((form) => QUERY_WORD.test(form)))];
      return words.length < length
        ? []
        : Array.from({ length }, () => words.splice(this.below(words.length), 1)[0]);
    });
  }

  phrases(count: number): Words[] {
    return this.sample(count, (forms, length) => {
      const words = forms.slice(0, length);
      return words.length === length && words.every((word) => /^[a-zа-я]+$/.test(word)) ? words : [];
    });
  }

  private sample(count: number, choose: (forms: string[], length: number) => Words): Words[] {
    const queries: Words[] = [];
    while (queries.length < count) {
      const blocks = this.documents[this.below(this.documents.length)].text.split('\n');
      const forms = tokenize(blocks[this.below(blocks.length)]).map((token) => token.form);
      const start = this.below(forms.length);
      const words = choose(
        forms.slice(start, start + NEIGHBOURHOOD),
        FEWEST_WORDS + this.below(MOST_WORDS - 1),
      );
      if (words.length > 0) queries.push(words);
    }
    return queries;
  }

  private below(limit: number): number {
    return Math.floor(this.random() * limit);
  }
}
