/**
 * Russian words in Latin letters, and foreign names in Russian ones. Both are reduced to a phonetic key
 * that leaves out all in which the usual schemes differ: `Kuznetsov`, `Kuznecov` and `Кузнецова` all
 * give `kuzneCov`. Each alphabet has its own sign, so a word never finds another of its own alphabet.
 */
import { foldAccents } from './forms.js';
import { lemmaKeys } from './lemmas.js';
import { isInDictionary } from './russian.js';

const SIGNS = { russian: '^', latin: '$' };

/** Shorter words sound alike by chance, and longer ones are no names. */
const RUSSIAN_WORD = /^[а-я]{3,20}$/;
const LATIN_WORD = /^[a-z]{3,24}$/;
/** Verbs have most of the forms of a Russian text, and are not what people write in Latin letters. */
const INFINITIVE = /[аеиоуыя]ть(?:ся)?$/;
/** A word loses its final vowels, which are mostly endings, only if this many sounds are left. */
const MIN_STEM_LENGTH = 4;

type Sounds = Readonly<Record<string, string>>;

// Capitals stand for the sounds that have no Latin letter: C for ц, J for ж, Q for ч, W for ш and щ.
// biome-ignore format: a table
const RUSSIAN: Sounds = {
  а: 'a', б: 'b', в: 'v', г: 'g', д: 'd', е: 'e', ж: 'J', з: 'z', и: 'i', й: 'i', к: 'k', л: 'l', м: 'm',
  н: 'n', о: 'o', п: 'p', р: 'r', с: 's', т: 't', у: 'u', ф: 'f', х: 'h', ц: 'C', ч: 'Q', ш: 'W', щ: 'W',
  ъ: '', ы: 'i', ь: '', э: 'e', ю: 'iu', я: 'ia',
};

// biome-ignore format: a table
const SHARED_LATIN: Sounds = {
  shch: 'W', sch: 'W', shh: 'W', tch: 'Q', sh: 'W', ch: 'Q', zh: 'J', kh: 'h', ph: 'f', ck: 'k', tz: 'C',
  x: 'ks', w: 'v', q: 'k', y: 'i',
};

/** Latin letters as passports and file names use them for Russian, and as foreign names do. */
const OWN_LATIN: readonly Sounds[] = [
  { c: 'C', cz: 'C', j: 'i', ji: 'dJi' },
  { c: 'k', ce: 'Ce', ci: 'Ci', j: 'dJ', ie: 'i', ee: 'i', oo: 'u', ou: 'u', th: 't' },
];
/** Half of all words have none of these, and so only one reading. */
const DISPUTED_LETTERS = new RegExp(OWN_LATIN.flatMap(Object.keys).join('|'));
const READINGS = OWN_LATIN.map((own) => {
  const sounds = { ...SHARED_LATIN, ...own };
  const longestFirst = Object.keys(sounds).sort((first, second) => second.length - first.length);
  return { sounds, letters: new RegExp(longestFirst.join('|'), 'g') };
});

/** In this order. `е` is written `ye` and `ie` too, and `ё`, which forms spell as `е`, is `yo`. */
const SIMPLIFICATIONS: readonly (readonly [RegExp, string])[] = [
  [/ts/g, 'C'],
  [/sQ/g, 'W'],
  [/i+[eo]/g, 'e'],
  [/(?<=[JQW])o/g, 'e'],
  [/(?<=[eo])ff$/, 'v'],
  [/(?<=[dt])er$/, 'r'],
  [/(.)\1+/g, '$1'],
];
/** Most words need none of them, which one search tells sooner than all. */
const ANY_SIMPLIFICATION = new RegExp(SIMPLIFICATIONS.map(([pattern]) => pattern.source).join('|'));

function simplified(sounds: string): string {
  let key = sounds;
  if (ANY_SIMPLIFICATION.test(sounds)) {
    for (const [pattern, replacement] of SIMPLIFICATIONS) key = key.replace(pattern, replacement);
  }
  const stem = key.replace(/[aeiou]+$/, '');
  return stem.length >= MIN_STEM_LENGTH ? stem : key;
}

function soundsOfRussian(word: string): string {
  let sounds = '';
  for (const letter of word) sounds += RUSSIAN[letter];
  return sounds;
}

function keysOf(sign: string, readings: readonly string[]): string[] {
  const keys: string[] = [];
  for (const [index, sounds] of readings.entries()) {
    if (sounds === readings[index - 1]) continue;
    const key = sign + simplified(sounds);
    if (!keys.includes(key)) keys.push(key);
  }
  return keys;
}

function latinReadings(form: string): string[] {
  const word = foldAccents(form);
  if (!LATIN_WORD.test(word)) return [];
  const readings = DISPUTED_LETTERS.test(word) ? READINGS : READINGS.slice(0, 1);
  return readings.map(({ sounds, letters }) => word.replace(letters, (found) => sounds[found]));
}

/** A stem stands in for the lemma of an unknown word, and may have lost the `ов` of a surname. */
function russianReadings(form: string, lemmas: readonly string[]): string[] {
  const words = isInDictionary(form) ? lemmas.filter((lemma) => !INFINITIVE.test(lemma)) : [form, ...lemmas];
  return words.filter((word) => RUSSIAN_WORD.test(word)).map(soundsOfRussian);
}

/** The keys under which a word of a document is found from the other alphabet. */
export function transliterationKeys(form: string, lemmas: readonly string[]): string[] {
  if (RUSSIAN_WORD.test(form)) return keysOf(SIGNS.russian, russianReadings(form, lemmas));
  return keysOf(SIGNS.latin, latinReadings(form));
}

/** The keys of the words in the other alphabet that a typed word stands for. */
export function keysInOtherAlphabet(form: string): string[] {
  if (!RUSSIAN_WORD.test(form)) return keysOf(SIGNS.russian, latinReadings(form));
  return keysOf(SIGNS.latin, [soundsOfRussian(form), ...russianReadings(form, lemmaKeys(form, []))]);
}
