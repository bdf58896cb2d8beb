import { type Dispatcher, errors } from 'undici';
import {
  type Answer,
  type BodyLimit,
  type Head,
  type Headers,
  type HttpRequest,
  header,
  headerValues,
  NOT_MODIFIED,
} from './answer.js';
import { decompress, tooLarge } from './decompress.js';
import { FetchFailure } from './failure.js';

/** An unwanted body up to this size is read and dropped, which keeps the connection usable. */
const DRAINED_BYTES = 256 * 1024;

type Controller = Pick<Dispatcher.DispatchController, 'abort'>;

/** Collects the answer to one request, within its body limit. */
export class Exchange implements Dispatcher.DispatchHandler {
  private head?: Head;
  private limit?: BodyLimit;
  private chunks: Buffer[] = [];
  private size = 0;
  private readonly received: Promise<Head>;
  private resolve!: (head: Head) => void;
  private reject!: (error: Error) => void;

  constructor(private readonly bodyLimit: HttpRequest['bodyLimit']) {
    this.received = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }

  get hasBegun(): boolean {
    return this.head !== undefined;
  }

  async answer(): Promise<Answer> {
    const head = await this.received;
    if (this.limit === undefined) return head;
    const bytes = Buffer.concat(this.chunks, this.size);
    this.chunks = [];
    const encoding = headerValues(head, 'content-encoding').join(',');
    return { body: encoding ? await decompress(bytes, encoding, this.limit) : bytes, ...head };
  }

  fail(failure: FetchFailure): void {
    this.reject(failure);
  }

  /** undici tells its two kinds of handler apart by this method. */
  onRequestStart(): void {}

  onResponseStart(controller: Controller, status: number, headers: Headers): void {
    if (status < 200) return;
    this.head = { status, headers };
    this.limit = this.bodyLimit(this.head);
    const declaredSize = status === NOT_MODIFIED ? 0 : Number(header(this.head, 'content-length'));
    const keepsBeginning = this.limit !== undefined && this.limit.setting === undefined;
    if (!keepsBeginning) this.stopPastLimit(controller, declaredSize);
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (this.limit) this.chunks.push(chunk);
    this.size += chunk.length;
    this.stopPastLimit(controller, this.size);
  }

  onResponseEnd(): void {
    if (this.head) this.resolve(this.head);
  }

  onResponseError(_controller: Controller | undefined, error: Error): void {
    const isMalformed = error instanceof errors.HTTPParserError || error instanceof FetchFailure;
    const wasCut = /EOF/.test(error.message);
    if (this.head === undefined || (this.limit && isMalformed && !wasCut)) this.reject(error);
    else if (this.limit === undefined) this.resolve(this.head);
    else this.reject(new FetchFailure('cut-short', `the answer broke off after ${this.size} bytes`, true));
  }

  private stopPastLimit(controller: Controller, size: number): void {
    if (!(size > (this.limit?.bytes ?? DRAINED_BYTES))) return;
    if (this.limit?.setting) this.reject(tooLarge(this.limit));
    else this.onResponseEnd();
    controller.abort(new Error('The rest of the body is not needed'));
  }
}
