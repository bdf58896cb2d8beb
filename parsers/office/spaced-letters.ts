/** Cheap to look for, and in every text that has spaced letters. */
const TWO_LONE_CHARACTERS = /(?:^|\s)\S[ \u00a0]\S[ \u00a0]/;
const SPACED_LETTERS = /(?<![\p{L}\p{N}])\p{L}(?:[ \u00a0]\p{L}(?![\p{L}\p{N}])){2,40}/gu;
const VOWEL = /[aeiouyаеёиоуыэюя]/i;
/** Fewer small letters in a row may well be words, as in "и в о…". */
const FEWEST_SMALL_LETTERS = 5;
const FEWEST_CAPITALS = 3;

/**
 * Makes words of headings such as "П Р И К А З". Two spaces part such words. Letters that only label a
 * table's columns or a test's answers, as "A B C D" does, stay apart.
 */
export function joinSpacedLetters(text: string): string {
  if (!TWO_LONE_CHARACTERS.test(text)) return text;
  return text.replace(SPACED_LETTERS, (spaced) => {
    const word = spaced.replace(/\s/g, '');
    const fewest = word === word.toUpperCase() ? FEWEST_CAPITALS : FEWEST_SMALL_LETTERS;
    return word.length >= fewest && VOWEL.test(word) && !isAlphabet(word) ? word : spaced;
  });
}

function isAlphabet(letters: string): boolean {
  const step = letters.charCodeAt(1) - letters.charCodeAt(0);
  return (step === 0 || step === 1) && letters.charCodeAt(2) - letters.charCodeAt(1) === step;
}
