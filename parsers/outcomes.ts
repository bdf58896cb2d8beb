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

export function success(extraction: Extraction, format: Format, name: string, hasOcr: boolean): ParseOutcome {
  const document = complete(extraction, format, name);
  const identity = { mime: format.mimeTypes[0], parser: format.name };
  if (document.text !== '') return { status: 'parsed', document, ...identity };
  const mayBeScan = format.name === 'pdf' && !hasOcr;
  const reason = mayBeScan
    ? 'it has no text; if it is a scan, switch on Ocr in the config'
    : 'it has no text';
  return { ...identity, status: 'no-text', reason, document };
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

function complete(extraction: Extraction, format: Format, name: string): ParsedDocument {
  // On Node 20, a spread that is followed by new keys takes ten times as long.
  return Object.assign({}, extraction, {
    title: chooseTitle(extraction, name, format.hasHiddenTitle),
    description: tidy(extraction.description?.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed() ?? ''),
    headings: extraction.headings ?? [],
    parts: extraction.parts ?? [],
    truncated: extraction.truncated ?? false,
    links: extraction.links ?? [],
    metaTags: extraction.metaTags ?? {},
    attributes: extraction.attributes ?? {},
    isLoginForm: extraction.isLoginForm ?? false,
    warnings: extraction.warnings ?? [],
    unread: extraction.unread ?? 0,
  });
}
