import { crc32 } from 'node:zlib';
import type { Area, Config } from '../../config/config.js';
import type { ParsedDocument, ParseOutcome } from '../../parsers/document.js';
import { isContainerType } from '../../parsers/formats.js';
import { DocumentParser } from '../../parsers/index.js';
import { nameOf } from '../../parsers/labels.js';
import type { DocumentLabel, ParseRequest } from '../../parsers/settings.js';
import { parseSettingsOf } from '../../parsers/settings.js';
import { detectLanguage } from '../../src/analysis/language.js';
import type { Attributes, IndexDocument } from '../../src/core/document.js';
import { searchablePath } from '../searchable-path.js';
import type { Verdict } from '../verdict.js';
import { type PageControls, pageControls } from '../web/page-controls.js';
import { robotNameOf } from '../web/robot-name.js';
import type { Reading, ReadJob } from './jobs.js';
import { OutgoingLinkCollector, refreshTarget } from './outgoing-links.js';

export const HTML_TYPES = new Set(['text/html', 'application/xhtml+xml']);

/** What a file or an answer says of its document. */
export interface SourceFacts {
  readonly size: number;
  readonly modified?: number;
  readonly robotsHeaders: readonly string[];
  readonly attributes?: Attributes;
  readonly isRecord?: boolean;
}

/** The part of reading that files and pages have in common. */
export class JobReader {
  readonly parser: DocumentParser;
  readonly links = new OutgoingLinkCollector();
  readonly #robotNames: string[];

  constructor(readonly config: Config) {
    this.parser = new DocumentParser(parseSettingsOf(config));
    this.#robotNames = config.areas.map(({ http }) => robotNameOf(http.headers['user-agent']));
  }

  async parse(
    job: ReadJob,
    label: DocumentLabel & Pick<ParseRequest, 'layout'>,
    bytes: Uint8Array,
  ): Promise<ParseOutcome> {
    if (job.isTooHeavy) {
      const reason = 'reading it takes more memory than Limits.ParseMemory';
      const mime = this.parser.mimeOf(label) ?? '';
      return { status: 'out-of-memory', reason, title: nameOf(label), mime, parser: '' };
    }
    const { charset, content, remove, exclude } = this.config.areas[job.area];
    return this.parser.parse({ bytes, charset, content, remove, exclude, ...label });
  }

  controlsOf(job: ReadJob, outcome: ParseOutcome, { robotsHeaders }: SourceFacts): PageControls {
    if (!this.config.areas[job.area].obeyMetaRobots) return {};
    return pageControls(this.#robotNames[job.area], parsedOf(outcome)?.metaTags ?? {}, robotsHeaders);
  }

  /** The document to index. One that could not be parsed has only its name. */
  async documentOf(
    job: ReadJob,
    outcome: ParseOutcome,
    origin: SourceFacts,
    controls: PageControls,
  ): Promise<IndexDocument> {
    const area = this.config.areas[job.area];
    const parsed = parsedOf(outcome);
    const title = 'document' in outcome ? outcome.document.title : outcome.title;
    const text = parsed?.text ?? '';
    return {
      id: job.id,
      url: job.url,
      link: job.link,
      isRecord: origin.isRecord,
      acl: job.acl,
      path: searchablePath(area.prefix, job.url),
      title,
      description: parsed?.description ?? '',
      text,
      headings: parsed?.headings ?? [],
      parts: parsed?.parts ?? [],
      mime: outcome.mime,
      charset: parsed?.charset,
      size: origin.size,
      modified: parsed?.modified ?? origin.modified,
      fileModified:
        isContainerType(outcome.mime) && parsed?.modified !== undefined ? origin.modified : undefined,
      language: await detectLanguage(text || title, parsed?.language),
      attributes: attributesOf(area, origin, parsed),
      noOriginal: withholdsMembers(outcome) ? true : undefined,
      noArchive: controls.noArchive ? true : undefined,
      noSnippet: controls.noSnippet ? true : undefined,
    };
  }
}

/** What lies in a mailbox, or in an archive that could not be read, is not known. A password guards it by itself. */
function withholdsMembers(outcome: ParseOutcome): boolean {
  if ('document' in outcome) return outcome.document.withholdsMembers === true;
  return isContainerType(outcome.mime) && outcome.status !== 'encrypted';
}

export function parsedOf(outcome: ParseOutcome): ParsedDocument | undefined {
  return 'document' in outcome ? outcome.document : undefined;
}

/** What the catalog is to record of a parsed document. */
export function readingOf(
  url: string,
  outcome: ParseOutcome,
  controls: PageControls,
  links?: Uint8Array,
): Reading {
  const parsed = parsedOf(outcome);
  const columns = {
    mime: outcome.mime,
    parser: outcome.parser || null,
    charset: parsed?.charset ?? null,
    note: noteOn(outcome) || null,
    linksHash: links ? crc32(links) : null,
  };
  const verdict = verdictOn(url, outcome, controls);
  // A page of pictures or scripts is ordinary, while a scan with no text is a loss that the operator can mend.
  const isReadable =
    outcome.status === 'parsed' || (outcome.status === 'no-text' && HTML_TYPES.has(outcome.mime));
  const failure = isReadable
    ? undefined
    : { cause: outcome.status, reason: outcome.reason, mayPass: 'mayPass' in outcome };
  return {
    kind: 'read',
    columns,
    links,
    verdict,
    failure,
    isTruncated: parsed?.truncated,
    unread: parsed?.unread,
  };
}

function verdictOn(url: string, outcome: ParseOutcome, { noIndex }: PageControls): Verdict | undefined {
  if (noIndex) {
    const reason = `it forbids indexing with noindex: ${noIndex}`;
    return { state: 'skipped', cause: 'noindex', reason, rule: noIndex, evidence: 'forbidden' };
  }
  const parsed = parsedOf(outcome);
  const target = parsed && refreshTarget(url, parsed);
  if (!target) return undefined;
  const reason = `it is a meta refresh that redirects to ${target}`;
  return { state: 'redirect', cause: 'meta-refresh', reason, target, evidence: 'gone' };
}

function noteOn(outcome: ParseOutcome): string {
  const parsed = parsedOf(outcome);
  const notes = [...(parsed?.warnings ?? [])];
  // Any other limit comes with a warning that names it.
  const limit = notes.length === 0 ? 'a limit (Limits.TextLength)' : 'a limit';
  if (parsed?.truncated) notes.unshift(`its text was cut short at ${limit}`);
  if (outcome.status === 'no-text' && HTML_TYPES.has(outcome.mime)) notes.unshift(outcome.reason);
  return notes.join('; ');
}

function attributesOf(area: Area, { attributes = {} }: SourceFacts, parsed?: ParsedDocument): Attributes {
  const metaTags = Object.entries(parsed?.metaTags ?? {}).filter(([name]) =>
    area.metaAttributes.includes(name),
  );
  const own = [...Object.entries(parsed?.attributes ?? {}), ...metaTags, ...Object.entries(attributes)];
  if (own.length === 0) return area.attributes;
  const merged = new Map(Object.entries(area.attributes));
  for (const [name, values] of own) merged.set(name, [...new Set([...(merged.get(name) ?? []), ...values])]);
  return Object.fromEntries(merged);
}
