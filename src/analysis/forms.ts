/**
 * Forms: the one spelling under which a word is indexed and sought. Two words that a reader cannot
 * tell apart, or that differ only in letter case, have the same form: `Отчёт` and `oтчет` with a
 * Latin `o` are both `отчет`. Accents stay in a form, so that quotes can ask for them.
 */

/** Longer words are known by their beginning. */
export const MAX_FORM_LENGTH = 128;

const PLAIN_ASCII = /^[A-Za-z0-9]*$/;
const PLAIN_RUSSIAN = /^[А-Яа-я]*$/;
const CYRILLIC = /\p{sc=Cyrillic}/u;
const INVISIBLE = /[^\p{L}\p{M}\p{N}+#]|\p{Variation_Selector}/gu;
const STRESS_MARKS = /[\u0300\u0301]/g;

export const LATIN_LOOKALIKES = 'AaBCcEeHKMOoPpTXxYy';
const CYRILLIC_LOOKALIKES = 'АаВСсЕеНКМОоРрТХхУу';

/** Undefined if one of the letters has no look-alike. */
function replaceAll(word: string, letters: RegExp, from: string, to: string): string | undefined {
  const replaced = word.replace(letters, (letter) => to[from.indexOf(letter)] ?? letter);
  return replaced.search(letters) < 0 ? replaced : undefined;
}

function inCyrillic(word: string): string | undefined {
  return replaceAll(word, /[A-Za-z]/g, LATIN_LOOKALIKES, CYRILLIC_LOOKALIKES);
}

function inLatin(word: string): string | undefined {
  return replaceAll(word, /\p{sc=Cyrillic}/gu, CYRILLIC_LOOKALIKES, LATIN_LOOKALIKES);
}

/** The form that looks the same in capitals of the other alphabet, as `ав12` does for `ab12`, if there is one. */
export function lookalikeOf(form: string): string | undefined {
  const capitals = form.toUpperCase();
  return (CYRILLIC.test(form) ? inLatin(capitals) : inCyrillic(capitals))?.toLowerCase();
}

/** The spelling under which a word is indexed: lower case, composed, unstressed, with е for ё. */
export function normalizeForm(spelling: string): string {
  if (PLAIN_ASCII.test(spelling) || PLAIN_RUSSIAN.test(spelling)) {
    return spelling.slice(0, MAX_FORM_LENGTH).toLowerCase();
  }
  let form = spelling.normalize('NFKD').replace(INVISIBLE, '');
  if (CYRILLIC.test(form)) {
    // People type a Latin `c` in a Russian word, or an `ó` to show the stress, and nobody sees it.
    const unstressed = form.replace(STRESS_MARKS, '');
    form = inCyrillic(unstressed) ?? inLatin(unstressed) ?? unstressed;
  }
  // Lower-casing the Turkish İ leaves a dot above the i.
  form = form.toLowerCase().replaceAll('i\u0307', 'i');
  return form.normalize('NFC').replaceAll('ё', 'е').slice(0, MAX_FORM_LENGTH).toWellFormed();
}

/** Letters that Unicode does not take apart into a plain letter and a mark. */
// biome-ignore format: a table
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ə: 'e', ς: 'σ', ґ: 'г',
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
/** Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts, and that of й, make letters. */
const ACCENT = /(?!(?<=и)\u0306)[\u0300-\u036f]|(?=\p{Mn})[\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/gu;

/** Each of a word's keys needs it folded, one after another. */
const lastFolded = { form: '', folded: '' };

/** A form as it is typed on a keyboard without its accents: `cafe` for `café`, `strasse` for `straße`. */
export function foldAccents(form: string): string {
  if (PLAIN_ASCII.test(form) || PLAIN_RUSSIAN.test(form)) return form;
  if (form !== lastFolded.form) {
    const bare = form.normalize('NFD').replace(ACCENT, '').normalize('NFC');
    lastFolded.form = form;
    lastFolded.folded = bare.replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter]) || form;
  }
  return lastFolded.folded;
}
