import { type Config, findArea } from '../../config/config.js';
import { decodeText } from '../../parsers/decode.js';
import { UnreadableError } from '../../parsers/document.js';
import { charsetOf } from '../../parsers/labels.js';
import type { Verdict } from '../verdict.js';
import type { Crawl, FetchedPage, ParsedAnswer } from './crawl.js';
import { fetchPage, type PageRequest } from './fetch-page.js';
import type { Platforms, PresetFinding } from './presets/platforms.js';
import { PRESETS } from './presets/table.js';
import { type PageText, Soft404s } from './soft-404.js';

export interface JudgedPage extends Pick<PresetFinding, 'entrances' | 'sitemap'> {
  readonly reading: ParsedAnswer;
  /** Why it is no document, though it could be read. */
  readonly verdict?: Verdict;
}

/** Has an answer parsed as its platform asks, and decides whether it is a document. */
export class PageJudge {
  private readonly soft404s = new Soft404s();

  constructor(
    private readonly config: Config,
    private readonly crawl: Crawl,
    private readonly platforms: Platforms,
  ) {}

  async judge(request: PageRequest, fetched: FetchedPage): Promise<JudgedPage> {
    const { queued, area } = request;
    if (!isWebPage(fetched)) return { reading: await this.crawl.parse(queued, fetched), entrances: [] };

    const { name, verdict, entrances, sitemap, ...treatment } = this.platforms.examine(
      queued.url,
      area,
      fetched.bytes,
    );
    const otherNames = name && (await this.platforms.otherNamesOf(queued.url, area, request.site));
    const layout = name && PRESETS[name].layout;
    const page = { ...fetched, ...treatment, layout, otherNames, isVolatile: otherNames !== undefined };
    const reading = await this.crawl.parse(queued, page);
    const { document, isLoginForm } = reading;
    if (verdict || document === undefined || isLoginForm) return { reading, verdict, entrances, sitemap };

    const read = (url: string) => this.textAt(url, request, page);
    return { reading, verdict: await this.soft404s.verdict(queued.url, document, read), entrances, sitemap };
  }

  /** The text of a page, or of a made-up URL beside it, which has no place in the queue. */
  private async textAt(url: string, request: PageRequest, own: FetchedPage): Promise<PageText | undefined> {
    const { queued, area, mayRequest } = request;
    let page = own;
    if (url !== queued.url) {
      if (!mayRequest(url) || findArea(this.config, url) !== area) return undefined;
      const outcome = await fetchPage({ ...request, queued: { ...queued, url, validators: undefined } });
      if (outcome.kind !== 'page' || !isWebPage(outcome.page)) return undefined;
      page = outcome.page;
    }
    const { extractHtml } = await import('../../parsers/html/extract.js');
    const options = { withoutBoilerplate: true, layout: own.layout };
    const { title = '', text } = extractHtml(htmlOf(page, area.charset), this.config.limits, options);
    return { title, text };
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
