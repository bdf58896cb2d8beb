/**
 * A wiki's redirects are other names of its articles, but an article's page does not list them. MediaWiki's
 * API does, 500 to a request.
 */
import { MEGABYTE } from '../../../src/core/limits.js';
import { type Head, isSuccess } from '../http/answer.js';
import { FetchFailure } from '../http/failure.js';
import type { Site } from '../site.js';

const QUERY = { action: 'query', generator: 'allredirects', garlimit: 'max', redirects: '1', format: 'json' };
const MAX_REQUESTS = 200;
const MAX_NAMES = 50;
const ANSWER_LIMIT = { bytes: 8 * MEGABYTE };

interface ApiAnswer {
  readonly continue?: Record<string, string>;
  readonly query?: { readonly redirects?: readonly { from: unknown; to: unknown }[] };
}

/** The names of the redirects to an article, by its title and by each of theirs. Empty if the API is closed. */
export async function fetchRedirectNames(site: Site, api: string): Promise<Map<string, string[]>> {
  const names = new Map<string, string[]>();
  let onward: ApiAnswer['continue'] = {};
  for (let requests = 0; onward && requests < MAX_REQUESTS; requests++) {
    const answer = await ask(site, `${api}?${new URLSearchParams({ ...QUERY, ...onward })}`);
    const redirects = answer?.query?.redirects;
    for (const { from, to } of Array.isArray(redirects) ? redirects : []) {
      const ofArticle = names.get(String(to)) ?? [];
      if (ofArticle.length < MAX_NAMES) ofArticle.push(String(from));
      // A redirect is served as a copy of its article, and either copy may be the one that is indexed.
      names.set(String(to), ofArticle).set(String(from), ofArticle);
    }
    onward = answer?.continue;
  }
  return names;
}

async function ask(site: Site, url: string): Promise<ApiAnswer | undefined> {
  if (!site.knownPolicy?.check(url).allowed) return undefined;
  try {
    const bodyLimit = (head: Head) => (isSuccess(head) ? ANSWER_LIMIT : undefined);
    return JSON.parse(String((await site.request({ url, bodyLimit })).body));
  } catch (error) {
    if (error instanceof FetchFailure || error instanceof SyntaxError) return undefined;
    throw error;
  }
}
