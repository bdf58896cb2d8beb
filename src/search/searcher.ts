/** The search service: it binds each request to its caller's rights, one commit and the time limit. */
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/config.js';
import type { SemanticOptions } from '../../config/schema/semantic.js';
import { Deadline } from '../core/deadline.js';
import type { IndexDocument } from '../core/document.js';
import {
  ageAmong,
  CONFIG_TEXTS,
  type HistoryConfig,
  type Sight,
  withAccessDates,
} from '../engine/config-history.js';
import { CURATIONS, type Curation } from '../engine/curations.js';
import type { Engine, EngineStatus, IndexSearcher } from '../engine/engine.js';
import { HIDDEN, type HiddenEntry } from '../engine/hidden.js';
import { LINK_BASES, type LinkBasis } from '../engine/link-basis.js';
import { followLists, openList } from '../engine/list-store.js';
import type { StoredList } from '../engine/lists.js';
import { openEngine } from '../engine/open.js';
import { unrestricted } from '../engine/principal.js';
import type { SemanticIndex } from '../semantic/semantic-index.js';
import { Access } from './access.js';
import { Derived } from './derived.js';
import { Lexicon } from './lexicon.js';
import type { SearchContext } from './planning/decide.js';
import { Synonyms } from './planning/synonyms.js';
import { BestBets } from './ranking/best-bets.js';
import { checkRequest } from './request.js';
import { presentDocument } from './results/present.js';
import { highlighterFor, runSearch } from './run-search.js';
import type { Suggester } from './suggestions/suggester.js';
import type {
  Caller,
  IndexedFile,
  MarkedDocument,
  ReadOptions,
  Searcher,
  SearchRequest,
  SearchResponse,
  Suggestion,
} from './types.js';
import { View } from './view.js';

const NO_GROUPS: Caller = [];

export type SearchConfig = HistoryConfig & Pick<Config, 'synonyms' | 'bestBets' | 'limits' | 'semantic'>;

/** What follows from one config. A request keeps the one that it began with. */
interface Settings {
  readonly config: SearchConfig;
  access?: Promise<Access>;
  /** The configs that the index had seen at the last request, and whether a run had followed a later one. */
  history?: { readonly sights: readonly Sight[]; readonly isOutdated: boolean };
  curated?: Curated;
  suggester?: Promise<Suggester>;
}

/** It needs the lists beside the index. While those cannot be read, each request tries again. */
function accessOf(settings: Settings): Promise<Access> {
  const open = async () => {
    await followLists(settings.config);
    return new Access(await withAccessDates(settings.config));
  };
  settings.access ??= open().catch((error) => {
    settings.access = undefined;
    throw error;
  });
  return settings.access;
}

/**
 * A run may follow a later config while this process keeps its own. If that one takes back an edit of `Access`,
 * no stored ACL changes, so only the list of configs tells that the edit must open nothing any more.
 */
function followHistory(settings: Settings, sights: readonly Sight[]): void {
  if (settings.history?.sights === sights) return;
  const { isOutdated } = ageAmong(sights, settings.config);
  if (isOutdated !== (settings.history?.isOutdated ?? false)) settings.access = undefined;
  settings.history = { sights, isOutdated };
}

/** The synonyms and best bets of the config, followed by these curations. */
interface Curated extends Pick<SearchContext, 'synonyms' | 'bestBets'> {
  readonly curations: readonly Curation[];
}

function curatedOf(config: SearchConfig, curations: readonly Curation[]): Curated {
  const synonyms = curations.flatMap(({ query, synonym }) => (synonym ? [[query, synonym]] : []));
  const bestBets = curations.flatMap(({ query, url }) => (url ? { queries: [query], url } : []));
  return {
    curations,
    synonyms: new Synonyms([...config.synonyms, ...synonyms]),
    bestBets: new BestBets([...config.bestBets, ...bestBets]),
  };
}

interface Lists {
  readonly hidden: StoredList<HiddenEntry>;
  readonly curations: StoredList<Curation>;
  readonly linkBases: StoredList<LinkBasis>;
  readonly configs: StoredList<Sight>;
}

export async function openLists(config: SearchConfig): Promise<Lists> {
  return {
    hidden: await openList(HIDDEN, config),
    curations: await openList(CURATIONS, config),
    linkBases: await openList(LINK_BASES, config),
    configs: await openList(CONFIG_TEXTS, config),
  };
}

export class SearchService implements Searcher {
  private readonly closing = new AbortController();
  private readonly lexicon: Derived<Lexicon>;
  private settings: Settings;
  private semantic?: { readonly options: SemanticOptions; readonly index: Promise<SemanticIndex> };

  constructor(
    private readonly engine: Engine,
    private readonly lists: Lists,
    config: SearchConfig,
  ) {
    this.settings = { config };
    this.noteConfig();
    this.lexicon = this.derive(Lexicon.read);
    this.useSemantic(config);
  }

  async search(
    request: SearchRequest,
    caller = NO_GROUPS,
    { signal }: ReadOptions = {},
  ): Promise<SearchResponse> {
    const checked = checkRequest(request, this.semantic !== undefined);
    return this.read(caller, (context) => runSearch(checked, context), signal);
  }

  async suggest(text: string, caller = NO_GROUPS): Promise<Suggestion[]> {
    const suggester = await this.suggester();
    return this.read(caller, ({ view }) => suggester.suggest(text, view));
  }

  markedDocument(
    url: string,
    text: string,
    caller = NO_GROUPS,
    { signal }: ReadOptions = {},
  ): Promise<MarkedDocument | undefined> {
    const mark = async (context: SearchContext) => {
      const { view, access } = context;
      const document = await context.findDocument(url);
      const area = document && access.areaOf(document.url);
      if (!document || !area || document.noArchive || document.noSnippet) return undefined;
      return presentDocument(document, area, await highlighterFor(text, context), view.deadline);
    };
    return this.read(caller, mark, signal);
  }

  findIndexed(url: string, caller = NO_GROUPS): Promise<IndexedFile | undefined> {
    return this.read(caller, async ({ view, access }) => {
      const document = await view.searcher.fetchDocument(url);
      const area = access.areaOf(url);
      return (
        document &&
        area && {
          url,
          link: document.link,
          mime: document.mime,
          charset: document.charset ?? null,
          area: area.name,
          size: document.size,
          modified: document.fileModified ?? document.modified,
          noOriginal: document.noOriginal,
          predatesExclude: view.principal.withdrawn.mayExclude?.(document.acl),
        }
      );
    });
  }

  status(): Promise<EngineStatus> {
    return this.engine.status();
  }

  async semanticProblem({ probe = true } = {}): Promise<string | undefined> {
    const index = await this.semantic?.index;
    return probe ? index?.check() : index?.lastFailure;
  }

  async warmUp(): Promise<void> {
    // What fails here, as with no index yet, is tried again and reported by the first request that needs it.
    await Promise.allSettled([
      this.semanticProblem(),
      this.lexicon.get(),
      this.suggester().then((suggester) => suggester.warmUp()),
    ]);
  }

  useConfig(config: SearchConfig): void {
    const wasSuggesting = this.settings.suggester !== undefined;
    this.settings = { config };
    this.noteConfig();
    this.useSemantic(config);
    if (wasSuggesting) void this.warmUp();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([this.settings.access]);
    const lists = Object.values(this.lists).map((list) => list.close());
    await Promise.all([this.engine.close(), ...lists, this.closeSemantic()]);
  }

  /** A config that served no request must be known again too. The first request reports a failure. */
  private noteConfig(): void {
    accessOf(this.settings).catch(() => {});
  }

  /** Its code is loaded only with `Semantic`, and its model only once it is asked for. */
  private useSemantic(config: SearchConfig): void {
    const options = config.semantic;
    if (isDeepStrictEqual(options, this.semantic?.options)) return;
    void this.closeSemantic();
    this.semantic = options && {
      options,
      index: import('../semantic/semantic-index.js').then(
        (module) => new module.SemanticIndex(config, options),
      ),
    };
  }

  private async closeSemantic(): Promise<void> {
    await (await this.semantic?.index)?.close();
  }

  /** A record is also known by the link that its result shows. */
  private async fetchDocument(url: string, { searcher }: View): Promise<IndexDocument | undefined> {
    let document = await searcher.fetchDocument(url);
    if (document) return document;
    const { recordsLinkingTo } = await import('../catalog/record-links.js');
    for (const record of recordsLinkingTo(this.settings.config, url))
      document ??= await searcher.fetchDocument(record);
    return document;
  }

  protected async readLexicon(): Promise<Lexicon> {
    return (await this.lexicon.get()).value;
  }

  /** Every read of a request goes through the one view that this opens. */
  private async read<Result>(
    caller: Caller,
    work: (context: SearchContext) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const { settings, lists } = this;
    const { config } = settings;
    // Opening it takes over the lists of an earlier engine, so that comes before they are read.
    await accessOf(settings);
    const [hidden, curations, linkBases, sights] = await Promise.all([
      lists.hidden.read(),
      lists.curations.read(),
      lists.linkBases.read(),
      lists.configs.read(),
    ]);
    followHistory(settings, sights);
    const access = await accessOf(settings);
    if (settings.curated?.curations !== curations) settings.curated = curatedOf(config, curations);
    const { synonyms, bestBets } = settings.curated;
    const principal = access.principalOf(caller, hidden, linkBases);
    const semantic = await this.semantic?.index;
    const deadline = new Deadline(config.limits.searchTime, signal);
    const lexicon = () => deadline.uncounted(() => this.readLexicon());
    return View.use(this.engine, principal, deadline, (view) => {
      const findDocument = (url: string) => this.fetchDocument(url, view);
      return work({ view, access, synonyms, bestBets, findDocument, lexicon, semantic });
    });
  }

  /** For what is built once for all callers. Each use of it is then checked against the caller's own view. */
  private derive<Value>(
    build: (searcher: IndexSearcher, signal: AbortSignal) => Promise<Value>,
  ): Derived<Value> {
    const { signal } = this.closing;
    return new Derived(this.engine, async () => {
      const everything = unrestricted((await accessOf(this.settings)).scopeOf('all'));
      return View.use(this.engine, everything, new Deadline(undefined, signal), (view) =>
        build(view.searcher, signal),
      );
    });
  }

  /** FlexSearch is loaded only by a process that suggests. */
  private suggester(): Promise<Suggester> {
    const { settings } = this;
    settings.suggester ??= import('./suggestions/suggester.js').then(
      ({ Suggester }) => new Suggester((build) => this.derive(build), this.lexicon),
    );
    return settings.suggester;
  }
}

/** Opens the index that the config names. It picks up each new commit by itself. */
export async function openSearcher(config: Config): Promise<Searcher> {
  return new SearchService(await openEngine(config), await openLists(config), config);
}
