/** How often correction replaces a word that is spelled right, only because the collection lacks it. */
import fc from 'fast-check';
import { tokenize } from '../../src/analysis/tokens.js';
import type { Searcher } from '../../src/search/types.js';
import type { Collection, TestDocument } from './collection.js';

const WORDS_OF_A_KIND = 300;
const SEED = 1;
/** A word that occurs once may well be a misspelling. */
const MIN_OCCURRENCES = 2;

const KINDS = {
  names: /^\p{Lu}\p{Ll}{2,}$/u,
  abbreviations: /^\p{Lu}{3,6}$/u,
  words: /^\p{Ll}{3,}$/u,
};

export type Harm = Record<keyof typeof KINDS | 'namesInLowerCase', { words: number; replaced: number }>;

/** Every second document, to be indexed, and the others, whose words it partly lacks. */
export function halve(collection: Collection): { indexed: Collection; others: TestDocument[] } {
  const half = (parity: number) => collection.documents.filter((_, index) => index % 2 === parity);
  return { indexed: { ...collection, site: undefined, documents: half(0) }, others: half(1) };
}

function wordsIn(documents: readonly TestDocument[]): { form: string; spelling: string }[] {
  return documents.flatMap(({ title, text }) => {
    const whole = `${title}\n${text}`;
    return tokenize(whole).map(({ form, start, end }) => ({ form, spelling: whole.slice(start, end) }));
  });
}

export async function measureHarm(
  searcher: Searcher,
  { indexed, others }: ReturnType<typeof halve>,
): Promise<Harm> {
  const present = new Set(wordsIn(indexed.documents).map((word) => word.form));
  const counts = new Map<string, number>();
  for (const { form, spelling } of wordsIn(others)) {
    if (!present.has(form)) counts.set(spelling, (counts.get(spelling) ?? 0) + 1);
  }
  const draw = async (kind: RegExp) => {
    const all = [...counts].filter(([word, count]) => count >= MIN_OCCURRENCES && kind.test(word));
    const order = fc.shuffledSubarray(all, { minLength: all.length });
    const absent: string[] = [];
    for (const [word] of fc.sample(order, { seed: SEED, numRuns: 1 })[0]) {
      if (absent.length === WORDS_OF_A_KIND) break;
      const { total } = await searcher.search({ text: word, numdoc: 1, correct: false });
      if (total === 0) absent.push(word);
    }
    return absent;
  };
  const measure = async (words: readonly string[]) => {
    let replaced = 0;
    for (const text of words) {
      if ((await searcher.search({ text, numdoc: 1 })).correction?.applied) replaced++;
    }
    return { words: words.length, replaced };
  };
  const names = await draw(KINDS.names);
  return {
    names: await measure(names),
    abbreviations: await measure(await draw(KINDS.abbreviations)),
    words: await measure(await draw(KINDS.words)),
    namesInLowerCase: await measure(names.map((name) => name.toLowerCase())),
  };
}
