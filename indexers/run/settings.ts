import { statSync } from 'node:fs';
import type { Area, Config } from '../../config/config.js';
import { digest } from '../digest.js';
import { robotNameOf } from '../web/robot-name.js';

/** Raise it when a release makes better documents of the same bytes: all are then read again. */
const READING_VERSION = 2;
const SETTINGS_LENGTH = 8;

/** Stands for all that shapes the documents of an area. When it changes, they are read again. */
export function settingsOf({ docFormats, ocr, limits }: Config, area: Area): string {
  const { documentSize, textLength, linksPerPage, parseTime, parseMemory } = limits;
  const { archiveDepth, archiveMembers, unpackedSize } = limits;
  const { prefix, charset, attributes, metaAttributes, content, remove, obeyMetaRobots, follow } = area;
  const moduleDates = docFormats.map(
    ({ module }) => module && statSync(module, { throwIfNoEntry: false })?.mtimeMs,
  );
  return digest(
    [READING_VERSION, docFormats, moduleDates, ocr],
    [
      documentSize,
      textLength,
      linksPerPage,
      parseTime,
      parseMemory,
      archiveDepth,
      archiveMembers,
      unpackedSize,
    ],
    [prefix, charset, attributes, metaAttributes, content, remove, obeyMetaRobots, follow],
    [area.preset, area.render, area.metaRobotsIsExplicit],
    robotNameOf(area.http.headers['user-agent']),
  ).slice(0, SETTINGS_LENGTH);
}

/** Stands for what the config rules out in an area. Where a rule is written makes no difference. */
export function rulesOf({ include, exclude, index }: Area): string {
  const essence = [include, exclude].map((rules) => rules.map(({ kind, text, base }) => [kind, text, base]));
  return digest(essence, index);
}

/** Stands for which links are followed. When it changes, pages are fetched again for their links. */
export function crawlScopeOf(config: Config): string {
  const crawled = config.areas.filter(({ startUrls }) => startUrls.length > 0);
  return digest(crawled.map(({ prefix }) => prefix).sort()).slice(0, SETTINGS_LENGTH);
}
