/** UTF-16 offsets into a text: the first is inside, the second is not. */
export type Span = readonly [start: number, end: number];

export type Attributes = Readonly<Record<string, readonly string[]>>;

/** One step of the way to a place in a document, such as attachment `a.pdf` or page `3`. */
export interface Place {
  readonly kind: 'page' | 'sheet' | 'slide' | 'attachment' | 'member';
  readonly name: string;
}

/** A stretch of the text that runs from `start` to the start of the next part. */
export interface Part {
  readonly start: number;
  /** Outermost first. Empty where the document's own text goes on. */
  readonly places: readonly Place[];
}

/** What a reader sees in a document. */
export interface DocumentContent {
  readonly title: string;
  readonly description: string;
  /**
   * Plain text. A line feed ends a block (a paragraph, row or heading) and a tab ends a spreadsheet's
   * cell. No phrase or sentence crosses either; so the wrapped lines of one paragraph are joined by spaces.
   */
  readonly text: string;
  /** Whole blocks of `text`, in order. */
  readonly headings: readonly Span[];
  /** In order. Empty for a document in one piece. A page may begin in the middle of a block. */
  readonly parts: readonly Part[];
}

/** What the index knows of a document apart from its content. */
export interface DocumentFacts {
  /** Its identity. */
  readonly url: string;
  /** What a result links to, if that is not `url`. */
  readonly link?: string;
  /** The decoded path below the area's prefix, with the file's name. Its words are searchable. */
  readonly path: string;
  readonly mime: string;
  readonly charset?: string;
  /** In bytes. */
  readonly size: number;
  /** In milliseconds since 1970. */
  readonly modified?: number;
  /** A two-letter code, or empty when unknown. */
  readonly language: string;
  /** Names are in lower case. */
  readonly attributes: Attributes;
  /** A row or a pushed document, not a page or a file. */
  readonly isRecord?: boolean;
  /** Of an archive or a message that has a date of its own, when its file was written. */
  readonly fileModified?: number;
  /** Its file must not be sent, since it may hold keys, settings or excluded files. */
  readonly noOriginal?: boolean;
  /** The stored copy must not be shown. */
  readonly noArchive?: boolean;
  /** No part of the text may be shown in results. */
  readonly noSnippet?: boolean;
}

export interface IndexDocument extends DocumentContent, DocumentFacts {
  /** The catalog's number for the URL. It stays the same when the document changes. */
  readonly id: number;
  /** Who may read it. Engines only compare these strings. Empty in a document of format 2 that has none yet. */
  readonly acl: string;
}
