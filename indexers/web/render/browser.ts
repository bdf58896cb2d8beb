/** Chromium, started when the first page needs it, and the few tabs that pages take turns in. */
import { accessSync, constants, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser as Chromium } from 'playwright-core';
import type { Area, Config } from '../../../config/config.js';
import { messageOf } from '../../../src/core/errors.js';
import { MEGABYTE } from '../../../src/core/limits.js';
import { loadOptional } from '../../../src/core/optional.js';
import { FetchFailure } from '../http/failure.js';
import { Throttle } from '../http/throttle.js';
import { type Rendering, type RenderJob, StaleTab, Tab } from './tab.js';

export const TABS = 4;
/** What pages leak in a tab is freed with it. */
const PAGES_PER_TAB = 200;
const MEMORY_CHECK_MS = 500;
const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
/** This list takes the place of Playwright's own. It halves the work for a page, and for opening a tab. */
const DISABLED_FEATURES = [
  // These ask services on the Internet, or change a page's address.
  ...['OptimizationHints', 'MediaRouter', 'LensOverlay', 'AimEnabled', 'NetworkTimeServiceQuerying'],
  ...['PreconnectToSearch', 'HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable'],
  // These build a new frame for each page, or keep the last one alive.
  ...['RenderDocument', 'BackForwardCache', 'PaintHolding', 'SpareRendererForSitePerProcess'],
  // These draw the window's controls, which nobody sees, as pages of their own.
  ...['InitialWebUI', 'PreloadTopChromeWebUI', 'WebUIReloadButton'],
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
  // Playwright expects these to be off.
  ...[
    'DestroyProfileOnBrowserClose',
    'AvoidUnnecessaryBeforeUnloadCheckSync',
    'AvoidCorsURLLoaderRestartOnRedirect',
  ],
];
const FLAGS = [
  `--disable-features=${DISABLED_FEATURES.join(',')}`,
  ...['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
  ...['--disable-background-networking', '--disable-component-update'],
  // Whatever a tab does not hand to the crawler, such as a WebSocket, reaches no address at all.
  ...['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server'],
  ...[
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  ],
  '--blink-settings=imagesEnabled=false',
];

interface IdleTab {
  readonly tab: Tab;
  /** What a page stores in a tab must not reach the pages of another area. */
  readonly area: Area;
  readonly pages: number;
}

export class Browser {
  private chromium?: Promise<Chromium>;
  private readonly idle: IdleTab[] = [];
  private readonly turns = new Throttle();
  private isClosed = false;

  constructor(
    private readonly config: Config,
    private readonly note: (text: string) => void,
  ) {}

  /** Rejects only with a `FetchFailure`, whose kind is `needs-browser` if there is no browser to be had. */
  render(area: Area, job: RenderJob): Promise<Rendering> {
    return this.turns.run({ connections: TABS, delay: 0 }, async () => {
      try {
        return await this.renderIn(this.takeIdle(area), area, job).catch((error) => {
          if (error instanceof FetchFailure) throw error;
          return this.renderIn(undefined, area, job);
        });
      } catch (error) {
        if (error instanceof FetchFailure) throw error;
        const cause = error instanceof StaleTab ? 'its tab has closed' : firstLineOf(error);
        throw new FetchFailure('render', `the browser failed: ${cause}`);
      }
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.chromium?.then((chromium) => chromium.close()).catch(() => {});
  }

  private takeIdle(area: Area): IdleTab | undefined {
    const position = this.idle.findIndex((idle) => idle.area === area);
    if (position >= 0) return this.idle.splice(position, 1)[0];
    if (this.idle.length >= TABS) void this.idle.shift()?.tab.close();
    return undefined;
  }

  private async renderIn(idle: IdleTab | undefined, area: Area, job: RenderJob): Promise<Rendering> {
    if (this.isClosed) throw new FetchFailure('render', 'the run was stopped');
    this.chromium ??= this.launch();
    const tab = idle?.tab ?? (await Tab.open(await this.chromium, area.http.headers['user-agent']));
    try {
      const rendering = await tab.render(job);
      const pages = (idle?.pages ?? 0) + 1;
      if (pages < PAGES_PER_TAB) this.idle.push({ tab, area, pages });
      else void tab.close();
      return rendering;
    } catch (error) {
      void tab.close();
      throw error;
    }
  }

  private async launch(): Promise<Chromium> {
    const { browser: configured, limits } = this.config;
    const executablePath = findProgram(configured ? [configured] : PROGRAMS);
    const library = await loadOptional('playwright-core', 'Rendering', () => import('playwright-core')).catch(
      messageOf,
    );
    if (executablePath === undefined || typeof library === 'string') {
      const noProgram = configured
        ? `Browser names ${configured}, which is no program.`
        : 'Install Chromium (on Debian, "apt install chromium"), or name its program in Browser.';
      const lacks = [
        ...(executablePath ? [] : [noProgram]),
        ...(typeof library === 'string' ? [library] : []),
      ];
      throw new FetchFailure('needs-browser', lacks.join(' '));
    }
    const args = [...FLAGS, `--js-flags=--max-old-space-size=${Math.ceil(limits.parseMemory / MEGABYTE)}`];
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    const start = (chromiumSandbox: boolean) =>
      library.chromium.launch({ executablePath, args, chromiumSandbox, ...signals });
    try {
      // Chromium refuses its sandbox to root, and most containers deny it what the sandbox needs.
      const chromium = await start(process.getuid?.() !== 0).catch(async (error) => {
        if (!/sandbox/i.test(messageOf(error))) throw error;
        const unprotected = await start(false);
        this.note('Chromium runs without its sandbox, which this machine does not allow.');
        return unprotected;
      });
      await this.supervise(chromium);
      return chromium;
    } catch (error) {
      throw new FetchFailure('needs-browser', `${executablePath} does not start: ${firstLineOf(error)}`);
    }
  }

  /** The limit on the heap does not cover buffers or the page's tree, so processes are weighed too. */
  private async supervise(chromium: Chromium): Promise<void> {
    const session = await chromium.newBrowserCDPSession();
    const endHeavyTabs = async () => {
      const { processInfo } = await session.send('SystemInfo.getProcessInfo');
      for (const { type, id } of processInfo) {
        if (type === 'renderer' && ownMemoryOf(id) > this.config.limits.parseMemory)
          process.kill(id, 'SIGKILL');
      }
    };
    const timer = setInterval(() => endHeavyTabs().catch(() => {}), MEMORY_CHECK_MS).unref();
    chromium.on('disconnected', () => {
      clearInterval(timer);
      this.idle.length = 0;
      this.chromium = undefined;
    });
  }
}

/** In bytes. 0 where the system does not tell, or where the id is not that of a tab on this system. */
function ownMemoryOf(processId: number): number {
  try {
    if (!readFileSync(`/proc/${processId}/cmdline`, 'latin1').includes('--type=renderer')) return 0;
    return (
      Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${processId}/status`, 'latin1'))?.[1] ?? 0) * 1024
    );
  } catch {
    return 0;
  }
}

function findProgram(names: readonly string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const pathsOf = (name: string) =>
    /[/\\]/.test(name) ? [name] : folders.map((folder) => join(folder, name));
  return names.flatMap(pathsOf).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function firstLineOf(error: unknown): string {
  return messageOf(error).split('\n')[0];
}
