/** The fetcher for pages that scripts build: it turns a shell into the page that a reader would see. */
import { decodeHTML } from 'entities/decode';
import type { Config } from '../../../config/config.js';
import { normalizePageUrl } from '../../../src/core/route.js';
import type { FetchedPage } from '../crawl.js';
import type { PageRequest } from '../fetch-page.js';
import { FetchFailure } from '../http/failure.js';
import type { Network } from '../http/network.js';
import type { Sites } from '../site.js';
import { Browser, TABS } from './browser.js';
import type { SnapshotOptions } from './page-script.js';
import { type BrowserRequest, PageLoad, Resources } from './resources.js';

/** It outranks the area's `Charset`, which is that of the shell. */
const BYTE_ORDER_MARK = '\uFEFF';
const TITLE = /<title>([^<]*)/i;
const HTML_TYPE = 'text/html; charset=utf-8';
/** A request waits its turn behind those of the other tabs, and behind the crawl's own. */
const TURNS_PER_REQUEST = 2 * TABS;

/** A page as the crawler has fetched it, and its markup as text. */
export interface Shell {
  readonly page: FetchedPage;
  readonly html: string;
  readonly options?: SnapshotOptions;
}

export class Renderer {
  private readonly browser: Browser;
  private readonly resources: Resources;

  constructor(
    private readonly config: Config,
    network: Network,
    sites: Sites,
    note: (text: string) => void,
  ) {
    this.browser = new Browser(config, note);
    this.resources = new Resources(config, network, sites);
  }

  /** Rejects with a `FetchFailure` when what the browser shows is not the page. */
  async render({ queued, area, site }: PageRequest, shell: Shell): Promise<FetchedPage> {
    const { limits } = this.config;
    const load = new PageLoad(area, site);
    const job = {
      url: queued.url,
      shell: {
        status: 200,
        headers: [{ name: 'content-type', value: HTML_TYPE }],
        body: Buffer.from(shell.html),
      },
      options: { ...shell.options, shellTitle: decodeHTML(TITLE.exec(shell.html)?.[1] ?? '').trim() },
      load: (request: BrowserRequest) => this.resources.load(request, load),
      timeLimit: () => (limits.renderTime + load.pauses * TURNS_PER_REQUEST) * 1000,
    };
    const rendering = await this.browser.render(area, job).finally(() => load.ending.abort());
    // The shell's date and tag say nothing of what its scripts fetch.
    const page = {
      ...shell.page,
      contentType: HTML_TYPE,
      lastModified: undefined,
      isVolatile: true,
      isRendered: true,
    };
    const outage = queued.wasRendered ? load.outage : undefined;
    const problem = outage ?? ('isBlank' in rendering && rendering.isBlank ? load.problem : undefined);
    if (problem) throw new FetchFailure('render', `its scripts could not build it: ${problem}`);
    if ('html' in rendering) return { ...page, bytes: Buffer.from(BYTE_ORDER_MARK + rendering.html) };
    const href = normalizePageUrl(rendering.redirect) ?? '';
    return { ...page, bytes: Buffer.from('<html>'), refresh: { seconds: 0, href } };
  }

  close(): Promise<void> {
    return this.browser.close();
  }
}
