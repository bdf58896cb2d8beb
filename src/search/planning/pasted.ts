import { tokenize } from '../../analysis/tokens.js';
import { toWord } from '../../query/compile.js';
import { hasOperatorWords } from '../../query/operators.js';
import type { View } from '../view.js';

/** Signs that are operators to us, but mere text in `ls -l`, `QFile::~QFile` or `"SELECT * FROM"`. */
const OPERATOR_SIGN = /(?:^|[("])[-!$#/]|[~*]|[\p{L}\p{N}]:\S/u;
const EXCLUDING_SIGN = /(?:^|\()-[^-]|~/;
const OPERATOR_WORD = /^(?:OR|AND|NOT)$/;

const RUNS_AROUND_A_SIGN = 2;
const DOCUMENTS_TO_READ = 3;

/** Operators keep their capitals, since a page that says `cats or dogs` was not the source of `cats OR dogs`. */
function standardize(text: string): string {
  return text
    .replace(/\p{L}+/gu, (word) => (OPERATOR_WORD.test(word) ? word : word.toLowerCase()))
    .replace(/\s+/g, ' ');
}

/** True if a document has this very text around the first such sign, so that the sign was not meant for us. */
async function isQuotedFromDocument(text: string, sign: RegExp, view: View): Promise<boolean> {
  const runs = text.trim().split(/\s+/);
  const at = runs.findIndex((run) => sign.test(run));
  if (at < 0 || runs.length < 2) return false;
  const around = runs.slice(Math.max(0, at - RUNS_AROUND_A_SIGN), at + RUNS_AROUND_A_SIGN).join(' ');
  const words = tokenize(around).map(({ form }) => toWord({ form, match: 'exact' }));
  if (words.length < 2) return false;
  for (const { url } of await view.best({ kind: 'phrase', words }, DOCUMENTS_TO_READ)) {
    const document = await view.searcher.fetchDocument(url);
    if (document && standardize(`${document.title} ${document.text}`).includes(standardize(around)))
      return true;
  }
  return false;
}

/**
 * A pasted command or error message must find the page that holds it. So it is looked for before a
 * sign in it may exclude that page, and when its other signs leave nothing to find.
 */
export async function isPastedText(text: string, findsNothing: boolean, view: View): Promise<boolean> {
  if (hasOperatorWords(text) && (await isQuotedFromDocument(text, OPERATOR_WORD, view))) return true;
  return isQuotedFromDocument(text, findsNothing ? OPERATOR_SIGN : EXCLUDING_SIGN, view);
}
