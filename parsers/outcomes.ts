import { messageOf } from '../src/core/errors.js';
import { describeSize } from './bytes.js';
import {
  type Extraction,
  type ParsedDocument,
  type ParseOutcome,
  ProcessDiedError,
  UnreadableError,
} from './document.js';
import { extensionOf, mediaTypeOf, nameOf } from './labels.js';
import type { Format } from './parser.js';
import { isImage, UNKNOWN_TYPE } from './registry.js';
import type { DocumentLabel, ParseLimits } from './settings.js';
import { tidy } from './text-builder.js';
import { chooseTitle } from './titles.js';

const MAX_DESCRIPTION_LENGTH = 1000;
const MAX_REASON_LENGTH = 300;

export function success(extraction: Extraction, format: Format, name: string, hasOcr: boolean): ParseOutcome {
  const document = complete(extraction, name);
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
  const mime = format?.mimeTypes[0] ?? (mediaTypeOf(label.contentType ?? '') || UNKNOWN_TYPE);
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

export function toUnreadable(error: unknown): UnreadableError {
  if (error instanceof UnreadableError) return error;
  return new UnreadableError('corrupt', `it is damaged or cut short: ${messageOf(error)}`, { cause: error });
}

/** Why no parser reads such a document, and what would. */
export function whyUnsupported(label: DocumentLabel): string {
  const [type, extension] = [mediaTypeOf(label.contentType ?? ''), extensionOf(nameOf(label))];
  if (isImage(type, extension)) return 'it is an image; switch on Ocr in the config to read it';
  if (!type && !extension) return 'it has no extension to tell its format';
  return `there is no parser for ${type || `.${extension} files`}; DocFormat can add one`;
}

export function unsupported(label: DocumentLabel): UnreadableError {
  return new UnreadableError('unsupported', whyUnsupported(label));
}

export function oversized(size: number, { documentSize }: ParseLimits): UnreadableError {
  const sizes = `${describeSize(size)} are more than the limit of ${describeSize(documentSize)}`;
  return new UnreadableError('too-large', `its ${sizes} (Limits.DocumentSize)`);
}

function complete(extraction: Extraction, name: string): ParsedDocument {
  // On Node 20, a spread that is followed by new keys takes ten times as long.
  return Object.assign({}, extraction, {
    title: chooseTitle(extraction, name),
    description: tidy(extraction.description?.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed() ?? ''),
    headings: extraction.headings ?? [],
    parts: extraction.parts ?? [],
    truncated: extraction.truncated ?? false,
    links: extraction.links ?? [],
    metaTags: extraction.metaTags ?? {},
    attributes: extraction.attributes ?? {},
    isLoginForm: extraction.isLoginForm ?? false,
    warnings: extraction.warnings ?? [],
  });
}
