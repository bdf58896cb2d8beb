import { messageOf, YserverError } from '../../src/core/errors.js';
import { type ParseOutcome, UnreadableError } from '../document.js';
import type { MailboxMessage } from '../mail/mailbox.js';
import type { ParseRequest, ParseSettings } from '../settings.js';
import { ChildHandle } from './child-handle.js';
import type { ParserReply, ParserTask } from './protocol.js';

function refuse(failure?: ParserReply['failure']): never {
  throw new UnreadableError(failure?.status ?? 'crashed', failure?.reason ?? 'its parser gave no answer');
}

/** Runs tasks in turn in a child process, which it starts on demand and replaces when it dies. */
export class ParserProcess {
  private child: ChildHandle | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(private readonly settings: ParseSettings) {}

  /** Throws `UnreadableError` if the document kills the child. */
  async parse(request: ParseRequest): Promise<ParseOutcome> {
    const { outcome } = await this.enqueue({ kind: 'parse', request });
    return outcome ?? refuse();
  }

  /** The keys of a PST file's messages. Throws `UnreadableError` if it cannot be opened. */
  async listMessages(path: Uint8Array): Promise<readonly string[]> {
    const { keys, failure } = await this.enqueue({ kind: 'mailbox', path });
    return keys ?? refuse(failure);
  }

  async readMessage(path: Uint8Array, key: string): Promise<MailboxMessage> {
    const { message, failure } = await this.enqueue({ kind: 'mailbox', path, key });
    return message ?? refuse(failure);
  }

  /** A page of a PDF, counted from 1, as a PNG file. Throws `UnreadableError` if it cannot be drawn. */
  async drawPage(bytes: Uint8Array, page: number): Promise<Uint8Array> {
    const { picture, failure } = await this.enqueue({ kind: 'picture', bytes, page });
    return picture ?? refuse(failure);
  }

  /** Why the parser for this type cannot be loaded, or undefined if it can. */
  async tryLoading(mime: string): Promise<string | undefined> {
    return (await this.enqueue({ kind: 'load', mime })).problem;
  }

  /** Tasks that are not done fail with `parser-closed`. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.child?.stop();
  }

  private enqueue(task: ParserTask): Promise<ParserReply> {
    const reply = this.queue.then(() => this.perform(task));
    this.queue = reply.catch(() => {});
    return reply;
  }

  private async perform(task: ParserTask): Promise<ParserReply> {
    try {
      const isUsed = this.child?.isAlive ?? false;
      return await this.send(task).catch((error) => {
        // What an earlier document left behind may be to blame, so only a fresh child's death counts.
        if (!isUsed || error.status === 'timeout') throw error;
        return this.send(task);
      });
    } catch (error) {
      this.refuseIfClosed();
      throw error;
    }
  }

  private async send(task: ParserTask): Promise<ParserReply> {
    const child = this.child?.isAlive ? this.child : await this.start();
    const reply = await child.send(task);
    if (reply.isBloated) await child.stop();
    return reply;
  }

  /** A failure here is the machine's, and must not be held against a document. */
  private async start(): Promise<ChildHandle> {
    this.refuseIfClosed();
    try {
      const child = new ChildHandle(this.settings.limits);
      this.child = child;
      await child.send({ kind: 'setup', settings: this.settings });
      return child;
    } catch (cause) {
      const message = `Cannot start a process to read documents: ${messageOf(cause)}`;
      throw new YserverError('failure', 'parser-not-started', message, { cause });
    }
  }

  private refuseIfClosed(): void {
    if (this.isClosed) throw new YserverError('failure', 'parser-closed', 'The parser was closed.');
  }
}
