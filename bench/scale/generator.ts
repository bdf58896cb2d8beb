import { crc32 } from 'node:zlib';
import { seededRandom } from '../support/random.js';

// As in real text, frequencies follow Zipf's law over the common words and fall faster among the rare
// ones. The vocabulary keeps growing with the collection, to some millions of forms.
const COMMON_WORDS = 20_000;
const RARE_SHARE = 0.08;
const RARE_EXPONENT = 1.8;
const RUSSIAN_SHARE = 0.3;
const PAGES_PER_SECTION = 1000;
const LINKS_IN_TEXT = 2;
const LINK_WORDS = 2;
const PARAGRAPHS = 4;
const SENTENCE_WORDS = { least: 6, spread: 14 };
const SENTENCES_PER_PARAGRAPH = 3;
const TITLE_WORDS = 4;

export interface Language {
  readonly syllables: readonly string[];
  readonly endings: readonly string[];
}

function syllablesOf(consonants: string, vowels: string): string[] {
  return [...vowels].flatMap((vowel) => [...consonants].map((consonant) => consonant + vowel));
}

export const ENGLISH: Language = {
  syllables: syllablesOf('tnsrhldcmfpgwb', 'eaoiu'),
  endings: ['t', 'ts', 'ted'],
};
const RUSSIAN: Language = {
  syllables: syllablesOf('нтсрвлкмдпзбгч', 'оеаиу'),
  endings: ['к', 'ка', 'ков', 'ками'],
};

/** The commonest word has rank 0. Common words are short, as in real text. */
export function wordOfRank({ syllables, endings }: Language, rank: number, ending = 0): string {
  let word = '';
  for (let rest = rank + 1; rest > 0; rest = Math.floor((rest - 1) / syllables.length)) {
    word += syllables[(rest - 1) % syllables.length];
  }
  return word + endings[ending];
}

/** For each ending, room for the forms of the common words. */
function commonFormsOf({ endings }: Language): string[][] {
  return endings.map(() => new Array(COMMON_WORDS));
}

/** Makes pages of about 150 invented words. */
export class PageGenerator {
  private random = seededRandom(1);
  /** The generator shares the indexer's process, and is not to weigh on its time. */
  private readonly commonForms = new Map(
    [ENGLISH, RUSSIAN].map((language) => [language, commonFormsOf(language)]),
  );

  words(count: number, language = ENGLISH): string[] {
    const commonForms = this.commonForms.get(language) ?? [];
    const words: string[] = [];
    while (words.length < count) {
      const rank = this.rank();
      const ending = Math.floor(this.random() ** 2 * language.endings.length);
      if (rank < COMMON_WORDS) commonForms[ending][rank] ??= wordOfRank(language, rank, ending);
      words.push(rank < COMMON_WORDS ? commonForms[ending][rank] : wordOfRank(language, rank, ending));
    }
    return words;
  }

  private rank(): number {
    if (this.random() >= RARE_SHARE) return Math.floor(COMMON_WORDS ** this.random()) - 1;
    return Math.floor(COMMON_WORDS * this.random() ** (1 / (1 - RARE_EXPONENT)));
  }

  /** One of a site of `pages`. It links to the front page, to its section, to the next page and to two anywhere. */
  page(number: number, version: number, pages: number): string {
    this.random = seededRandom(crc32(`${number} ${version}`) >>> 1 || 1);
    const language = this.random() < RUSSIAN_SHARE ? RUSSIAN : ENGLISH;
    const sentence = () => {
      const length = SENTENCE_WORDS.least + Math.floor(this.random() * SENTENCE_WORDS.spread);
      return `${this.words(length, language).join(' ')}.`;
    };
    const paragraph = () => `<p>${Array.from({ length: SENTENCES_PER_PARAGRAPH }, sentence).join(' ')}</p>`;
    const title = this.words(TITLE_WORDS, language).join(' ');
    const head = `<html lang="${language === RUSSIAN ? 'ru' : 'en'}"><meta charset="utf-8"><title>${title}</title>`;
    const section = number - (number % PAGES_PER_SECTION);
    const menu = `<nav><a href="0">Home</a> <a href="${section}">Section</a> <a href="${number + 1}">Next</a></nav>`;
    const link = () =>
      `<a href="${Math.floor(this.random() * pages)}">${this.words(LINK_WORDS, language).join(' ')}</a>`;
    const links = Array.from({ length: LINKS_IN_TEXT }, link).join(', ');
    return `${head}${menu}<h1>${title}</h1>${Array.from({ length: PARAGRAPHS }, paragraph).join('')}<p>${links}</p>`;
  }
}
