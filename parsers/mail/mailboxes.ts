// Opens a mailbox that lies in a file, however large, as a stream of its messages.
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { UnreadableError } from '../document.js';
import { MBOX, PST } from '../formats.js';
import { formatOfHead, headOf, isContainer } from '../identify.js';
import { ParserProcess } from '../isolation/parser-process.js';
import { newScratchPath } from '../isolation/scratch.js';
import { hasExtension, nameOf } from '../labels.js';
import { FormatRegistry } from '../registry.js';
import type { DocumentLabel, ParseSettings } from '../settings.js';
import type { MailboxMessage } from './mailbox.js';

/** After so many of its messages have killed their reader, a mailbox is given up. */
const MOST_FATAL_MESSAGES = 3;

export interface MailboxFile {
  /** Its first `HEAD_BYTES`. */
  readonly head: Uint8Array;
  /** Absent if it is not on this machine. */
  readonly path?: Uint8Array;
  read(): Readable;
}

export interface OpenMailbox {
  readonly mime: string;
  /** Throws `UnreadableError` if the mailbox as a whole cannot be read. */
  readonly messages: AsyncIterable<MailboxMessage>;
}

export class Mailboxes {
  private readonly registry: FormatRegistry;
  /** Starting one takes longer than reading a small PST file, so it is kept for the next. */
  private idleChild: ParserProcess | undefined;

  constructor(private readonly settings: ParseSettings) {
    this.registry = new FormatRegistry(settings);
  }

  /** Thunderbird's mailboxes have no extension. */
  mayBeMailbox(label: DocumentLabel): boolean {
    const format = this.registry.formatOf(label);
    const isNamedSo = format ? format === MBOX || format === PST : !hasExtension(nameOf(label));
    return isNamedSo && !this.registry.withholdingOf(label);
  }

  /** Undefined if its content shows that it is no mailbox. */
  open(label: DocumentLabel, file: MailboxFile): OpenMailbox | undefined {
    const claimed = this.registry.formatOf(label);
    const isOther = file.head.length === 0 || isContainer(file.head);
    const shown = formatOfHead(headOf(file.head), claimed) ?? (isOther ? undefined : claimed);
    const format = this.registry.ofType(shown?.mimeTypes[0]);
    if (format !== MBOX && format !== PST) return undefined;
    return {
      mime: format.mimeTypes[0],
      messages: format === MBOX ? this.readMbox(file) : this.readPst(file),
    };
  }

  /** Ends the process that reads PST files, and so lets go of the last one. */
  async closeIdle(): Promise<void> {
    await this.takeIdleChild()?.close();
  }

  private takeIdleChild(): ParserProcess | undefined {
    const child = this.idleChild;
    this.idleChild = undefined;
    return child;
  }

  /** Splitting takes linear time and bounded memory, so it needs no process of its own. */
  private async *readMbox(file: MailboxFile): AsyncGenerator<MailboxMessage> {
    const { splitMbox } = await import('./mbox.js');
    yield* splitMbox(file.read(), this.settings.limits);
  }

  /** A PST file is read here and there, so one from another machine is copied first. */
  private async *readPst(file: MailboxFile): AsyncGenerator<MailboxMessage> {
    if (file.path) return yield* this.readLocalPst(file.path);
    const folder = newScratchPath();
    await mkdir(folder, { mode: 0o700 });
    try {
      const copy = join(folder, 'mailbox.pst');
      await pipeline(file.read(), createWriteStream(copy));
      yield* this.readLocalPst(Buffer.from(copy));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Each message is a task of its own for the child process, under the limits of time and memory. */
  private async *readLocalPst(path: Uint8Array): AsyncGenerator<MailboxMessage> {
    const child = this.takeIdleChild() ?? new ParserProcess(this.settings);
    let fatalMessages = 0;
    let isSound = false;
    try {
      for (const key of await child.listMessages(path)) {
        yield await child.readMessage(path, key).catch((error: unknown): MailboxMessage => {
          if (!(error instanceof UnreadableError) || ++fatalMessages > MOST_FATAL_MESSAGES) throw error;
          return { key, bytes: new Uint8Array(), failure: { status: error.status, reason: error.message } };
        });
      }
      isSound = fatalMessages === 0;
    } finally {
      // A file that could not be read may have been left open.
      if (isSound && !this.idleChild) this.idleChild = child;
      else await child.close();
    }
  }
}
