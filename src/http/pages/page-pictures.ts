/** `/picture`: a page of a PDF, for whoever may have the file itself. No picture is kept. */
import { buffer } from 'node:stream/consumers';
import type { FastifyReply } from 'fastify';
import type { Original } from '../../../indexers/source.js';
import { UnreadableError } from '../../../parsers/document.js';
import { ParserProcess } from '../../../parsers/isolation/parser-process.js';
import { parseSettingsOf } from '../../../parsers/settings.js';
import { withOriginal } from '../api/files.js';
import { pictureParameters } from '../api/schemas.js';
import { untilHangUp } from '../api/search.js';
import { HttpError } from '../errors.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';

const MAX_WAITING = 16;
const MAX_SECONDS = 10;
/** The process holds much memory, so it ends when no one has needed it for this long. */
const IDLE_MS = 60_000;

function noPicture(reason: string): HttpError {
  return new HttpError(404, 'no-picture', `There is no picture of this page: ${reason}.`);
}

/** Draws one page at a time, in a child process, since any PDF may hang or crash its reader. */
export class PagePictures {
  private queue: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  private child?: ParserProcess;
  private idle?: NodeJS.Timeout;

  constructor(private readonly services: Services) {}

  async send(reply: FastifyReply): Promise<FastifyReply> {
    const { query, visitor, headers } = reply.request;
    const { url, page } = readParameters(pictureParameters, query);
    const { signal } = untilHangUp(reply);
    return withOriginal(url, visitor, this.services, async ({ mime }, original) => {
      if (mime !== 'application/pdf') throw noPicture('it is not a PDF');
      const etag = `"${original.size}-${original.modified}"`;
      if (headers['if-none-match'] === etag) return reply.code(304).send();
      const picture = await this.inTurn(() => this.draw(original, page), signal);
      return reply.type('image/png').header('etag', etag).send(picture);
    });
  }

  async close(): Promise<void> {
    const { child } = this;
    clearTimeout(this.idle);
    this.child = undefined;
    await child?.close();
  }

  /** A file is read only when its turn has come, so that one at a time is in memory. */
  private inTurn(draw: () => Promise<Uint8Array>, signal?: AbortSignal): Promise<Uint8Array> {
    if (this.waiting >= MAX_WAITING) {
      throw new HttpError(429, 'rate-limited', 'Too many pages wait to be drawn.', { 'retry-after': '1' });
    }
    this.waiting++;
    const picture = this.queue.then(() => {
      signal?.throwIfAborted();
      return draw();
    });
    this.queue = picture.catch(() => {}).finally(() => this.waiting--);
    return picture;
  }

  private async draw(original: Original, page: number): Promise<Uint8Array> {
    const settings = parseSettingsOf(this.services.setup.config);
    const { limits } = settings;
    if (original.size === 0) throw noPicture('the file is empty');
    if (original.size > limits.documentSize) throw noPicture('the file is larger than Limits.DocumentSize');
    clearTimeout(this.idle);
    this.child ??= new ParserProcess({
      ...settings,
      limits: { ...limits, parseTime: Math.min(limits.parseTime, MAX_SECONDS) },
    });
    try {
      return await this.child.drawPage(await buffer(original.read(0, original.size - 1)), page);
    } catch (error) {
      throw error instanceof UnreadableError ? noPicture(error.message) : error;
    } finally {
      this.idle = setTimeout(() => void this.close(), IDLE_MS).unref();
    }
  }
}
