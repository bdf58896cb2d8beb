import { styleText } from 'node:util';
import { loadConfig } from '../../../config/load.js';
import { describePlaces } from '../../core/places.js';
import { openSearcher } from '../../search/searcher.js';
import type { MarkedText, SearchResponse, SearchResult } from '../../search/types.js';
import type { SearchOptions } from '../options.js';
import { log, print, printable, printJson } from '../output.js';
import { callerNamed } from '../user.js';

const INDENT = '    ';
const COPIES_SHOWN = 3;
const SCORE_DIGITS = 3;

/** Matches are in bold on a terminal. */
function printMarked(lead: string, { text, marks }: MarkedText): void {
  let line = printable(lead);
  let shown = 0;
  for (const [start, end] of marks) {
    line += printable(text.slice(shown, start));
    line += styleText('bold', printable(text.slice(start, end)), { validateStream: true });
    shown = end;
  }
  process.stdout.write(`${line}${printable(text.slice(shown))}\n`);
}

function printResult(result: SearchResult, rank: number): void {
  print();
  printMarked(`${rank}. `.padEnd(INDENT.length), { text: result.title, marks: result.titleMarks });
  print(INDENT + result.address);
  for (const { address } of result.copies.slice(0, COPIES_SHOWN)) print(`${INDENT}Copy: ${address}`);
  if (result.copies.length > COPIES_SHOWN) print(`${INDENT}More copies are listed with --copies all.`);
  if (result.pinned) print(`${INDENT}Best bet`);
  for (const snippet of result.snippets) {
    printMarked(snippet.places ? `${INDENT}${describePlaces(snippet.places)} ` : INDENT, snippet);
  }
  if (result.missing.length > 0) print(`${INDENT}Missing: ${result.missing.join(', ')}`);
  if (result.semantic) print(`${INDENT}Found by meaning.`);
  if (result.explanation) {
    const parts = result.explanation.map(({ name, value }) => `${name} ${value.toFixed(SCORE_DIGITS)}`);
    print(`${INDENT}Score ${result.score.toFixed(SCORE_DIGITS)}: ${parts.join(', ')}`);
  }
}

function printResponse({ total, relaxed, correction, results }: SearchResponse, firstRank: number): void {
  if (correction) print(`${correction.applied ? 'Showing results for' : 'Did you mean'}: ${correction.text}`);
  const found = total === 1 ? '1 document found' : `${total} documents found`;
  print(
    total === 0
      ? 'Nothing found.'
      : `${found}${relaxed ? ', including those with only some of the words' : ''}.`,
  );
  if (total > 0 && results.length === 0) print('This page is past the last one. Pages count from 0.');
  for (const [index, result] of results.entries()) printResult(result, firstRank + index);
}

export async function run(text: string, options: SearchOptions): Promise<void> {
  const { page, numdoc, explain, correct, semantic } = options;
  const config = await loadConfig(options.config);
  const caller = (await callerNamed(config, options.user)) ?? 'all';
  const searcher = await openSearcher(config);
  try {
    // With no locale, or the plain C one, the query's own letters decide.
    const language = /^([a-z]{2})_/.exec(process.env.LC_ALL || process.env.LANG || '')?.[1];
    const order = options.how === 'tm' ? 'newest' : 'relevance';
    const response = await searcher.search(
      { text, page, numdoc, order, copies: options.copies, language, explain, correct, semantic },
      caller,
    );
    const problem = await searcher.semanticProblem({ probe: false });
    if (problem) log(`Warning: this search went by words alone. ${problem}`);
    if (options.json) printJson(response);
    else printResponse(response, page * numdoc + 1);
  } finally {
    await searcher.close();
  }
}
