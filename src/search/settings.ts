import type { Config } from '../../config/config.js';
import { Access } from './access.js';
import { Synonyms } from './planning/synonyms.js';

/** What follows from one config for a search, on any thread. A request keeps the one that it began with. */
export interface SearchSettings {
  readonly access: Access;
  readonly synonyms: Synonyms;
}

export function settingsOf(config: Pick<Config, 'areas' | 'editedAt' | 'synonyms'>): SearchSettings {
  return { access: new Access(config), synonyms: new Synonyms(config.synonyms) };
}
