/** Longer words are known by their beginning. */
export const MAX_FORM_LENGTH = 128;

const PLAIN_ASCII = /^[A-Za-z0-9]*$/;
const PLAIN_RUSSIAN = /^[А-Яа-я]*$/;
const CYRILLIC = /\p{sc=Cyrillic}/u;
const INVISIBLE = /[^\p{L}\p{M}\p{N}+#]|\p{Variation_Selector}/gu;
const STRESS_MARKS = /[\u0300\u0301]/g;

export const LATIN_LOOKALIKES = 'AaBCcEeHKMOoPpTXxy';
const CYRILLIC_TWINS = 'АаВСсЕеНКМОоРрТХху';

/** People type a Latin `c` in a Russian word, or an `ó` to show the stress, and nobody sees it. */
function replaceLookalikes(word: string): string {
  const replaced = word.replace(/[A-Za-z]/g, (letter) => {
    return CYRILLIC_TWINS[LATIN_LOOKALIKES.indexOf(letter)] ?? letter;
  });
  return /[A-Za-z]/.test(replaced) ? word : replaced;
}

/** The spelling under which a word is indexed: lower case, composed, unstressed, with е for ё. */
export function normalizeForm(spelling: string): string {
  if (PLAIN_ASCII.test(spelling) || PLAIN_RUSSIAN.test(spelling)) {
    return spelling.slice(0, MAX_FORM_LENGTH).toLowerCase();
  }
  let form = spelling.normalize('NFKD').replace(INVISIBLE, '');
  if (CYRILLIC.test(form)) form = replaceLookalikes(form.replace(STRESS_MARKS, ''));
  // Lower-casing the Turkish İ leaves a dot above the i.
  form = form.toLowerCase().replaceAll('i\u0307', 'i');
  return form.normalize('NFC').replaceAll('ё', 'е').slice(0, MAX_FORM_LENGTH).toWellFormed();
}
