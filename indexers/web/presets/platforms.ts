/**
 * Recognises platforms from their pages, and applies their presets. A preset's rules for URLs hold only
 * below the roots where its platform was seen, so a wiki does not rule over its neighbours on the host.
 * The roots are remembered between runs, since an unchanged page is not read again.
 *
 * @example After a page that loads `/w/load.php`, `/w/index.php?action=edit` is skipped, and `/crm/?action=list` is not.
 */
import type { Area, Config, PresetName } from '../../../config/config.js';
import { withoutFragment } from '../../../src/core/route.js';
import { normalizeUrl, originOf, readableUrl, splitQuery } from '../../../src/core/url.js';
import { AreaRules } from '../../url-rules.js';
import type { Verdict } from '../../verdict.js';
import type { Crawl } from '../crawl.js';
import type { Site } from '../site.js';
import { fetchRedirectNames } from './redirect-names.js';
import { BEFORE_TITLE, PRESETS, type PresetRule } from './table.js';

const MEMORY_KEY = 'platforms';
const MAX_ROOTS = 10_000;
/** Marks stand near the beginning of a page or at its very end. */
const MARKED_BYTES = { first: 128 * 1024, last: 1024 };
const DAY = 24 * 60 * 60 * 1000;
const NAMES = Object.keys(PRESETS) as PresetName[];
/** Most pages have no mark, which one search tells sooner than all. */
const ANY_MARK = new RegExp(
  NAMES.flatMap((name) => PRESETS[name].marks.map((mark) => mark.replace(/\W/g, '\\$&'))).join('|'),
);

/** A platform at a root, and the page that showed it. */
interface Sighting {
  readonly name: PresetName;
  readonly witness: string;
  /** Where its scripts are. A wiki may keep them in `/w/` and its pages in `/wiki/`. */
  readonly home?: string;
}

/** What a preset says of a page that has been fetched. */
export interface PresetFinding {
  readonly name?: PresetName;
  /** Why the page is no document. */
  readonly verdict?: Verdict;
  /** With a verdict: its links are worthless too. */
  readonly isDeadEnd?: boolean;
  readonly ignoresMetaRobots?: boolean;
  /** Further URLs to queue. */
  readonly entrances: readonly string[];
  readonly sitemap?: string;
}

type Memory = Pick<Crawl, 'recall'> & Partial<Pick<Crawl, 'remember'>>;

export class Platforms {
  private readonly roots: Map<string, Sighting>;
  private readonly redirectNames = new Map<string, Promise<Map<string, string[]>>>();
  private readonly entered = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly memory: Memory,
  ) {
    const remembered: [string, Sighting][] = JSON.parse(memory.recall(MEMORY_KEY) ?? '[]');
    this.roots = new Map(remembered.filter(([, { name }]) => name in PRESETS));
  }

  /** Why a URL is not worth a request. */
  verdict(url: string, area: Area): Verdict | undefined {
    const match = this.ruleForUrl(url, area);
    return match && !match.rule.isList ? verdictOf(match.name, match.rule) : undefined;
  }

  /** Learns from a web page, and says what to do with it. */
  examine(url: string, area: Area, body: Uint8Array): PresetFinding {
    if (area.preset === 'None') return { entrances: [] };
    const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
    const name = platformOf(area, bytes);
    if (name === undefined) {
      this.forget(url);
      return { entrances: [] };
    }
    const html = bytes.toString('latin1');
    const newRoot = this.learn(name, url, html);
    const { entrances = [], sitemap } = newRoot && area.follow ? PRESETS[name] : {};
    const fitsPage = (rule: PresetRule) => rule.page?.test(html);
    const byPage = PRESETS[name].rules.find(fitsPage);
    const byUrl = this.ruleForUrl(url, area)?.rule;
    const rule = byPage?.isRefusal ? byPage : (byUrl ?? (isSingledOut(url, area) ? undefined : byPage));
    const isPlatformsOwnBan = rule ? rule.isNofollowByDefault : isInIndexDelay(name, html);
    return {
      name,
      verdict: rule && verdictOf(name, rule),
      isDeadEnd: rule && !rule.isList && !area.startUrls.includes(url),
      ignoresMetaRobots: isPlatformsOwnBan && !area.metaRobotsIsExplicit,
      entrances: entrances.map((entrance) => newRoot + entrance),
      sitemap: sitemap && newRoot + sitemap,
    };
  }

  /** Whether a page only says that the crawler may not see it. */
  isRefusal(area: Area, body: Uint8Array): boolean {
    const bytes = Buffer.from(body);
    const name = platformOf(area, bytes);
    const refusals = name ? PRESETS[name].rules.filter(({ isRefusal }) => isRefusal) : [];
    return refusals.some(({ page }) => page?.test(bytes.toString('latin1')));
  }

  /** The names of a wiki's redirects to this page. The wiki is asked once in a run. */
  async otherNamesOf(url: string, area: Area, site: Site): Promise<readonly string[] | undefined> {
    if (this.roots.size === 0) return undefined;
    for (const root of foldersAbove(url)) {
      const name = this.platformAt(root, area);
      const script = name && PRESETS[name].redirectsApi;
      const home = this.roots.get(root)?.home;
      if (!script || !home) continue;
      const names = this.redirectNames.get(home) ?? fetchRedirectNames(site, home + script);
      this.redirectNames.set(home, names);
      const title = readableUrl(url.slice(root.length)).replace(BEFORE_TITLE, '').replaceAll('_', ' ');
      const found = (await names).get(title);
      if (found) return found;
    }
    return undefined;
  }

  private ruleForUrl(url: string, area: Area): { name: PresetName; rule: PresetRule } | undefined {
    if (area.preset === 'None' || (area.preset === 'Auto' && this.roots.size === 0)) return undefined;
    for (const root of foldersAbove(url)) {
      const name = this.platformAt(root, area);
      if (name === undefined) continue;
      const below = readableUrl(url.slice(root.length));
      const applies = (rule: PresetRule) => rule.url?.test(below) && !(rule.isPicture && this.config.ocr);
      const rule = PRESETS[name].rules.find(applies);
      if (rule) return isSingledOut(url, area) ? undefined : { name, rule };
    }
    return undefined;
  }

  private platformAt(root: string, { preset, prefix }: Area): PresetName | undefined {
    const seen = this.roots.get(root)?.name;
    if (preset === 'Auto' || preset === seen) return seen;
    return preset !== 'None' && root === prefix ? preset : undefined;
  }

  /** Gives the platform's root, the first time in a run. */
  private learn(name: PresetName, url: string, html: string): string | undefined {
    const root = rootOf(name, url, html);
    if (root) this.add(root, { name, witness: url, home: root });
    const folders = foldersAbove(url);
    const isCovered = folders.some((folder) => this.roots.get(folder)?.name === name);
    if (!isCovered) this.add(folders[0], { name, witness: url, home: root });
    if (root === undefined || this.entered.has(root)) return undefined;
    this.entered.add(root);
    return root;
  }

  private add(root: string, sighting: Sighting): void {
    if (this.roots.get(root)?.name === sighting.name || this.roots.size >= MAX_ROOTS) return;
    this.roots.set(root, sighting);
    this.save();
  }

  /** The site has moved to another program. */
  private forget(url: string): void {
    for (const [root, { witness }] of this.roots) {
      if (witness !== url) continue;
      this.roots.delete(root);
      this.save();
    }
  }

  private save(): void {
    this.memory.remember?.(MEMORY_KEY, JSON.stringify([...this.roots]));
  }
}

/** Where the platform of a page is installed, if the page tells. */
export function platformRootOf(url: string, html: string): string | undefined {
  const name = recognise(Buffer.from(html));
  return name && PRESETS[name].entrances ? rootOf(name, url, html) : undefined;
}

function rootOf(name: PresetName, url: string, html: string): string | undefined {
  const written = PRESETS[name].root?.exec(html)?.[1];
  const root = written === undefined ? undefined : normalizeUrl(written || './', url);
  return root && originOf(root) === originOf(url) ? root : undefined;
}

function platformOf({ preset }: Area, page: Buffer): PresetName | undefined {
  if (preset === 'None') return undefined;
  return preset === 'Auto' ? recognise(page) : preset;
}

function recognise(page: Buffer): PresetName | undefined {
  const { first, last } = MARKED_BYTES;
  const parts = page.length <= first ? [page] : [page.subarray(0, first), page.subarray(-last)];
  const marked = parts.map((part) => part.toString('latin1')).join('\0');
  if (!ANY_MARK.test(marked)) return undefined;
  return NAMES.find((name) => PRESETS[name].marks.some((mark) => marked.includes(mark)));
}

/** The innermost first, each with its final slash. */
function foldersAbove(url: string): string[] {
  const [address] = splitQuery(withoutFragment(url));
  const folders: string[] = [];
  for (let slash = originOf(url).length; slash >= 0; slash = address.indexOf('/', slash + 1)) {
    folders.unshift(address.slice(0, slash + 1));
  }
  return folders;
}

/** `Include: genindex.html` asks for that page, while `Include: '*.html'` only narrows the crawl. */
function isSingledOut(url: string, area: Area): boolean {
  if (area.include.length === 0) return false;
  const [address, query] = splitQuery(url);
  const extension = /\.\w+$/.exec(address)?.[0] ?? '';
  const ordinary = query === '' ? `${foldersAbove(url)[0]}x${extension}` : address;
  return includeRulesOf(area).some((rules) => !rules.forbidIndexing(url) && rules.forbidIndexing(ordinary));
}

const includeRules = new WeakMap<Area, AreaRules[]>();

function includeRulesOf(area: Area): AreaRules[] {
  const alone = (rule: Area['include'][number]) => new AreaRules({ ...area, include: [rule], exclude: [] });
  const rules = includeRules.get(area) ?? area.include.map(alone);
  includeRules.set(area, rules);
  return rules;
}

/** An older page that still says `noindex` has been hidden on purpose. A day is added for time zones. */
function isInIndexDelay(name: PresetName, html: string): boolean {
  const { indexDelay } = PRESETS[name];
  const edited = indexDelay?.edited.exec(html)?.[1];
  if (indexDelay === undefined || edited === undefined) return false;
  return Date.now() - Date.parse(edited) < (indexDelay.days + 1) * DAY;
}

function verdictOf(name: PresetName, { what, url, isList, isRefusal }: PresetRule): Verdict {
  // What a page says of itself may be an accident, so those removals are guarded like a 404.
  const evidence = url ? 'config' : isRefusal ? 'refused' : 'gone';
  const reason = isList ? `it is ${what} in ${name}, so only its links are used` : `it is ${what} in ${name}`;
  return { state: 'skipped', cause: 'preset', reason, rule: `Preset: ${name} (${what})`, evidence };
}
