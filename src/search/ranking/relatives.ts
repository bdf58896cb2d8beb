/**
 * Lemmas do not join the words of one root, such as `феодализм` and `феодальный`, or `Wirtschaft` and
 * `Wirtschaftswachstum`. So a document that lacks a word gets most of its score for another that begins alike.
 */
import { YserverError } from '../../core/errors.js';
import { anyOf, group, weighted } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import type { Query, Word } from '../../query/tree.js';
import { candidatesOf, gainsNamed, type Rescorer, weightOf } from './rescoring.js';

/** Only so many words are looked at, the rarest: they score most, and their beginnings cost least. */
const RELATIVES = { window: 30, letters: 5, weight: 0.8, words: 4 };

function hasRoot({ form, match }: Word): boolean {
  return match === 'lemma' && form.length >= RELATIVES.letters && !/\d/.test(form);
}

function relativesOf(word: Word): Query {
  const beginning = toWord({ form: word.form.slice(0, RELATIVES.letters), match: 'prefix' });
  return weighted(RELATIVES.weight, group({ required: [beginning], excluded: [word] }));
}

/** Nobody asked for the prefixes, so one that stands for too many words is no reason to refuse the search. */
function unlessTooBroad(error: unknown): undefined {
  if (error instanceof YserverError && ['prefix-too-broad', 'query-too-costly'].includes(error.code)) return;
  throw error;
}

export function relatives(keywords: readonly Word[]): Rescorer {
  return {
    window: RELATIVES.window,
    async gainsOf(hits, view) {
      const words = [...new Map(keywords.filter(hasRoot).map((word) => [word.form, word])).values()];
      if (words.length === 0) return [];
      const idfs = await view.searcher.idfsOf(words);
      const rarestFirst = [...words.keys()].sort((first, second) => idfs[second] - idfs[first]);
      const query = anyOf(rarestFirst.slice(0, RELATIVES.words).map((index) => relativesOf(words[index])));
      const scores = await view.searcher.score([query], candidatesOf(hits)).catch(unlessTooBroad);
      const gains = hits.map((hit, index) => (scores?.[0][index] ?? 0) * weightOf(hit, view));
      return gainsNamed('words of the same root', gains);
    },
  };
}
