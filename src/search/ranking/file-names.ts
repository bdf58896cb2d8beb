/** People name a file after what it is, so a name that says just what was typed lifts its document. */
import { lemmaKeys } from '../../analysis/lemmas.js';
import { tokenize } from '../../analysis/tokens.js';
import { readableUrl, splitQuery } from '../../core/url.js';
import { isAnyStopWord } from '../../query/stop-words.js';
import type { Word } from '../../query/tree.js';
import { candidatesOf, type Rescorer } from './rescoring.js';

/** The gain is a share of the score so far, in full for a name with all the words and no others. */
const FILE_NAME = { window: 20, gain: 0.5 };
/** Forms of one word nearly always begin alike, so only those that do are looked up. */
const SHARED_BEGINNING = 3;

/** Without its extension. A folder's own page goes by the folder's name. */
function fileNameOf(url: string): string {
  const path = splitQuery(url)[0].replace(/\/(index\.\w+)?$/, '');
  return readableUrl(path.slice(path.lastIndexOf('/') + 1)).replace(/\.\w+$/, '');
}

function isTelling(form: string): boolean {
  return !/^\d+$/.test(form) && !isAnyStopWord(form);
}

function isFormOf(form: string, typed: string): boolean {
  if (form === typed) return true;
  if (!form.startsWith(typed.slice(0, SHARED_BEGINNING))) return false;
  const keys = lemmaKeys(typed, ['en']);
  return lemmaKeys(form, ['en']).some((key) => keys.includes(key));
}

export function fileName(words: readonly Word[]): Rescorer {
  const typed = [...new Set(words.map(({ form }) => form))].filter(isTelling);
  const likenessOf = (url: string) => {
    const forms = tokenize(fileNameOf(url)).map(({ form }) => form);
    const shared = typed.filter((word) => forms.some((form) => isFormOf(form, word))).length;
    if (shared === 0) return 0;
    return (shared / typed.length) * (shared / Math.max(shared, new Set(forms.filter(isTelling)).size));
  };
  return {
    name: 'file name',
    window: FILE_NAME.window,
    async gainsOf(hits, view) {
      const urls = await view.urlsOf(candidatesOf(hits));
      return hits.map(({ score }, index) => FILE_NAME.gain * score * likenessOf(urls[index]));
    },
  };
}
