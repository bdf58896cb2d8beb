import { dirname } from 'node:path';
import type { Limits } from '../src/core/limits.js';
import type { PathRule } from '../src/core/rule-list.js';

export type ParseLimits = Pick<
  Limits,
  | 'documentSize'
  | 'textLength'
  | 'linksPerPage'
  | 'parseTime'
  | 'parseMemory'
  | 'archiveDepth'
  | 'archiveMembers'
  | 'unpackedSize'
>;

/** One item of `DocFormat`. */
export interface CustomFormat {
  readonly mimeType: string;
  readonly extensions?: readonly string[];
  /** An absolute path. */
  readonly module?: string;
  readonly symbol?: string;
  readonly config?: unknown;
  /** A program and its arguments. `{file}` stands for the document; without it, that goes to stdin. */
  readonly command?: readonly string[];
}

export interface OcrSettings {
  /** Tesseract's names, such as `rus` and `eng`. */
  readonly languages: readonly string[];
  /** The program to run. */
  readonly command: string;
}

/** Plain data, so that it can be sent to a worker thread or a child process. */
export interface ParseSettings {
  readonly limits: ParseLimits;
  readonly formats: readonly CustomFormat[];
  /** Absent when OCR is off. */
  readonly ocr?: OcrSettings;
  /** Where commands run: the config's folder. */
  readonly folder?: string;
}

interface ParseConfig extends Pick<ParseSettings, 'limits' | 'ocr'> {
  readonly file: string;
  readonly docFormats: readonly CustomFormat[];
}

export function parseSettingsOf({ file, limits, docFormats, ocr }: ParseConfig): ParseSettings {
  return { limits, formats: docFormats, ocr, folder: dirname(file) };
}

/** How a document is known before it is read. */
export interface DocumentLabel {
  /** Its last path segment gives the name and the extension, unless `name` does. */
  readonly url: string;
  readonly name?: string;
  /** The response's header, or empty if it has none. Absent for a file. */
  readonly contentType?: string;
  /** It is a file in a folder that a web server publishes, and whose scripts that server runs. */
  readonly isServed?: boolean;
}

/** Where a platform puts a page's content and its noise. Each selector is a tag, `#id`, `.class` or `[role=name]`, or a tag with one of those. */
export interface PageLayout {
  readonly content: readonly string[];
  readonly remove: readonly string[];
}

export interface ParseRequest extends DocumentLabel {
  readonly bytes: Uint8Array;
  /** The area's `Charset`, `Content` and `Remove`. */
  readonly charset?: string;
  readonly content?: readonly string[];
  readonly remove?: readonly string[];
  /** The area's `Exclude`. A member or an attachment is matched as if its archive or message were a folder. */
  readonly exclude?: readonly PathRule[];
  readonly layout?: PageLayout;
}
