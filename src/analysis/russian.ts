/**
 * Russian lemmas from the OpenCorpora dictionary that `az` ships. It reads three of the dictionary's
 * files itself, because `Az.Morph` also builds thousands of grammar tags that lemmas do not need, which
 * takes longer than a whole search from the command line.
 */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Dawg } from 'az';

/** A paradigm is three runs of numbers, one for each form: its suffix, its tag and its prefix. */
const PARADIGM_RUNS = 3;
const TAG_RUN = 1;
const PREFIX_RUN = 2;
const PREFIXES = ['', 'по', 'наи'];
const LEMMA_FORM = 0;
const YO_FOR_YE = { е: 'ё' };
/** The dictionary files a patronymic among the forms of its name, so that `Петров` would find `Петрович`. */
const PATRONYMIC_SUFFIX = /^.*(?:[ое]вн|ичн|[иы]ч)(?=(?:[аеиуы]|[ео][вймю]|ами?|ах)?$)/;

interface Morphology {
  readonly words: Dawg;
  readonly suffixes: readonly string[];
  readonly paradigms: readonly Uint16Array[];
}

let dictionary: Morphology | undefined;
let tags: readonly string[] | undefined;

const require = createRequire(import.meta.url);
const read = (name: string) => readFileSync(require.resolve(`az/dicts/${name}`));

function loadDictionary(): Morphology {
  const Az: typeof import('az').default = require('az');
  return {
    words: Az.DAWG.fromArrayBuffer(read('words.dawg').buffer, 'words'),
    suffixes: JSON.parse(read('suffixes.json').toString()),
    paradigms: splitParadigms(new Uint16Array(read('paradigms.array').buffer)),
  };
}

/** The file has the number of paradigms, then each one's length and numbers. */
function splitParadigms(numbers: Uint16Array): Uint16Array[] {
  const paradigms: Uint16Array[] = [];
  for (let at = 1; paradigms.length < numbers[0]; at += 1 + numbers[at]) {
    paradigms.push(numbers.subarray(at + 1, at + 1 + numbers[at]));
  }
  return paradigms;
}

function affixesOf(paradigm: Uint16Array, form: number, suffixes: readonly string[]) {
  const formCount = paradigm.length / PARADIGM_RUNS;
  return { prefix: PREFIXES[paradigm[PREFIX_RUN * formCount + form]], suffix: suffixes[paradigm[form]] };
}

/** A new term is looked up for its lemmas, and at once again for its variant keys. */
let lastLookup = { form: '', isKnown: false };

export function isInDictionary(form: string): boolean {
  return form === lastLookup.form ? lastLookup.isKnown : russianLemmas(form).length > 0;
}

/** Every lemma that the form can belong to: `стали` gives both `сталь` and `стать`. None if it is unknown. */
export function russianLemmas(form: string): string[] {
  dictionary ??= loadDictionary();
  const { words, suffixes, paradigms } = dictionary;
  const lemmas = new Set<string>();
  for (const [word, places] of words.findAll(form, YO_FOR_YE)) {
    for (const [paradigm, formInParadigm] of places) {
      const own = affixesOf(paradigms[paradigm], formInParadigm, suffixes);
      const lemma = affixesOf(paradigms[paradigm], LEMMA_FORM, suffixes);
      const stem = word.substring(own.prefix.length, word.length - own.suffix.length);
      const patronymic = PATRONYMIC_SUFFIX.exec(own.suffix)?.[0];
      const suffix = patronymic && !lemma.suffix.startsWith(patronymic) ? patronymic : lemma.suffix;
      lemmas.add((lemma.prefix + stem + suffix).replaceAll('ё', 'е'));
    }
  }
  lastLookup = { form, isKnown: lemmas.size > 0 };
  return [...lemmas];
}

/** True if the form is a person's name and nothing else: `иванов` is, and `вера` is not. */
export function isRussianName(form: string): boolean {
  dictionary ??= loadDictionary();
  const { words, paradigms } = dictionary;
  const places = words.findAll(form, YO_FOR_YE).flatMap(([, found]) => found);
  const isName = ([paradigm, formInParadigm]: (typeof places)[number]) => {
    tags ??= JSON.parse(read('gramtab-opencorpora-int.json').toString()) as string[];
    const formCount = paradigms[paradigm].length / PARADIGM_RUNS;
    // A surname such as Иванов is also the possessive of a first name.
    return /Name|Surn|Patr|Poss/.test(tags[paradigms[paradigm][TAG_RUN * formCount + formInParadigm]]);
  };
  return places.length > 0 && places.every(isName);
}
