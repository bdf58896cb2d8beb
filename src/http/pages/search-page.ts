import type { FastifyReply } from 'fastify';
import type { Config } from '../../../config/config.js';
import { DEFAULT_NUMDOC, MAX_RESULT_DEPTH } from '../../search/request.js';
import type { SearchResponse } from '../../search/types.js';
import { readSearchState, type SearchState, searchFor, toSearchRequest } from '../api/search.js';
import type { Services } from '../services.js';
import { facetViews } from './facet-view.js';
import { Frame, sendPage } from './frame.js';
import { pagingOf } from './paging.js';
import { resultView } from './result-view.js';

/** The query with a plus before each of these words. */
function requiring(words: readonly string[], text: string): string {
  return words.reduce((query, word) => {
    const plain = ` ${word} `;
    const padded = ` ${query} `;
    return padded.includes(plain) ? padded.replace(plain, () => ` +${word} `).trim() : `${query} +${word}`;
  }, text);
}

function searchView(state: SearchState, response: SearchResponse, frame: Frame, config: Config) {
  const { t } = frame;
  const { total, relaxed, correction } = response;
  const searched = correction?.applied ? correction.text : state.text;

  /** Leaves defaults out of the link. Any change but that of the page goes back to the first one. */
  function hrefWith(change: Partial<SearchState>): string {
    const { text, filter, how, numdoc, correct, semantic } = { ...state, ...change };
    return frame.link('', {
      text,
      filter,
      how: how === 'rlv' ? undefined : how,
      numdoc: numdoc === DEFAULT_NUMDOC ? undefined : numdoc,
      semantic: semantic === false ? 'no' : undefined,
      correct: correct === false ? 'no' : undefined,
      p: change.p || undefined,
    });
  }

  const pages = Math.ceil(Math.min(total, MAX_RESULT_DEPTH) / state.numdoc);
  return {
    text: state.text,
    total,
    relaxed,
    correction: correction && {
      ...correction,
      href: hrefWith({ text: correction.text }),
      typedHref: hrefWith({ correct: false }),
    },
    orders: (['rlv', 'tm'] as const).map((how) => ({
      label: t.orders[how],
      href: hrefWith({ how }),
      isCurrent: how === state.how,
    })),
    facets: facetViews(response, state.filter, t, (filter) => hrefWith({ filter })),
    results: response.results.map((result) => {
      const { missing } = result;
      const strictHref = missing.length > 0 ? hrefWith({ text: requiring(missing, searched) }) : undefined;
      return { view: resultView(result, searched, frame, config), strictHref };
    }),
    paging: pagingOf(state.p, pages, (p) => hrefWith({ p })),
    firstPage: hrefWith({}),
    withoutFilters: state.filter.length > 0 ? hrefWith({ filter: [] }) : undefined,
  };
}

export async function sendSearchPage(reply: FastifyReply, services: Services): Promise<FastifyReply> {
  const { request } = reply;
  const state = readSearchState(request.query);
  const frame = new Frame(request, services.setup);
  if (state.text.trim() === '' && state.filter.length === 0) return sendPage(reply, frame, 'home');
  const response = await searchFor(reply, toSearchRequest(state), services);
  return sendPage(reply, frame, 'search', searchView(state, response, frame, services.setup.config));
}
