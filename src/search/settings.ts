import type { Config } from '../../config/config.js';
import type { Engine } from '../engine/engine.js';
import { Access } from './access.js';
import type { Surroundings } from './planning/decide.js';
import { Synonyms } from './planning/synonyms.js';
import type { Caller } from './types.js';
import { View } from './view.js';

/** What follows from one config for a search, on any thread. A request keeps the one that it began with. */
export interface SearchSettings {
  readonly access: Access;
  readonly synonyms: Synonyms;
}

export function settingsOf(config: Pick<Config, 'areas' | 'editedAt' | 'synonyms'>): SearchSettings {
  return { access: new Access(config), synonyms: new Synonyms(config.synonyms) };
}

export function surroundingsOf(
  { access, synonyms }: SearchSettings,
  engine: Engine,
  caller: Caller,
  lexicon: Surroundings['lexicon'],
): Surroundings {
  return { view: new View(engine, access.scopeOf(caller)), synonyms, lexicon };
}
