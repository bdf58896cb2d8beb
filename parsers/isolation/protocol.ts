import type { ParseOutcome } from '../document.js';
import type { MailboxMessage } from '../mail/mailbox.js';
import type { ParseRequest, ParseSettings } from '../settings.js';

/** The first message to a child. It answers with an empty reply once it is ready. */
export interface ParserSetup {
  readonly kind: 'setup';
  readonly settings: ParseSettings;
}

export type ParserTask =
  | { readonly kind: 'parse'; readonly request: ParseRequest }
  /** Loads the parser for a type, to learn whether it can be loaded. */
  | { readonly kind: 'load'; readonly mime: string }
  /** Draws a page of a PDF, counted from 1. */
  | { readonly kind: 'picture'; readonly bytes: Uint8Array; readonly page: number }
  | MailboxTask;

/** With a key, reads one message of a PST file. With none, lists the keys. */
export interface MailboxTask {
  readonly kind: 'mailbox';
  readonly path: Uint8Array;
  readonly key?: string;
}

export interface ParserReply {
  readonly outcome?: ParseOutcome;
  readonly keys?: readonly string[];
  readonly message?: MailboxMessage;
  /** A PNG file. */
  readonly picture?: Uint8Array;
  /** Why a mailbox could not be opened, or a page drawn. */
  readonly failure?: MailboxMessage['failure'];
  /** Why a parser could not be loaded. */
  readonly problem?: string;
  /** The child holds much memory that it will not give back, and should be replaced. */
  readonly isBloated?: boolean;
}

/** What a child writes to stderr before it kills itself. */
export const LAST_WORDS = {
  timeout: '[yserver: out of time]',
  memory: '[yserver: out of memory]',
};

export interface WatchdogData {
  /** When the current task must end, by `process.hrtime.bigint()`; 0 between tasks. */
  readonly deadline: BigInt64Array;
  readonly memoryLimit: number;
  readonly parentId: number;
  readonly scratchFolder: string;
}
