import type { Config } from '../../config/config.js';
import type { Engine, EngineStatus } from '../engine/engine.js';
import { openEngine } from '../engine/open.js';
import { Derived } from './derived.js';
import { Lexicon } from './lexicon.js';
import { decide, type Surroundings } from './planning/decide.js';
import { checkRequest } from './request.js';
import { Marker } from './results/marker.js';
import { presentDocument } from './results/present.js';
import { patternsToMark, runSearch } from './run-search.js';
import { type SearchSettings, settingsOf, surroundingsOf } from './settings.js';
import type { Suggester } from './suggestions/suggester.js';
import type {
  Caller,
  IndexedFile,
  MarkedDocument,
  Searcher,
  SearchRequest,
  SearchResponse,
  Suggestion,
} from './types.js';

const NO_GROUPS: Caller = [];

interface Settings extends SearchSettings {
  suggester?: Promise<Suggester>;
}

class SearchService implements Searcher {
  private readonly closing = new AbortController();
  private readonly lexicon: Derived<Lexicon>;
  private settings: Settings;

  constructor(
    private readonly engine: Engine,
    config: Config,
  ) {
    this.settings = settingsOf(config);
    this.lexicon = new Derived(engine, () => Lexicon.read(engine, this.closing.signal));
  }

  async search(request: SearchRequest, caller = NO_GROUPS): Promise<SearchResponse> {
    return runSearch(checkRequest(request), this.surroundingsOf(caller), this.settings.access);
  }

  async suggest(text: string, caller = NO_GROUPS): Promise<Suggestion[]> {
    return (await this.suggester()).suggest(text, caller);
  }

  async markedDocument(url: string, text: string, caller = NO_GROUPS): Promise<MarkedDocument | undefined> {
    const area = this.settings.access.visibleAreaOf(url, caller);
    const document = area && (await this.engine.fetchDocument(url));
    if (!document || document.noArchive || document.noSnippet) return undefined;
    const decision = await decide(text, this.surroundingsOf(caller));
    return presentDocument(document, area, Marker.of(patternsToMark(decision)));
  }

  async findIndexed(url: string, caller = NO_GROUPS): Promise<IndexedFile | undefined> {
    const area = this.settings.access.visibleAreaOf(url, caller);
    const document = area && (await this.engine.fetchDocument(url));
    return document && { url, mime: document.mime, charset: document.charset ?? null, area: area.name };
  }

  status(): Promise<EngineStatus> {
    return this.engine.status();
  }

  async warmUp(): Promise<void> {
    // What fails here, as with no index yet, is tried again and reported by the first request that needs it.
    await Promise.allSettled([this.lexicon.get(), this.suggester().then((suggester) => suggester.warmUp())]);
  }

  useConfig(config: Config): void {
    const wasSuggesting = this.settings.suggester !== undefined;
    this.settings = settingsOf(config);
    if (wasSuggesting) void this.warmUp();
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.engine.close();
  }

  private surroundingsOf(caller: Caller): Surroundings {
    return surroundingsOf(this.settings, this.engine, caller, async () => (await this.lexicon.get()).value);
  }

  /** FlexSearch is loaded only by a process that suggests. */
  private suggester(): Promise<Suggester> {
    const { settings } = this;
    settings.suggester ??= import('./suggestions/suggester.js').then(
      ({ Suggester }) => new Suggester(this.engine, settings.access, this.lexicon, this.closing.signal),
    );
    return settings.suggester;
  }
}

/** Opens the index that the config names. It picks up each new commit by itself. */
export async function openSearcher(config: Config): Promise<Searcher> {
  return new SearchService(await openEngine(config), config);
}
