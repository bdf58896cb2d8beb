/**
 * One tab of the browser, which renders one page at a time. It has no network of its own: each request is
 * paused through the DevTools protocol, and answered by the crawler.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext, CDPSession } from 'playwright-core';
import { withoutFragment } from '../../../src/core/route.js';
import { FetchFailure } from '../http/failure.js';
import { FREEZE, PAGE_SCRIPT, type PageState, SNAPSHOT, type SnapshotOptions } from './page-script.js';
import type { BrowserRequest, Resource } from './resources.js';

/** Tall, so that what loads as the reader scrolls down does load. */
const VIEWPORT = { width: 1280, height: 4000 };
/** How often a page is looked at when nothing happens in it. */
const CHECK_MS = 250;
/** How long a page that shows nothing, and asks for nothing, may still be thinking. */
const BLANK_PATIENCE_MS = 3000;
/** A page with text does not wait longer than this for an answer, which may be a long poll. */
const REQUEST_PATIENCE_MS = 10_000;
const SUBSTANTIAL_TEXT = 200;
/** A tab that takes longer to leave its last page is held by that page. */
const LEAVING_MS = 5000;

export interface RenderJob {
  readonly url: string;
  /** The page's own answer, which the crawler has already fetched. */
  readonly shell: Resource;
  readonly options: SnapshotOptions;
  /** Undefined for a request that is refused or has failed. */
  load(request: BrowserRequest): Promise<Resource | undefined>;
  /** In milliseconds; it grows with the pauses that a host asks for. */
  timeLimit(): number;
}

/** A page, or the address that its scripts went on to. */
export type Rendering = PageState | { readonly redirect: string };

/** The tab has failed before the page had any part in it, so another tab may succeed. */
export class StaleTab extends Error {}

interface PausedRequest {
  readonly requestId: string;
  readonly networkId?: string;
  readonly frameId: string;
  readonly resourceType: string;
  readonly request: {
    readonly url: string;
    readonly method: string;
    readonly headers: Record<string, string>;
    readonly postDataEntries?: readonly { readonly bytes?: string }[];
  };
}

class Visit {
  readonly startedAt = performance.now();
  /** The requests that have no answer yet. */
  readonly pending = new Set<string>();
  requests = 0;
  lastActivity = this.startedAt;
  hasShell = false;
  hasBegun = false;
  isOver = false;
  redirect?: string;
  private hasNews = false;
  private wake?: () => void;

  constructor(readonly job: RenderJob) {}

  /** Resolves once the page may be done: at once if that was so since the last call. */
  async nextEvent(): Promise<void> {
    if (!this.hasNews) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, CHECK_MS);
      });
    }
    this.hasNews = false;
  }

  announce(): void {
    this.hasNews = true;
    this.wake?.();
  }

  get idleTime(): number {
    return performance.now() - this.lastActivity;
  }

  noteRequest(id: string): void {
    this.pending.add(id);
    this.requests++;
    this.lastActivity = performance.now();
  }

  noteAnswer(id: string): void {
    if (!this.pending.delete(id)) return;
    this.lastActivity = performance.now();
    this.announce();
  }
}

export class Tab {
  private visit?: Visit;
  private isUsed = false;
  private hasDied = false;

  private constructor(
    private readonly context: BrowserContext,
    private readonly session: CDPSession,
    private readonly frameId: string,
  ) {}

  /** A context of its own gives it a process of its own, so a page that hangs holds up no other. */
  static async open(browser: Browser, userAgent: string): Promise<Tab> {
    const settings = {
      userAgent,
      viewport: VIEWPORT,
      serviceWorkers: 'block',
      acceptDownloads: false,
    } as const;
    const context = await browser.newContext({ ...settings, reducedMotion: 'reduce' });
    const page = await context.newPage();
    const session = await context.newCDPSession(page);
    const { frameTree } = await session.send('Page.getFrameTree');
    const tab = new Tab(context, session, frameTree.frame.id);
    const die = () => {
      tab.hasDied = true;
    };
    page.on('crash', die).on('close', die);
    context.on('page', (popup) => popup.close().catch(() => {}));
    await tab.listen();
    return tab;
  }

  /** Rejects with a `FetchFailure` or a `StaleTab`, after which the tab is good only for closing. */
  async render(job: RenderJob): Promise<Rendering> {
    const visit = new Visit(job);
    this.visit = visit;
    try {
      return await Promise.race([this.read(visit), this.watch(visit)]);
    } finally {
      visit.isOver = true;
      this.visit = undefined;
      this.isUsed = true;
    }
  }

  async close(): Promise<void> {
    await this.context.close().catch(() => {});
  }

  private async listen(): Promise<void> {
    const { session } = this;
    session.on('Fetch.requestPaused', (paused) => this.answer(paused).catch(() => {}));
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id !== this.frameId || !this.visit?.hasShell) return;
      this.visit.hasBegun = true;
      this.visit.announce();
    });
    // These come from the page in order with its snapshots, while a paused request may lag behind.
    session.on('Network.requestWillBeSent', ({ requestId, request }) => {
      if (request.url.startsWith('http') && this.visit?.hasBegun) this.visit.noteRequest(requestId);
    });
    for (const event of ['Network.loadingFinished', 'Network.loadingFailed'] as const) {
      session.on(event, ({ requestId }) => this.visit?.noteAnswer(requestId));
    }
    await Promise.all([
      session.send('Fetch.enable'),
      session.send('Page.enable'),
      session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: PAGE_SCRIPT }),
    ]);
  }

  private async read(visit: Visit): Promise<Rendering> {
    const { url, options } = visit.job;
    this.session.send('Page.navigate', { url }).catch(() => {});
    for (; !visit.isOver; await visit.nextEvent()) {
      const isWaiting = visit.pending.size > 0 && visit.idleTime < REQUEST_PATIENCE_MS;
      if (!visit.redirect && (!visit.hasBegun || isWaiting)) continue;
      const { requests } = visit;
      const snapshot = await this.evaluate<PageState>(`${SNAPSHOT}(${JSON.stringify(options)})`);
      const isStill = snapshot !== undefined && visit.requests === requests && isDone(snapshot, visit);
      const rendering = visit.redirect ? { redirect: visit.redirect } : isStill && snapshot;
      if (!rendering) continue;
      await this.evaluate(`${FREEZE}()`);
      return rendering;
    }
    throw new StaleTab();
  }

  /** Only ever rejects. A page that spins answers no question, so its end must come from outside. */
  private async watch(visit: Visit): Promise<never> {
    while (!visit.isOver) {
      const elapsed = performance.now() - visit.startedAt;
      if (!visit.hasBegun && (this.hasDied || (this.isUsed && elapsed > LEAVING_MS))) break;
      if (this.hasDied) {
        throw new FetchFailure(
          'render',
          'it crashed the browser, or took more memory than Limits.ParseMemory',
        );
      }
      if (elapsed > visit.job.timeLimit()) {
        throw new FetchFailure('render', 'its scripts did not finish in time (Limits.RenderTime)');
      }
      await sleep(CHECK_MS);
    }
    throw new StaleTab();
  }

  /** Undefined if the page has thrown, or has gone. */
  private async evaluate<Value>(expression: string): Promise<Value | undefined> {
    const evaluation = this.session.send('Runtime.evaluate', {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    const answer = await evaluation.catch(() => undefined);
    return answer?.exceptionDetails ? undefined : answer?.result.value;
  }

  private async answer(paused: PausedRequest): Promise<void> {
    const { requestId, networkId = '' } = paused;
    const { visit } = this;
    const resource = visit && (await this.resourceFor(paused, visit));
    if (resource === undefined) {
      await this.session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    } else {
      const { status: responseCode, headers: responseHeaders, body } = resource;
      const answer = { responseCode, responsePhrase: 'OK', responseHeaders, body: body.toString('base64') };
      await this.session.send('Fetch.fulfillRequest', { requestId, ...answer }).catch(() => {});
    }
    // A body that no script reads is never reported as finished. A redirect's target goes on under the same id.
    const isRedirect = resource?.headers.some(({ name }) => name === 'location');
    if (!isRedirect) visit?.noteAnswer(networkId);
  }

  private async resourceFor(paused: PausedRequest, visit: Visit): Promise<Resource | undefined> {
    const { request, resourceType: type, frameId } = paused;
    const { url, method, headers, postDataEntries } = request;
    if (type !== 'Document') {
      const parts = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
      const body = parts && Buffer.concat(parts);
      return visit.hasShell ? visit.job.load({ url, method, headers, body, type }) : undefined;
    }
    // A frame is a link, and is read as a page of its own.
    if (frameId !== this.frameId) return undefined;
    if (!visit.hasShell) {
      visit.hasShell = true;
      return visit.job.shell;
    }
    if (method === 'GET' && url !== withoutFragment(visit.job.url)) visit.redirect ??= url;
    return undefined;
  }
}

function isDone({ isBlank, textLength }: PageState, { pending, idleTime }: Visit): boolean {
  if (pending.size > 0) return textLength >= SUBSTANTIAL_TEXT;
  return !isBlank || idleTime > BLANK_PATIENCE_MS;
}
