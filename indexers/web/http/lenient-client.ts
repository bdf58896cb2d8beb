/**
 * An HTTP/1 client that reads what Chromium reads. undici holds answers to the standard, and the old CGI
 * programs and appliances of an intranet break it: they fold headers, end lines with a bare LF, or send
 * Content-Length twice. Node's `insecureHTTPParser` forgives only some of that.
 *
 * It never guesses where a body ends: lengths that disagree, or a body shorter than was promised, fail.
 */
import type { Socket } from 'node:net';
import { type Head, headerValues, MAX_HEAD_BYTES, NOT_MODIFIED } from './answer.js';
import type { Exchange } from './exchange.js';
import { FetchFailure } from './failure.js';
import type { Route } from './route.js';

const LINE_FEED = 0x0a;
const NO_CONTENT = 204;
/** Browsers allow a few stray bytes before the status line, such as a byte-order mark. */
const MAX_STRAY_BYTES = 4;
const STATUS_LINE = /^http(?:\/(\d\.\d))?\S*\s*(\d{3})?/i;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;
const CHUNK_SIZE = /^([\da-f]{1,12})[ \t]*(?:;|$)/i;

export interface OutgoingRequest {
  readonly origin?: string;
  readonly method: string;
  readonly path: string;
  readonly headers: Record<string, string>;
  readonly body?: string | Buffer;
}

export class NotHttp1 extends FetchFailure {
  constructor() {
    super('bad-answer', 'the answer is not HTTP');
  }
}

/** One socket, opened when needed, that carries one request at a time. */
export class LenientClient {
  private reader?: SocketReader;
  private readonly closing = new AbortController();

  constructor(private readonly route: Route) {}

  /** Reports to `exchange` as undici would. */
  dispatch(request: OutgoingRequest, exchange: Exchange): void {
    this.send(request, exchange).catch((error) => exchange.onResponseError(undefined, error));
  }

  close(): void {
    this.closing.abort();
    this.reader?.close();
  }

  private async send(request: OutgoingRequest, exchange: Exchange): Promise<void> {
    const reader = await this.connect();
    const controller = { abort: () => reader.close() };
    try {
      reader.socket.write(serialize(request, new URL(this.route.origin).host));
      let head = await readHead(reader);
      while (head.status < 200) head = await readHead(reader);
      exchange.onResponseStart(controller, head.status, head.headers);
      const hasBody = request.method !== 'HEAD' && ![NO_CONTENT, NOT_MODIFIED].includes(head.status);
      if (hasBody)
        for await (const bytes of readBody(reader, head)) exchange.onResponseData(controller, bytes);
      if (!head.keepsAlive) reader.close();
    } catch (error) {
      reader.close();
      throw error;
    }
    exchange.onResponseEnd();
  }

  private async connect(): Promise<SocketReader> {
    if (this.reader?.isIdle) return this.reader;
    this.reader?.close();
    const { signal } = this.closing;
    this.reader = new SocketReader(await this.route.openSocket(signal));
    if (signal.aborted) this.reader.close();
    return this.reader;
  }
}

function serialize({ method, path, headers, body }: OutgoingRequest, host: string): Buffer {
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  const fields = Object.entries({ host, connection: 'keep-alive', ...headers, ...length });
  const lines = [`${method} ${path} HTTP/1.1`, ...fields.map(([name, value]) => `${name}: ${value}`)];
  if (lines.some((line) => /[\r\n]/.test(line))) throw new Error('a header holds a line break');
  return Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), Buffer.from(body ?? '')]);
}

async function readHead(reader: SocketReader): Promise<Head & { keepsAlive: boolean }> {
  const [, version, status = '200'] = await readStatusLine(reader);
  const lines: string[] = [];
  let size = 0;
  for (let line = await reader.line(); line !== ''; line = await reader.line()) {
    size += line.length;
    if (size > MAX_HEAD_BYTES) throw new FetchFailure('bad-answer', 'the headers of the answer are too long');
    const continuesLast = /^[ \t]/.test(line) && lines.length > 0;
    lines.push(continuesLast ? `${lines.pop()} ${line.trimStart()}` : line);
  }
  const headers: Record<string, string[]> = Object.create(null);
  for (const line of lines) {
    const [, name, value] = HEADER_LINE.exec(line) ?? [];
    if (name === undefined) continue;
    headers[name.toLowerCase()] ??= [];
    // Not `trim`, which takes the byte A0 of a Russian letter for a space.
    headers[name.toLowerCase()].push(value.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, ''));
  }
  const connection = String(headers.connection);
  const keepsAlive = version === '1.1' ? !/close/i.test(connection) : /keep-alive/i.test(connection);
  return { status: Number(status), headers, keepsAlive };
}

async function readStatusLine(reader: SocketReader): Promise<RegExpExecArray> {
  const beginning = await reader.peek(MAX_STRAY_BYTES + 'http'.length);
  const start = beginning.search(/http/i);
  if (start < 0) throw new NotHttp1();
  await reader.bytes(start);
  const statusLine = STATUS_LINE.exec(await reader.line());
  if (statusLine === null) throw new NotHttp1();
  return statusLine;
}

async function* readBody(reader: SocketReader, head: Head): AsyncIterable<Buffer> {
  if (headerValues(head, 'transfer-encoding').some((value) => /\bchunked\b/i.test(value))) {
    return yield* readChunks(reader);
  }
  const lengths = new Set(headerValues(head, 'content-length').flatMap((value) => value.split(/ *, */)));
  if (lengths.size > 1) throw new FetchFailure('bad-answer', 'the answer states two different lengths');
  const [length = ''] = lengths;
  yield* /^\d+$/.test(length) ? reader.exactly(Number(length)) : reader.rest();
}

async function* readChunks(reader: SocketReader): AsyncIterable<Buffer> {
  for (;;) {
    const size = Number.parseInt(CHUNK_SIZE.exec(await reader.line())?.[1] ?? '', 16);
    if (size === 0) break;
    if (size > 0) yield* reader.exactly(size);
    if (Number.isNaN(size) || (await reader.line()) !== '') {
      throw new FetchFailure('bad-answer', 'the chunks of the answer are damaged');
    }
  }
  let trailer = await reader.line();
  while (trailer !== '') trailer = await reader.line();
}

/** Takes lines and runs of bytes from a socket. All but `rest` throw if it ends too early. */
class SocketReader {
  private buffer: Buffer = Buffer.alloc(0);
  private readonly chunks: AsyncIterator<Buffer>;

  constructor(readonly socket: Socket) {
    // An error reaches whoever reads next.
    socket.on('error', () => {});
    this.chunks = socket[Symbol.asyncIterator]();
  }

  /** Bytes that nobody asked for would be taken for the next answer. */
  get isIdle(): boolean {
    const { socket } = this;
    return socket.readable && socket.writable && this.buffer.length + socket.readableLength === 0;
  }

  close(): void {
    this.socket.destroy();
  }

  async peek(count: number): Promise<string> {
    while (this.buffer.length < count) await this.demandMore();
    return this.buffer.toString('latin1', 0, count);
  }

  /** Without its end, which is LF with or without a CR. */
  async line(): Promise<string> {
    while (!this.buffer.includes(LINE_FEED)) {
      if (this.buffer.length > MAX_HEAD_BYTES) throw new NotHttp1();
      await this.demandMore();
    }
    const line = await this.bytes(this.buffer.indexOf(LINE_FEED) + 1);
    return line.toString('latin1').replace(/\r{0,2}\n$/, '');
  }

  /** Up to this many. */
  async bytes(count: number): Promise<Buffer> {
    if (this.buffer.length === 0) await this.demandMore();
    const taken = this.buffer.subarray(0, count);
    this.buffer = this.buffer.subarray(taken.length);
    return taken;
  }

  async *exactly(count: number): AsyncIterable<Buffer> {
    for (let left = count; left > 0; ) {
      const bytes = await this.bytes(left);
      left -= bytes.length;
      yield bytes;
    }
  }

  async *rest(): AsyncIterable<Buffer> {
    while (this.buffer.length > 0 || (await this.readMore())) yield await this.bytes(this.buffer.length);
    this.close();
  }

  private async demandMore(): Promise<void> {
    if (!(await this.readMore())) throw Object.assign(new Error('the socket ended'), { code: 'ECONNRESET' });
  }

  private async readMore(): Promise<boolean> {
    const { done, value } = await this.chunks.next();
    if (!done) this.buffer = this.buffer.length === 0 ? value : Buffer.concat([this.buffer, value]);
    return !done;
  }
}
