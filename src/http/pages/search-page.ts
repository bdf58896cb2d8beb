import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Config } from '../../../config/config.js';
import { MAX_COPIES, MAX_FACET_VALUES } from '../../engine/engine.js';
import { DEFAULT_NUMDOC, MAX_RESULT_DEPTH } from '../../search/request.js';
import type { SearchResponse } from '../../search/types.js';
import { readSearchState, type SearchState, searchFor, toSearchRequest } from '../api/search.js';
import { readParameters, singleValue } from '../parameters.js';
import type { Services } from '../services.js';
import { Filters, withDateRange } from './facet-view.js';
import { Frame, queryStringOf, sendPage } from './frame.js';
import { pagingOf } from './paging.js';
import { resultView, type SearchTrail } from './result-view.js';

/** Enough to hold every year, so that the newest are there however few documents they have. */
const USUAL_FACET_VALUES = 60;

const day = z.iso.date({ error: 'must be a date such as 2026-03-05' }).optional();
/** What the page takes beside the parameters of `/search`. `more` names the facet that lists all its values. */
const pageParameters = z.object({ since: day, until: day, more: singleValue().optional() });

type PageState = SearchState & { readonly more?: string };

/** The query with a plus before each of these words. */
function requiring(words: readonly string[], text: string): string {
  return words.reduce((query, word) => {
    const plain = ` ${word} `;
    const padded = ` ${query} `;
    return padded.includes(plain) ? padded.replace(plain, () => ` +${word} `).trim() : `${query} +${word}`;
  }, text);
}

/** The one place that knows which parameters a link must keep. Defaults are left out. */
function parametersOf({ text, filter, how, numdoc, semantic, correct, copies, more, p }: PageState) {
  return {
    text,
    filter,
    how: how === 'rlv' ? undefined : how,
    numdoc: numdoc === DEFAULT_NUMDOC ? undefined : numdoc,
    semantic: semantic === false ? 'no' : undefined,
    correct: correct === false ? 'no' : undefined,
    copies,
    more,
    p: p || undefined,
  };
}

/** The text is not given twice, since a long Russian query would then be too long for proxies. */
function originOf(state: PageState, searched: string): SearchTrail {
  const parameters = { ...parametersOf(state), text: state.text === searched ? undefined : state.text };
  return { text: searched, from: queryStringOf(parameters).slice(1) };
}

function searchView(state: PageState, response: SearchResponse, frame: Frame, config: Config) {
  const { t } = frame;
  const { total, relaxed, correction } = response;
  const searched = correction?.applied ? correction.text : state.text;
  /** Any change but that of the page goes back to the first one. */
  const hrefWith = (change: Partial<PageState>) =>
    frame.link('', parametersOf({ ...state, p: 0, more: undefined, ...change }));

  const origin = originOf(state, searched);
  const results = response.results.map((result) => ({
    ...resultView(result, origin, frame, config),
    strictHref: result.missing.length > 0 && hrefWith({ text: requiring(result.missing, searched) }),
  }));
  const filters = new Filters(state.filter, t, (change) =>
    hrefWith({ p: change.more ? state.p : 0, ...change }),
  );
  const { others, ...dates } = filters.dates;
  const pages = Math.ceil(Math.min(total, MAX_RESULT_DEPTH) / state.numdoc);
  return {
    text: state.text,
    searched,
    total,
    relaxed,
    // With no results there are none to show "instead".
    correction: correction &&
      (total > 0 || !correction.applied) && {
        ...correction,
        href: hrefWith({ text: correction.text }),
        typedHref: hrefWith({ correct: false }),
      },
    orders: (['rlv', 'tm'] as const).map((how) => ({
      label: t.orders[how],
      href: hrefWith({ how }),
      isCurrent: how === state.how,
    })),
    chosen: filters.chosen,
    facets: filters.facetsOf(response, state.more, config),
    dates: {
      ...dates,
      kept: frame.fields(parametersOf({ ...state, filter: others, p: 0, more: undefined })),
    },
    isExpanded: state.more !== undefined,
    results: results
      .filter(({ source }) => source.editionOf === undefined)
      .map((result) => ({
        ...result,
        editions: results.filter(({ source }) => source.editionOf === result.source.url),
      })),
    mostCopies: MAX_COPIES,
    eachCopyHref: hrefWith({ copies: 'all' }),
    paging: pagingOf(state.p, pages, (p) => hrefWith({ p })),
    firstPage: hrefWith({}),
    withoutFilters: hrefWith({ filter: [] }),
  };
}

export async function sendSearchPage(reply: FastifyReply, services: Services): Promise<FastifyReply> {
  const { request } = reply;
  const asked = readSearchState(request.query);
  const { since, until, more } = readParameters(pageParameters, request.query);
  const state = { ...asked, more, filter: withDateRange(asked.filter, since, until) };
  const frame = new Frame(request, services.setup);
  if (state.text.trim() === '' && state.filter.length === 0) return sendPage(reply, frame, 'home');
  const facetValues = more === undefined ? USUAL_FACET_VALUES : MAX_FACET_VALUES;
  const response = await searchFor(reply, { ...toSearchRequest(state), facetValues }, services, {
    opens: true,
  });
  return sendPage(reply, frame, 'search', searchView(state, response, frame, services.setup.config));
}
