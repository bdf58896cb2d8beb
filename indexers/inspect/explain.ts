import { type Area, type Config, findArea } from '../../config/config.js';
import type { Tables } from '../../src/catalog/tables.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { readableUrl } from '../../src/core/url.js';
import { sourceOf } from '../registry.js';
import { AreaRules } from '../url-rules.js';
import { Platforms } from '../web/presets/platforms.js';
import { explainByRobots } from '../web/robots/verdicts.js';
import { guessUrls, locateAll } from './locate.js';
import type { Explanation } from './types.js';

type Finding = Pick<Explanation, 'state' | 'reason' | 'cause' | 'rule'>;

const OUTSIDE: Finding = {
  state: 'skipped',
  cause: 'outside-areas',
  reason: 'it is outside every area of the config',
};

export function explain(config: Config, tables: Tables, urlOrPath: string): Explanation {
  const [located] = locateAll(config, urlOrPath);
  const [url = located, ...namesakes] = tables.urls.get(located)
    ? []
    : guessUrls(config, tables, urlOrPath, located);
  return { ...explainUrl(config, tables, url), ...(namesakes.length > 0 && { namesakes }) };
}

function explainUrl(config: Config, tables: Tables, url: string): Explanation {
  const area = findArea(config, url);
  if (!area) return { url, ...OUTSIDE, searchable: false };
  const row = tables.urls.get(url);
  if (row) return { ...fromRow(row), ...(row.searchable ? byNewExclude(area, url) : {}), area: area.name };
  const { state, reason, cause, rule } = explainUnseen(config, tables, area, url);
  return { url, state, reason, cause, rule, searchable: false, area: area.name };
}

/** A server obeys an `Exclude` at once, while the document leaves the index only at the next run. */
function byNewExclude(area: Area, url: string): Partial<Explanation> {
  const { cause, reason, rule } = new AreaRules(area).forbidIndexing(url) ?? {};
  if (cause !== 'excluded') return {};
  return {
    cause,
    rule,
    searchable: false,
    reason: `${reason}, so no search finds it; the next run removes it`,
  };
}

function fromRow(row: UrlRow): Explanation {
  return {
    url: row.url,
    state: row.state,
    reason: reasonOf(row),
    cause: row.cause ?? undefined,
    note: row.note ?? undefined,
    searchable: row.searchable === 1,
    referrer: row.referrer ?? undefined,
    rule: row.rule ?? undefined,
    target: row.target ?? undefined,
    status: row.status ?? undefined,
    checkedAt: row.checkedAt === null ? undefined : new Date(row.checkedAt).toISOString(),
    mime: row.mime ?? undefined,
    parser: row.parser ?? undefined,
    charset: row.charset ?? undefined,
  };
}

function reasonOf({ state, searchable, reason, note }: UrlRow): string {
  if (state === 'queued') return 'it has been found, and waits to be read';
  if (state !== 'indexed') return searchable ? `${reason}; it is found by its name only` : (reason ?? state);
  if (reason !== null) return `an older copy is in the index; the last check: ${reason}`;
  return note ? `it is in the index, but ${note}` : 'it is in the index';
}

function explainUnseen(config: Config, tables: Tables, area: Area, url: string): Finding {
  const byConfig = new AreaRules(area).forbidIndexing(url);
  if (byConfig) return byConfig;
  if (area.startUrls.length === 0) {
    const reason = sourceOf(area).whyUnlisted?.(area, url) ?? 'no run has found it in its source';
    return byFolderAbove(tables, area, url) ?? unseen(area, reason);
  }
  const recall = (key: string) => tables.notes.get(key);
  const byRobots = explainByRobots(url, area, recall);
  const byPreset = new Platforms(config, { recall }).verdict(url, area);
  return byRobots ?? byPreset ?? unseen(area, 'no start URL, sitemap or followed link has led to it');
}

/** Nothing is recorded below a folder that is skipped or unreadable, or below a link. */
function byFolderAbove({ urls }: Tables, area: Area, url: string): Finding | undefined {
  for (let end = url.indexOf('/', area.prefix.length); end >= 0; end = url.indexOf('/', end + 1)) {
    const row = urls.get(url.slice(0, end + 1)) ?? urls.get(url.slice(0, end));
    if (!row?.cause) continue;
    const reason = `${readableUrl(row.url)} is not read: ${row.reason}`;
    return { state: row.state, cause: row.cause, reason, rule: row.rule ?? undefined };
  }
  return undefined;
}

function unseen({ update }: Area, reason: string): Finding {
  return { state: 'unknown', reason: update === 'Keep' ? `${reason}; its area has Update: Keep` : reason };
}
