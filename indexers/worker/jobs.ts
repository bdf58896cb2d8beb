import type { Config } from '../../config/config.js';
import type { FailureStatus } from '../../parsers/document.js';
import type { ContentColumns, UrlRow } from '../../src/catalog/url-row.js';
import type { Attributes, IndexDocument } from '../../src/core/document.js';
import type { ErrorKind } from '../../src/core/errors.js';
import type { Batch } from '../../src/engine/writing.js';
import type { Verdict } from '../verdict.js';
import type { FetchedPage, PageReading } from '../web/crawl.js';

/** What a source says of a document besides its text. */
interface Described {
  /** In milliseconds since 1970. */
  readonly modified?: number;
  readonly attributes?: Attributes;
}

export interface Failure {
  readonly status: FailureStatus;
  readonly reason: string;
}

/** A mailbox whose messages are documents of their own. It is itself found by its name. */
export interface MailboxContent {
  readonly kind: 'mailbox';
  readonly size: number;
  readonly modified: number;
  readonly mime: string;
  readonly failure?: Failure;
}

/** A file that the worker reads from the area's folder. */
export interface FileContent {
  readonly kind: 'file';
  readonly size: number;
  readonly modified: number;
  /** Its `ctime` when its rights were read. Absent where those do not count. */
  readonly changed?: number;
}

/** A file in any format. Its name and `contentType` tell which. */
export interface BytesContent extends Described {
  readonly kind: 'bytes';
  readonly size: number;
  /** Leave them out of a file that is too large, or of a kind that is not read. They must not be a slice of a larger buffer. */
  readonly bytes?: Uint8Array;
  readonly contentType?: string;
  /** The file's name, if that is not the end of its URL. */
  readonly name?: string;
  /** The source could not get it whole. The bytes then give only its title. */
  readonly failure?: Failure;
}

/** A document that needs no parser. */
export interface TextContent extends Described {
  readonly kind: 'text';
  readonly title: string;
  readonly text: string;
}

export type Content = FileContent | MailboxContent | BytesContent | TextContent;

/** What the catalog says of a URL before it is read again. */
export type LastReading = Pick<UrlRow, 'state' | 'checksum'>;

export interface ReadJob {
  readonly id: number;
  readonly url: string;
  readonly link?: string;
  readonly acl: string;
  /** The position of its area in the config. */
  readonly area: number;
  /** Stands for the settings that shape the document. */
  readonly settings: string;
  /** That of the copy in the index, unless the document is to be written whatever it holds. */
  readonly checksum: string | null;
  /** It has used up a worker's memory, so only its name is to be indexed. */
  readonly isTooHeavy?: boolean;
}

/** Read a listed document, parse it and add it to the batch. */
export interface FileJob extends ReadJob {
  readonly kind: 'file';
  readonly content: Content;
  readonly last: LastReading;
}

/** Parse a page and hand it back, because only the main thread knows whether it has a duplicate. */
export interface PageJob extends ReadJob {
  readonly kind: 'page';
  readonly page: FetchedPage;
  readonly lastmod: number | null;
}

/** Add a parsed page to the batch. */
export interface WriteJob {
  readonly kind: 'write';
  readonly document: IndexDocument;
}

export type Job = FileJob | PageJob | WriteJob;

/** What came of reading a file or a page. */
export interface Reading {
  readonly kind: 'read';
  readonly columns: Partial<ContentColumns & Pick<UrlRow, 'acl'>>;
  readonly links?: Uint8Array;
  /** Why it stays out of the index. */
  readonly verdict?: Verdict;
  /** Why only its name is indexed. */
  readonly failure?: { readonly cause: string; readonly reason: string; readonly mayPass?: boolean };
  readonly isTruncated?: boolean;
  /** It is not meant to be read, or no parser reads it. That is no failure. */
  readonly isNameOnly?: boolean;
  /** How many attachments, members and objects in it were left unread. */
  readonly unread?: number;
}

export interface ParsedPage extends Reading {
  readonly forCrawler: PageReading;
  /** Absent with a verdict. */
  readonly document?: IndexDocument;
  /** Of the main text, which a notice shares even where the titles around it differ. Empty with no text. */
  readonly mainTextHash: string;
}

type Unchanged = { readonly kind: 'unchanged' };

export interface Results {
  file:
    | Reading
    | Unchanged
    | { readonly kind: 'gone' }
    | { readonly kind: 'unreadable'; readonly verdict: Verdict };
  page: ParsedPage | Unchanged;
  write: { readonly kind: 'written' };
}

/** Null for a job that was given up because the run is stopping. */
export type Result = Results[Job['kind']] | null;

export interface WorkerSetup {
  readonly config: Config;
  readonly dryRun: boolean;
  /** The position of the running job in its request, or `NO_JOB`. It tells whom to blame for a crash. */
  readonly currentJob: Int32Array;
}

export const NO_JOB = -1;

export interface WorkRequest {
  readonly jobs: readonly Job[];
  readonly flush: boolean;
  /** The worker only reads, and the main thread writes the documents. */
  readonly handsBack: boolean;
}

export interface HandedBack {
  readonly documents: readonly IndexDocument[];
  readonly flush: boolean;
}

/** `stop` gives up reading at once, also in requests that were sent before it. */
export type WorkerMessage = WorkRequest | 'stop' | 'close';

/** Each work request gets one reply. A batch holds all that was added up to and including that request. */
export type WorkerReply =
  | { readonly results: readonly Result[]; readonly batch?: Batch; readonly handedBack?: HandedBack }
  | { readonly error: { kind: ErrorKind; code?: string; message: string; stack?: string } };
