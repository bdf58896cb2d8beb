/** Turns a fetched page into what a reader would take from it: by its platform's preset, and rendered if need be. */
import { type Config, findArea } from '../../config/config.js';
import { decodeText } from '../../parsers/decode.js';
import { UnreadableError } from '../../parsers/document.js';
import { charsetOf } from '../../parsers/labels.js';
import { withoutFragment } from '../../src/core/route.js';
import type { Verdict } from '../verdict.js';
import type { Crawl, FetchedPage, ParsedAnswer } from './crawl.js';
import { fetchPage, type PageRequest } from './fetch-page.js';
import { FetchFailure } from './http/failure.js';
import type { Network } from './http/network.js';
import type { Platforms, PresetFinding } from './presets/platforms.js';
import { PRESETS, type Preset } from './presets/table.js';
import type { Renderer } from './render/renderer.js';
import { isShell } from './render/shell.js';
import type { Sites } from './site.js';
import { type PageText, Soft404s } from './soft-404.js';
import { isLoginUrl } from './url-kinds.js';

export interface JudgedPage extends Partial<Pick<PresetFinding, 'entrances' | 'sitemap'>> {
  /** Absent if it could not be rendered, or is only another address of a page. */
  readonly reading?: ParsedAnswer;
  /** Why it is no document. */
  readonly verdict?: Verdict;
}

export interface JudgeContext {
  readonly config: Config;
  readonly crawl: Crawl;
  readonly network: Network;
  readonly sites: Sites;
  readonly platforms: Platforms;
}

export class PageJudge {
  private readonly soft404s = new Soft404s();
  private renderer?: Promise<Renderer>;
  /** The pages that have had to do without a browser, and what to do about it. */
  private unrendered?: { count: number; readonly example: string; readonly remedy: string };

  constructor(private readonly context: JudgeContext) {}

  async judge(request: PageRequest, fetched: FetchedPage): Promise<JudgedPage> {
    const { crawl, platforms } = this.context;
    const { queued, area, site } = request;
    if (!isWebPage(fetched)) return this.asItIs(request, fetched);

    const { name, verdict, entrances, sitemap, ...treatment } = platforms.examine(
      queued.url,
      area,
      fetched.bytes,
    );
    const preset = name && PRESETS[name];
    const otherNames = name && (await platforms.otherNamesOf(queued.url, area, site));
    const page = {
      ...fetched,
      ...treatment,
      layout: preset?.layout,
      otherNames,
      isVolatile: otherNames !== undefined,
    };
    // The session may have expired, which the end of the run finds out.
    const isShutOut = verdict?.evidence === 'refused' && queued.state === 'indexed';
    if (isShutOut) return { verdict: { ...verdict, state: 'failed', evidence: 'suspected' } };
    if (verdict) return { reading: await crawl.parse(queued, page), verdict, entrances, sitemap };
    return { ...(await this.read(request, page, preset)), entrances, sitemap };
  }

  /** A page as it was read before, for a second look. Undefined if it cannot be read so now. */
  async asBefore(request: PageRequest, page: FetchedPage): Promise<FetchedPage | undefined> {
    if (!isWebPage(page)) return page;
    if (this.context.platforms.isRefusal(request.area, page.bytes)) return undefined;
    if (!request.queued.wasRendered) return page;
    const rendered = await this.render(request, page);
    return rendered instanceof FetchFailure || rendered.refresh ? undefined : rendered;
  }

  /** For the summary. */
  notes(): string[] {
    if (this.unrendered === undefined) return [];
    const { count, example, remedy } = this.unrendered;
    const pages = count === 1 ? '1 page needs' : `${count.toLocaleString('en')} pages need`;
    return [`${pages} a browser, such as ${example}. ${remedy}`];
  }

  async close(): Promise<void> {
    await (await this.renderer)?.close();
  }

  private async read(request: PageRequest, page: FetchedPage, preset?: Preset): Promise<JudgedPage> {
    const { queued, area } = request;
    if (area.render === 'Never') return this.asItIs(request, page);
    if (area.render === 'Always' || preset?.rendering) return this.rendered(request, page, preset);
    const reading = await this.context.crawl.parse(queued, page);
    const text = preset || reading.isLoginForm ? undefined : reading.document?.text;
    const needsBrowser = text !== undefined && isShell(text, () => htmlOf(page, area.charset));
    return needsBrowser ? this.rendered(request, page) : this.asItIs(request, page, reading);
  }

  private async asItIs(request: PageRequest, page: FetchedPage, parsed?: ParsedAnswer): Promise<JudgedPage> {
    const { queued } = request;
    const target = withoutFragment(queued.url);
    if (target !== queued.url && !page.isRendered) {
      const reason = `it is a place in ${target}, which is not rendered`;
      return { verdict: { state: 'redirect', cause: 'redirect', reason, target, evidence: 'gone' } };
    }
    const reading = parsed ?? (await this.context.crawl.parse(queued, page));
    const { document, isLoginForm } = reading;
    if (document === undefined || isLoginForm || !isWebPage(page)) return { reading };
    const read = (url: string) => this.textAt(url, request, page);
    return { reading, verdict: await this.soft404s.verdict(queued.url, document, read) };
  }

  private async rendered(request: PageRequest, shell: FetchedPage, preset?: Preset): Promise<JudgedPage> {
    const { queued, area } = request;
    const page = await this.render(request, shell, preset);
    if (!(page instanceof FetchFailure)) {
      const target = page.refresh?.href;
      if (!target || !isLoginUrl(target, area.http.login)) return this.asItIs(request, page);
      const reason = `its scripts lead to a login page, ${target.split('?')[0]}`;
      return { verdict: { state: 'failed', cause: 'login', reason, evidence: 'suspected' } };
    }
    if (page.kind !== 'needs-browser') {
      const verdict = { state: 'failed', cause: page.kind, reason: page.message, evidence: 'none' } as const;
      if (queued.state === 'indexed') return { verdict };
      // The shell's own links still lead on.
      return { verdict, reading: await this.context.crawl.parse(queued, { ...shell, isVolatile: true }) };
    }
    this.unrendered ??= { count: 0, example: queued.url, remedy: page.message };
    this.unrendered.count++;
    // A shell is better than nothing, but worse than the text that an earlier run has rendered.
    const isWorthIndexing = !queued.wasRendered && withoutFragment(queued.url) === queued.url;
    if (isWorthIndexing) return this.asItIs(request, { ...shell, isVolatile: true, lacksBrowser: true });
    const reason = 'its scripts build it, and there is no browser';
    return { verdict: { state: 'failed', cause: page.kind, reason, evidence: 'none' } };
  }

  private async render(
    request: PageRequest,
    page: FetchedPage,
    preset?: Preset,
  ): Promise<FetchedPage | FetchFailure> {
    const { config, crawl, network, sites } = this.context;
    this.renderer ??= import('./render/renderer.js').then(
      ({ Renderer }) => new Renderer(config, network, sites, (text) => crawl.note(text)),
    );
    const shell = { page, html: htmlOf(page, request.area.charset), options: preset?.rendering };
    try {
      if (crawl.signal.aborted) return new FetchFailure('render', 'the run was stopped');
      return await (await this.renderer).render(request, shell);
    } catch (error) {
      if (error instanceof FetchFailure) return error;
      throw error;
    }
  }

  /** The text of a page, or of a made-up URL beside it, which has no place in the queue. */
  private async textAt(url: string, request: PageRequest, own: FetchedPage): Promise<PageText | undefined> {
    const page = url === request.queued.url ? own : await this.fetchLike(own, url, request);
    if (page === undefined) return undefined;
    const { extractHtml } = await import('../../parsers/html/extract.js');
    const html = htmlOf(page, request.area.charset);
    const options = { withoutBoilerplate: true, layout: own.layout };
    const { title = '', text } = extractHtml(html, this.context.config.limits, options);
    return { title, text };
  }

  private async fetchLike(
    model: FetchedPage,
    url: string,
    request: PageRequest,
  ): Promise<FetchedPage | undefined> {
    const { queued, area, mayRequest } = request;
    if (!mayRequest(url) || findArea(this.context.config, url) !== area) return undefined;
    const probe = {
      ...request,
      queued: { ...queued, url, validators: undefined, wasRendered: model.isRendered },
    };
    const outcome = await fetchPage(probe);
    return outcome.kind === 'page' && isWebPage(outcome.page)
      ? this.asBefore(probe, outcome.page)
      : undefined;
  }
}

function isWebPage({ contentType }: FetchedPage): boolean {
  return /html/i.test(contentType ?? '');
}

/** Empty if the bytes are no text. */
function htmlOf({ bytes, contentType }: FetchedPage, areaCharset?: string): string {
  try {
    return decodeText(bytes, { charset: areaCharset ?? charsetOf(contentType), markup: true }).text;
  } catch (error) {
    if (error instanceof UnreadableError) return '';
    throw error;
  }
}
