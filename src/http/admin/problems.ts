/** The lists of what went wrong, for the page and as CSV. They can be long, so this runs in the background thread. */
import type { Config } from '../../../config/config.js';
import type { Inspector } from '../../../indexers/inspect/types.js';
import { findLinksToMissingFiles } from '../../../indexers/links/missing-files.js';
import type { BrokenLink } from '../../../indexers/report.js';
import { readableUrl } from '../../core/url.js';
import { toCsv } from './csv.js';
import { ADMIN_MESSAGES, type Language } from './messages.js';
import { REASONS } from './reasons.js';

const ALL = 2 ** 31;
const REFERRERS_SHOWN = 200;

function allBrokenLinks(config: Config, inspector: Inspector): BrokenLink[] {
  return [...inspector.brokenLinks(ALL, ALL), ...findLinksToMissingFiles(config)];
}

export function brokenLinksPage(config: Config, inspector: Inspector, limit: number, offset: number) {
  const all = allBrokenLinks(config, inspector);
  const links = all.slice(offset, offset + limit).map((link) => ({
    ...link,
    cause: 'not-found',
    referrers: link.referrers.slice(0, REFERRERS_SHOWN),
    referrerCount: link.referrers.length,
  }));
  return { total: all.length, links };
}

export function brokenLinksCsv(config: Config, inspector: Inspector, language: Language): string {
  const rows = allBrokenLinks(config, inspector).flatMap(({ url, reason, referrers, via = [] }) => {
    const { text } = REASONS[language].verdict({ cause: 'not-found', reason });
    return referrers.map((page) => [
      readableUrl(url),
      text,
      readableUrl(page),
      via.map(readableUrl).join(' '),
    ]);
  });
  return toCsv([ADMIN_MESSAGES[language].columns.brokenLinks, ...rows], language);
}

export function failuresCsv(inspector: Inspector, language: Language): string {
  const { columns, csvStates } = ADMIN_MESSAGES[language];
  const rows = inspector.causes(ALL).flatMap(({ state, cause, examples }) =>
    examples.map((example) => {
      const { text, original } = REASONS[language].verdict({ ...example, cause });
      return [
        readableUrl(example.url),
        csvStates[state],
        cause,
        text,
        ...(original === undefined ? [] : [original]),
      ];
    }),
  );
  return toCsv([columns.failures, ...rows], language);
}
