import type { Place } from '../src/core/document.js';
import type { UnpackBudget } from './archives/unpack-budget.js';
import type { Extraction, UnreadableError } from './document.js';
import type { PageLayout, ParseLimits } from './settings.js';
import type { TextBuilder } from './text-builder.js';

/** An attachment, or a member of an archive. */
export interface EmbeddedFile {
  readonly kind: Extract<Place['kind'], 'attachment' | 'member'>;
  readonly name: string;
  /** A `Content-Type`, where the container gives one. */
  readonly contentType?: string;
  /** Its name says nothing of its format, so its content must. */
  readonly isUntyped?: boolean;
  /** Called only if the file is of a format that can be read. */
  read(): Uint8Array | Promise<Uint8Array>;
}

export type EmbedResult = 'parsed' | 'skipped' | UnreadableError;

export interface ParseContext {
  readonly url: string;
  /** The file's own name, with no folders. */
  readonly name: string;
  readonly mime: string;
  /** The area's `Charset`, or else the one in `Content-Type`. It outranks what the document declares. */
  readonly charset?: string;
  /** The area's CSS selectors: the parts of a page to index, and the parts to leave out. */
  readonly content: readonly string[];
  readonly remove: readonly string[];
  readonly layout?: PageLayout;
  readonly limits: ParseLimits;
  /** Shared by a document and all that is nested in it. */
  readonly budget: UnpackBudget;
  /** Adds the file's name and text as a part. One that cannot be read costs only a warning. */
  embed(file: EmbeddedFile, into: TextBuilder): Promise<EmbedResult>;
  /** Whether `embed` would ask for the bytes of a file with this name. */
  wouldRead(name: string): boolean;
  /** Counts and names something in the document that cannot be read and is no file, such as its cut end. */
  leaveUnread(warning: string): void;
  /** Notes a file in the document that is neither named nor read, such as a hidden one. */
  passOver(): void;
  /** Parses the one file that this document is a wrapping of. Its failure is the document's. */
  unwrap(name: string, bytes: Uint8Array): Promise<Extraction>;
  /** The text in an image (PNG, JPEG, TIFF, BMP or PNM), a paragraph a line. Absent when OCR is off. */
  readonly ocr?: (image: Uint8Array) => Promise<string>;
}

/** Throws `UnreadableError` to name a cause, such as `encrypted`. */
export type Parser = (bytes: Buffer, context: ParseContext) => Extraction | Promise<Extraction>;

export interface Format {
  /** Short and in lower case, such as `docx`. */
  readonly name: string;
  /** The usual type first, then its synonyms. */
  readonly mimeTypes: readonly [string, ...string[]];
  /** In lower case, with no dot. */
  readonly extensions: readonly string[];
  /** It could hang or exhaust memory, so it runs in a child process that can be killed. */
  readonly isolated: boolean;
  /** Its title is a property that nobody sees, and that a template hands down to every file made from it. */
  readonly hasHiddenTitle?: boolean;
  /** It is an archive or mail: `Exclude` applies to the files in it. */
  readonly holdsFiles?: boolean;
  /** Imports the parser, so that its libraries load only when such a file is met. */
  load(): Promise<Parser>;
}
