/** Adds and removes the synonyms and best bets of `/admin`. Searchers read the list, so a change applies at once. */
import type { Config } from '../../../config/config.js';
import { locateAll } from '../../../indexers/inspect/locate.js';
import { YserverError } from '../../core/errors.js';
import { CURATIONS, type Curation } from '../../engine/curations.js';
import { withList } from '../../engine/list-store.js';
import type { ListChange } from '../../engine/lists.js';
import type { Services } from '../services.js';
import { loggedText } from './query-log.js';

const HAS_WORD = /[\p{L}\p{N}]/u;

function change(config: Config, changes: readonly ListChange<Curation>[]): Promise<void> {
  return withList(CURATIONS, config, (list) => list.append(changes));
}

/** In the query log's spelling, so that its rows can show what has been done about them. */
function phraseOf(typed: string): string {
  const phrase = loggedText(typed);
  if (HAS_WORD.test(phrase)) return phrase;
  throw new YserverError('usage', 'no-words', 'A query and a synonym each need at least one word.');
}

/** The oldest first, each with the `key` that removes it. */
export async function listCurations(config: Config) {
  const curations = await withList(CURATIONS, config, (list) => list.read());
  return curations.map((curation) => ({ ...curation, key: CURATIONS.keyOf(curation) }));
}

/** `synonyms` are separated by commas, as in the config. */
export async function addSynonyms({ setup }: Services, query: string, synonyms: string): Promise<void> {
  const common = { query: phraseOf(query), since: new Date().toISOString() };
  const phrases = synonyms.split(',').filter((phrase) => phrase.trim() !== '');
  const entries = (phrases.length > 0 ? phrases : ['']).map((phrase) => ({
    ...common,
    synonym: phraseOf(phrase),
  }));
  await change(setup.config, entries);
}

/** A bet on what no search can find would do nothing, so it is refused. */
export async function addBestBet(
  { setup, searcher }: Services,
  query: string,
  urlOrPath: string,
): Promise<void> {
  const common = { query: phraseOf(query), since: new Date().toISOString() };
  const [url] = locateAll(setup.config, urlOrPath);
  if (!(await searcher.findIndexed(url, 'all'))) {
    throw new YserverError('usage', 'not-indexed', 'There is no such document in the index.');
  }
  await change(setup.config, [{ ...common, url }]);
}

export function removeCuration({ setup }: Services, key: string): Promise<void> {
  return change(setup.config, [{ undo: key }]);
}
