import type { Attributes, DocumentContent } from '../src/core/document.js';

export interface Link {
  /** As written, with entities decoded: neither trimmed nor resolved. */
  readonly href: string;
  readonly text: string;
  /** Marked `rel="nofollow"`. */
  readonly nofollow: boolean;
}

/** What a parser finds in a document. All but the text is optional. */
export interface Extraction extends Partial<DocumentContent> {
  readonly text: string;
  /** The text, or the list of members, was cut short at a limit. */
  readonly truncated?: boolean;
  /** If menus and footers were left out of `text`, the text with them: it tells duplicates. */
  readonly wholeText?: string;
  readonly links?: readonly Link[];
  /** `<base href>`, as written. */
  readonly base?: string;
  /** `<link rel="canonical">`, as written. */
  readonly canonical?: string;
  /** `<meta http-equiv="refresh">`, when it names a URL. */
  readonly refresh?: { readonly seconds: number; readonly href: string };
  /** The `content` of every named meta tag, by its name in lower case: `robots`, a robot's own name... */
  readonly metaTags?: Attributes;
  /** The language that the document declares, as a two-letter code. */
  readonly language?: string;
  /** The date that the document gives for itself, in milliseconds since 1970. */
  readonly modified?: number;
  /** `author`, `keywords` and other properties, by names in lower case. */
  readonly attributes?: Attributes;
  /** The encoding that its text was read in, by its WHATWG name in lower case. */
  readonly charset?: string;
  /** The page is little more than a form that asks for a password. */
  readonly isLoginForm?: boolean;
  /** What was passed over in a document that could be read, such as an encrypted attachment. */
  readonly warnings?: readonly string[];
  /** How many attachments, members and objects were left unread. `warnings` names the first of them. */
  readonly unread?: number;
  /** It holds a file that would not be sent by itself, such as a key, or files that were not looked at. */
  readonly withholdsMembers?: boolean;
}

type MayBeAbsent =
  'wholeText' | 'base' | 'canonical' | 'refresh' | 'language' | 'modified' | 'charset' | 'withholdsMembers';

/** An extraction with its gaps filled. Its title is never junk, and is empty only if its name is. */
export interface ParsedDocument
  extends Required<Omit<Extraction, MayBeAbsent>>,
    Pick<Extraction, MayBeAbsent> {}

export type FailureStatus =
  | 'encrypted'
  | 'corrupt'
  | 'empty'
  | 'too-large'
  | 'unsupported'
  /** A key, a settings file or a server's script, which is not read on purpose. */
  | 'withheld'
  /** The optional library that reads its format is not installed. */
  | 'package-missing'
  | 'timeout'
  | 'out-of-memory'
  /** The parser's process died, or a user's module or command failed. */
  | 'crashed';

interface Identified {
  /** The real type, which for a misnamed file is not the one that its name suggests. */
  readonly mime: string;
  /** The name of the format that read it, or tried to. Empty if none did. */
  readonly parser: string;
}

/** A bad document is a result, not an exception. A `reason` is a plain phrase for the operator. */
export type ParseOutcome =
  | (Identified & { readonly status: 'parsed'; readonly document: ParsedDocument })
  /** Readable, but with no words in it: a scan, or a page that only has frames or a redirect. */
  | (Identified & { readonly status: 'no-text'; readonly reason: string; readonly document: ParsedDocument })
  /** `title` is the file's name, by which it can still be found. */
  | (Identified & {
      readonly status: FailureStatus;
      readonly reason: string;
      readonly title: string;
      /** A process died while it read the document, which may well be sound. */
      readonly mayPass?: true;
    });

/** How a parser gives up for a known cause. Anything else that it throws counts as `corrupt`. */
export class UnreadableError extends Error {
  override readonly name = 'UnreadableError';

  constructor(
    readonly status: FailureStatus,
    reason: string,
    options?: ErrorOptions,
  ) {
    super(reason, options);
  }
}

/** A parser's process, or its converter, has died. It may have been killed or starved from outside. */
export class ProcessDiedError extends UnreadableError {}
