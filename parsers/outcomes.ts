import { createRequire } from 'node:module';
import {
  type Extraction,
  type ParsedDocument,
  type ParseOutcome,
  ProcessDiedError,
  UnreadableError,
} from './document.js';
import { toUnreadable } from './failures.js';
import { extensionOf, hasExtension, mediaTypeOf, nameOf } from './labels.js';
import type { Format } from './parser.js';
import { isImage, UNKNOWN_TYPE } from './registry.js';
import type { DocumentLabel } from './settings.js';
import { tidy } from './text-builder.js';
import { chooseTitle } from './titles.js';
import type { Withholding } from './withheld.js';

const MAX_DESCRIPTION_LENGTH = 1000;
const MAX_REASON_LENGTH = 300;

const require = createRequire(import.meta.url);

/** What a job has noted of all the files inside a document. */
type Omissions = Pick<ParsedDocument, 'warnings' | 'unread' | 'withholdsMembers'>;

export function success(
  extraction: Extraction,
  omissions: Omissions,
  format: Format,
  name: string,
  hasOcr: boolean,
): ParseOutcome {
  const document = complete(extraction, omissions, format, name);
  const [mime, parser] = [format.mimeTypes[0], format.name];
  if (document.text !== '') return { status: 'parsed', document, mime, parser };
  const mayBeScan = format.name === 'pdf' && !hasOcr;
  const reason = mayBeScan
    ? 'it has no text; if it is a scan, switch on Ocr in the config'
    : 'it has no text';
  return { mime, parser, status: 'no-text', reason, document };
}

export function failure(error: unknown, label: DocumentLabel, format: Format | undefined): ParseOutcome {
  const { status, message } = toUnreadable(error);
  const mime = format?.mimeTypes[0] ?? (mediaTypeOf(label.contentType ?? '') || typeOfName(nameOf(label)));
  const reason = tidy(message).slice(0, MAX_REASON_LENGTH);
  return {
    mime,
    parser: format?.name ?? '',
    status,
    reason,
    title: nameOf(label),
    ...(error instanceof ProcessDiedError && { mayPass: true }),
  };
}

export function withheld({ mime, reason }: Withholding, label: DocumentLabel): ParseOutcome {
  return { mime, parser: '', status: 'withheld', reason, title: nameOf(label) };
}

/** For a file that no parser reads. The table is large, and most runs over sites never need it. */
function typeOfName(name: string): string {
  const { lookup }: typeof import('mime-types') = require('mime-types');
  return lookup(`.${extensionOf(name)}`) || UNKNOWN_TYPE;
}

/** Why no parser reads such a document, and what would. */
export function whyUnsupported(label: DocumentLabel): string {
  const [type, extension] = [mediaTypeOf(label.contentType ?? ''), extensionOf(nameOf(label))];
  if (isImage(type, extension)) return 'it is an image; switch on Ocr in the config to read it';
  if (!type && !hasExtension(nameOf(label))) return 'neither its name nor its content tells its format';
  return `there is no parser for ${type || `.${extension} files`}; DocFormat can add one`;
}

export function unsupported(label: DocumentLabel): UnreadableError {
  return new UnreadableError('unsupported', whyUnsupported(label));
}

/** Each key is named, since copying an object by its keys is slow, and every document then has one shape. */
function complete(
  extraction: Extraction,
  omissions: Omissions,
  format: Format,
  name: string,
): ParsedDocument {
  return {
    title: chooseTitle(extraction, name, format.hasHiddenTitle),
    description: tidy(extraction.description?.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed() ?? ''),
    text: extraction.text,
    headings: extraction.headings ?? [],
    parts: extraction.parts ?? [],
    truncated: extraction.truncated ?? false,
    wholeText: extraction.wholeText,
    links: extraction.links ?? [],
    base: extraction.base,
    canonical: extraction.canonical,
    refresh: extraction.refresh,
    metaTags: extraction.metaTags ?? {},
    language: extraction.language,
    modified: extraction.modified,
    attributes: extraction.attributes ?? {},
    charset: extraction.charset,
    isLoginForm: extraction.isLoginForm ?? false,
    warnings: omissions.warnings,
    unread: omissions.unread,
    withholdsMembers: omissions.withholdsMembers,
  } satisfies Record<keyof ParsedDocument, unknown>;
}
