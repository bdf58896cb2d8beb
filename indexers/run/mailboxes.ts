/**
 * A mailbox is its messages: each is a document at the mailbox's URL plus `?message=ID`, with the mailbox's
 * rights. They are streamed to the workers one by one, so a mailbox of any size takes little memory.
 *
 * The invariant: the mailbox's own row gets its new version only after all its messages are committed. So an
 * unchanged mailbox need not be opened, and a run that is killed half-way goes on with the rest.
 */
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import type { Config } from '../../config/config.js';
import { ProcessDiedError, UnreadableError } from '../../parsers/document.js';
import { HEAD_BYTES } from '../../parsers/identify.js';
import { nameOf } from '../../parsers/labels.js';
import { type MailboxMessage, MESSAGE_TYPE } from '../../parsers/mail/mailbox.js';
import { Mailboxes } from '../../parsers/mail/mailboxes.js';
import { parseSettingsOf } from '../../parsers/settings.js';
import { codeOf, YserverError } from '../../src/core/errors.js';
import { MESSAGE_QUERY } from '../../src/core/url.js';
import { readFailure } from '../files/skips.js';
import type { Original } from '../source.js';
import type { Content, Failure } from '../worker/jobs.js';
import type { Item, Sink } from './sink.js';

/** Each commit writes a segment and waits for the disk, so small mailboxes share one. */
const MAILBOXES_IN_A_COMMIT = 1000;

/** A config may have thousands of areas. */
const mailboxesByConfig = new WeakMap<Config, Mailboxes>();

/** Stands between a source of files and its sink, for the files that may be mailboxes. */
export class MailboxIntake {
  readonly #mailboxes: Mailboxes;
  /** Mailboxes whose messages may not be committed yet. */
  readonly #waiting: { readonly item: Item; readonly content: Content }[] = [];

  constructor(
    private readonly sink: Sink,
    private readonly open: (url: string) => Promise<Original>,
  ) {
    this.#mailboxes = mailboxesByConfig.get(sink.config) ?? new Mailboxes(parseSettingsOf(sink.config));
    mailboxesByConfig.set(sink.config, this.#mailboxes);
  }

  /** By its name alone. */
  mayBeMailbox(url: string): boolean {
    return this.#mailboxes.mayBeMailbox({ url });
  }

  /** In place of `take`, while nothing new may be published. */
  async postpone(item: Item, isNeeded: boolean): Promise<void> {
    if (!isNeeded && this.#keepMessages(item)) return;
    await this.sink.closeMembers(item.url + MESSAGE_QUERY, item);
    this.sink.holdMembers(item.url + MESSAGE_QUERY);
  }

  /**
   * Call it for each file that may be a mailbox, with what `sink.needs` said of it. It gives false if the
   * file is none, and is then to be added as any other.
   */
  async take(item: Item, isNeeded: boolean): Promise<boolean> {
    const { sink } = this;
    if (!isNeeded && this.#keepMessages(item)) return true;
    await sink.closeMembers(item.url + MESSAGE_QUERY, item);
    try {
      const content = await this.#addMessages(item);
      if (sink.signal.aborted) return true;
      await sink.endMembers(item.url + MESSAGE_QUERY);
      if (content && isNeeded) this.#waiting.push({ item, content });
      if (this.#waiting.length >= MAILBOXES_IN_A_COMMIT) await this.#addWaiting();
      return content !== undefined;
    } catch (error) {
      // The run's own failure, as against the file's.
      if (error instanceof YserverError) throw error;
      if (codeOf(error) !== 'ENOENT') sink.skip(item.url, readFailure(error), item);
      return true;
    }
  }

  /** Call it when the source has named its last file. */
  async finish(): Promise<void> {
    await this.#mailboxes.closeIdle();
    if (this.#waiting.length > 0) await this.#addWaiting();
  }

  async #addWaiting(): Promise<void> {
    await this.sink.commit();
    if (this.sink.signal.aborted) return;
    for (const { item, content } of this.#waiting.splice(0)) this.sink.add(item, content);
  }

  /** Leaves a file's messages as they are, but for their rights. False if some have to be read again. */
  #keepMessages({ url, rights }: Item): boolean {
    const isForbidden = this.sink.pass.rules.forbidIndexing(url) !== undefined;
    return isForbidden || this.sink.keepMembers(url + MESSAGE_QUERY, rights);
  }

  /** Gives the content of the mailbox's own document, or undefined for a file that is no mailbox. */
  async #addMessages(item: Item): Promise<Content | undefined> {
    const { sink } = this;
    const { url } = item;
    const file = await this.open(url);
    try {
      const read = (end: number) => (end > 0 ? file.read(0, end - 1) : Readable.from([]));
      const head = await buffer(read(Math.min(HEAD_BYTES, file.size)));
      const mailbox = this.#mailboxes.open({ url }, { head, path: file.path, read: () => read(file.size) });
      if (!mailbox) return undefined;

      let failure: Failure | undefined;
      let hasOffered = false;
      try {
        for await (const message of mailbox.messages) {
          this.#offerMessage(item, message);
          hasOffered = true;
          await sink.ready();
          if (sink.signal.aborted) return undefined;
        }
      } catch (error) {
        if (!(error instanceof UnreadableError)) throw error;
        failure = { status: error.status, reason: error.message };
        // The machine is at fault, or may be, so what was indexed earlier stays.
        const mayPass = error instanceof ProcessDiedError || error.status === 'package-missing';
        if (mayPass && !hasOffered) sink.holdMembers(url + MESSAGE_QUERY);
      }
      return {
        kind: 'mailbox',
        size: file.size,
        modified: Math.round(file.modified),
        mime: mailbox.mime,
        failure,
      };
    } finally {
      await file.close();
    }
  }

  #offerMessage({ url, rights }: Item, { key, bytes, failure }: MailboxMessage): void {
    const size = bytes.length;
    const item = { url: url + MESSAGE_QUERY + key, version: `${size}:${crc32(bytes)}`, rights };
    if (!this.sink.needs(item)) return;
    // A small buffer is a slice of a shared one, all of which would be sent to the worker.
    const own = size === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
    const content = {
      bytes: own,
      size,
      contentType: MESSAGE_TYPE,
      name: nameOf({ url }),
      failure,
    };
    this.sink.add(item, { kind: 'bytes', ...content });
  }
}
