import { lemmaKeys } from '../../analysis/lemmas.js';
import { tokenize } from '../../analysis/tokens.js';
import { toWord } from '../../query/compile.js';
import { type QueryTerm, wordsOf } from '../../query/syntax.js';
import type { Phrase, Word } from '../../query/tree.js';

interface Entry {
  /** For each word, the form and its lemma keys. */
  readonly keys: readonly (readonly string[])[];
  readonly others: readonly (Word | Phrase)[];
}

function keysOf(form: string): string[] {
  return [form, ...lemmaKeys(form, [])];
}

function patternOf(forms: readonly string[]): Word | Phrase {
  const words = forms.map((form) => toWord({ form, match: 'lemma' }));
  return words.length === 1 ? words[0] : { kind: 'phrase', words };
}

function indexByFirstWord(groups: readonly (readonly string[])[]): Map<string, Entry[]> {
  const entries = new Map<string, Entry[]>();
  for (const group of groups) {
    const members = group
      .map((text) => tokenize(text).map((token) => token.form))
      .filter((forms) => forms[0]);
    for (const member of members) {
      const entry = {
        keys: member.map(keysOf),
        others: members.filter((other) => other !== member).map(patternOf),
      };
      for (const key of new Set(entry.keys[0])) entries.set(key, [...(entries.get(key) ?? []), entry]);
    }
  }
  return entries;
}

/** The terms from `start` on that spell the entry, in any grammatical form; none if they do not. */
function termsSpelling(entry: Entry, terms: readonly QueryTerm[], start: number): readonly QueryTerm[] {
  let matched = 0;
  for (let index = start; index < terms.length; index++) {
    for (const { form } of wordsOf(terms[index])) {
      const wanted = entry.keys[matched++] ?? [];
      if (!keysOf(form).some((key) => wanted.includes(key))) return [];
    }
    if (matched === entry.keys.length) return terms.slice(start, index + 1);
  }
  return [];
}

export type SynonymsByTerm = ReadonlyMap<QueryTerm, readonly (Word | Phrase)[]>;

export class Synonyms {
  private entries: Map<string, Entry[]> | undefined;

  constructor(private readonly groups: readonly (readonly string[])[]) {}

  /**
   * What may stand for each term, given the runs of terms that were typed side by side. A synonym of
   * several words stands for each of them: `(annual | vacation) (leave | vacation)`.
   */
  find(runs: readonly (readonly QueryTerm[])[]): SynonymsByTerm {
    const found = new Map<QueryTerm, (Word | Phrase)[]>();
    if (this.groups.length === 0) return found;
    this.entries ??= indexByFirstWord(this.groups);
    const { entries } = this;
    for (const run of runs) {
      for (const [start, first] of run.entries()) {
        const candidates = new Set(keysOf(wordsOf(first)[0].form).flatMap((key) => entries.get(key) ?? []));
        for (const entry of candidates) {
          for (const term of termsSpelling(entry, run, start)) {
            found.set(term, [...(found.get(term) ?? []), ...entry.others]);
          }
        }
      }
    }
    return found;
  }
}
