import { Sentences } from '../../../analysis/sentences.js';
import type { Tokenizer } from '../../../analysis/tokenizer.js';
import { sharedTokenizer } from '../../../analysis/tokens.js';
import type { Word } from '../../../query/tree.js';
import { FormMatcher, rulesOf, unwantedInitialsFor } from '../../matching/form-matcher.js';
import type { WordPositions } from '../../matching/places.js';
import { wordKey } from '../../matching/words.js';
import type { StoredEntry } from '../layout/stored.js';

/** Where some words stand in a stored document, found by analysing it again. It knows of no other words. */
export class DocumentWords implements WordPositions {
  readonly #positions: ReadonlyMap<string, number[]>;
  readonly #sentences = new Sentences();

  private constructor(tokens: Tokenizer, sought: readonly Word[], language: string) {
    const words = [...new Map(sought.map((word) => [wordKey(word), word])).values()];
    const { count, formIds, positions, sentences, vocabulary } = tokens;
    const matcher = new FormMatcher(words, vocabulary, rulesOf(language));
    const positionsByWord = words.map((): number[] => []);
    for (let token = 0; token < count; token++) {
      const sentence = this.#sentences.count;
      if (sentence < sentences.count && sentences.positions[sentence] === positions[token]) {
        const { offsets, zones, followsGap } = sentences;
        this.#sentences.add(positions[token], offsets[sentence], zones[sentence], followsGap[sentence]);
      }
      const matched = matcher.wordsOf(formIds[token]);
      for (let index = 0; index < matched.length; index++)
        positionsByWord[matched[index]].push(positions[token]);
    }
    this.#positions = new Map(words.map((word, index) => [wordKey(word), positionsByWord[index]]));
  }

  static ofDocument({ document }: StoredEntry, words: readonly Word[]): DocumentWords {
    const tokenizer = sharedTokenizer();
    tokenizer.scanDocument(document, unwantedInitialsFor(words));
    return new DocumentWords(tokenizer, words, document.language);
  }

  static ofLinkText({ document, links }: StoredEntry, words: readonly Word[]): DocumentWords {
    const tokenizer = sharedTokenizer();
    tokenizer.scanText(links?.texts.join('\n') ?? '', unwantedInitialsFor(words));
    return new DocumentWords(tokenizer, words, document.language);
  }

  positionsOf(word: Word): readonly number[] {
    return this.#positions.get(wordKey(word)) ?? [];
  }

  sentences(): Sentences {
    return this.#sentences;
  }
}
