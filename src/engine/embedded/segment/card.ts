/**
 * A card is what lists need of a document: its summary as JSON, then its leading headings, a line each.
 * Each of the two follows its length in bytes.
 */
import type { Attributes, IndexDocument, Part } from '../../../core/document.js';
import type { DocumentSummary } from '../../engine.js';
import { leadingHeadingsOf } from '../../fields.js';
import type { ByteReader, ByteWriter } from '../storage/bytes.js';

/** What is rarely set goes into an object at the end, where an absent key takes no room. */
interface Extras {
  readonly description?: string;
  readonly parts?: readonly Part[];
  readonly attributes?: Attributes;
  readonly noArchive?: boolean;
  readonly noSnippet?: boolean;
}

/** The URL and the date are in the columns. A path that ends the URL is kept as its length. */
type StoredSummary = [
  title: string,
  path: string | number,
  mime: string,
  charset: string | null,
  language: string,
  size: number,
  extras: Extras,
];

export function writeCard(output: ByteWriter, document: IndexDocument): void {
  const { url, title, path, mime, charset, language, size, description, parts, attributes } = document;
  const extras: Extras = {
    description: description || undefined,
    parts: parts.length > 0 ? parts : undefined,
    attributes: Object.keys(attributes).length > 0 ? attributes : undefined,
    noArchive: document.noArchive,
    noSnippet: document.noSnippet,
  };
  const storedPath = url.endsWith(path) ? path.length : path;
  const stored: StoredSummary = [title, storedPath, mime, charset ?? null, language, size, extras];
  output.measuredText(JSON.stringify(stored));
  output.measuredText(leadingHeadingsOf(document).join('\n'));
}

export function leadingHeadingsIn(card: ByteReader): string[] {
  card.measuredText();
  const lines = card.measuredText();
  return lines === '' ? [] : lines.split('\n');
}

/** `modified` is NaN when unknown. */
export function summaryIn(card: ByteReader, url: string, modified: number): DocumentSummary {
  const [title, path, mime, charset, language, size, extras]: StoredSummary = JSON.parse(card.measuredText());
  return {
    url,
    title,
    path: typeof path === 'string' ? path : url.slice(url.length - path),
    mime,
    charset: charset ?? undefined,
    language,
    size,
    modified: Number.isNaN(modified) ? undefined : modified,
    description: extras.description ?? '',
    parts: extras.parts ?? [],
    attributes: extras.attributes ?? {},
    noArchive: extras.noArchive,
    noSnippet: extras.noSnippet,
  };
}
