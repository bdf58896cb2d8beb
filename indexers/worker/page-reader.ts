import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import { type Area, type Config, findArea } from '../../config/config.js';
import type { ParsedDocument, ParseOutcome } from '../../parsers/document.js';
import { nameOf } from '../../parsers/labels.js';
import type { IndexDocument } from '../../src/core/document.js';
import { parseHttpDate } from '../../src/core/http-date.js';
import { routeOf } from '../../src/core/route.js';
import { digest } from '../digest.js';
import type { Verdict } from '../verdict.js';
import { type FetchedPage, RENDERED } from '../web/crawl.js';
import type { PageJob, Results } from './jobs.js';
import { refreshTarget, resolverOf } from './outgoing-links.js';
import { HTML_TYPES, type JobReader, parsedOf, readingOf, type SourceFacts } from './reader.js';

const DIGITS = /\d+/g;

export async function readPage(reader: JobReader, job: PageJob): Promise<Results['page']> {
  const { url, page } = job;
  const area = reader.config.areas[job.area];
  const label = { url, name: page.fileName, contentType: page.contentType ?? '' };
  const bodyChecksum = () =>
    digest(job.settings, label, page.robotsHeaders, page.canonical, page.location, page.bytes);
  const isHtml = HTML_TYPES.has(reader.parser.mimeOf(label) ?? '');
  if (!isHtml && job.checksum === bodyChecksum()) return { kind: 'unchanged' };

  const outcome = amended(await reader.parse(job, { ...label, layout: page.layout }, page.bytes), page);
  const parsed = parsedOf(outcome);
  const origin = originOf(job);
  const controls = reader.controlsOf(job, outcome, origin);
  // All the routes of a page share its tags.
  const canonical = routeOf(url) === '' ? canonicalOf(job, parsed) : undefined;
  const refresh = parsed?.refresh && resolverOf(url, parsed)(parsed.refresh.href);
  const mayFollow = area.follow && !controls.noFollow && !page.isDeadEnd;
  // A page that only redirects is followed like a redirect, whatever it says of its links.
  const onward = {
    canonical: mayFollow ? canonical : undefined,
    refresh: mayFollow ? refresh : parsed && refreshTarget(url, parsed),
  };
  const others = Object.values(onward).filter((target) => target !== undefined);
  const links = parsed && mayFollow ? reader.links.ofPage(url, parsed, others) : undefined;

  const ownReading = readingOf(url, outcome, controls, links?.row);
  const alias = aliasVerdict(reader.config, area, [canonical, page.location]);
  const reading = alias ? { ...ownReading, verdict: alias } : ownReading;
  const document = reading.verdict ? undefined : await reader.documentOf(job, outcome, origin, controls);
  const text = parsed?.text ?? '';
  const mainTextHash = text && digest(text);
  const columns = {
    checksum: isHtml && document ? pageChecksum(job, document, mainTextHash, canonical) : bodyChecksum(),
    textHash: parsed && text !== '' ? wholeTextHash(parsed, mainTextHash, nameOf(label)) : null,
    canonical: canonical && findArea(reader.config, canonical) === area ? canonical : null,
    ...reading.columns,
    ...(page.isRendered && { parser: RENDERED }),
    ...(page.lacksBrowser && { note: 'its scripts build it, and there is no browser' }),
  };
  const forCrawler = {
    links: links?.urls ?? [],
    textHash: crc32(mainTextHash),
    wordsHash: hashWithoutDigits(text),
    isLoginForm: parsed?.isLoginForm ?? false,
    ...onward,
  };
  return { document, forCrawler, mainTextHash, ...reading, columns };
}

/** Adds what the crawler knows of a page: its `Refresh` header, and whether its robots tag is meant. */
function amended(outcome: ParseOutcome, { refresh, ignoresMetaRobots }: FetchedPage): ParseOutcome {
  if (!('document' in outcome) || !(refresh || ignoresMetaRobots)) return outcome;
  const { document } = outcome;
  const metaTags = ignoresMetaRobots ? { ...document.metaTags, robots: [] } : document.metaTags;
  return { ...outcome, document: { ...document, metaTags, refresh: document.refresh ?? refresh } };
}

/** A site may show a closed page under a second address, such as `/node/7`, that lies in an open area. */
function aliasVerdict(config: Config, area: Area, ownAddresses: (string | undefined)[]): Verdict | undefined {
  const target = ownAddresses.find((address) => {
    const access = address && findArea(config, address)?.access;
    return access && access !== 'Everyone' && !isDeepStrictEqual(access, area.access);
  });
  if (target === undefined) return undefined;
  const reason = `it calls itself ${target}, whose area has an Access of its own`;
  return { state: 'redirect', cause: 'other-spelling', reason, target, evidence: 'config' };
}

function hashWithoutDigits(text: string): number {
  return crc32(Buffer.from(text.replace(DIGITS, ''), 'utf16le'));
}

function originOf({ page, lastmod }: PageJob): SourceFacts {
  const modified = parseHttpDate(page.lastModified) || (lastmod ?? undefined);
  const attributes = page.otherNames && { keywords: page.otherNames };
  return { size: page.bytes.length, modified, robotsHeaders: page.robotsHeaders, attributes };
}

function canonicalOf({ url, page }: PageJob, parsed?: ParsedDocument): string | undefined {
  const canonical = parsed?.canonical ? resolverOf(url, parsed)(parsed.canonical) : page.canonical;
  return canonical === url ? undefined : canonical;
}

/** A generated page has new tokens and a new date in every answer, and is still the same document. */
function pageChecksum(
  job: PageJob,
  document: IndexDocument,
  mainTextHash: string,
  canonical?: string,
): string {
  const { text: _text, size: _size, modified: _modified, id: _id, acl: _acl, ...rest } = document;
  return digest(job.settings, mainTextHash, rest, canonical);
}

/** A title that is only the file's name is no part of the text. */
function wholeTextHash({ title, wholeText }: ParsedDocument, mainTextHash: string, name: string): string {
  return digest(title === name ? '' : title, wholeText ? digest(wholeText) : mainTextHash);
}
