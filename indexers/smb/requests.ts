/**
 * Each question to a share takes round trips, so several are under way at once. Their answers are handled one at
 * a time, in the order in which they were asked, and may lead to further questions.
 */
import { MEGABYTE } from '../../src/core/limits.js';
import type { Sink } from '../run/sink.js';
import type { SmbConnection, SmbPool } from './pool.js';

const BYTES_UNDER_WAY = 64 * MEGABYTE;
/** So that a connection has its next request at hand. */
const REQUESTS_FOR_A_CONNECTION = 2;

interface Request {
  readonly bytes: number;
  /** Resolves to what is to be done with the answer. */
  ask(connection: SmbConnection): Promise<() => unknown>;
}

export class Requests {
  /** The next is the last, so a folder's files are finished before more folders are opened. */
  readonly #planned: Request[] = [];

  constructor(
    private readonly pool: SmbPool,
    private readonly connections: number,
    private readonly sink: Pick<Sink, 'signal' | 'ready'>,
  ) {}

  /** `bytes` is how large the answer will be. */
  plan<Answer>(
    ask: (connection: SmbConnection) => Promise<Answer>,
    take: (answer: Answer) => unknown,
    bytes = 0,
  ): void {
    this.#planned.push({ bytes, ask: (connection) => ask(connection).then((answer) => () => take(answer)) });
  }

  /** Ends when none is left, or the run is stopped. */
  async finish(): Promise<void> {
    const underWay: { readonly bytes: number; readonly answer: Promise<() => unknown> }[] = [];
    const hasRoom = () =>
      underWay.length < this.connections * REQUESTS_FOR_A_CONNECTION &&
      underWay.reduce((sum, { bytes }) => sum + bytes, 0) < BYTES_UNDER_WAY;
    while (!this.sink.signal.aborted) {
      while (hasRoom()) {
        const request = this.#planned.pop();
        if (request === undefined) break;
        const answer = request.ask(this.pool.next());
        // When the share drops they all fail, and only the first is awaited.
        answer.catch(() => {});
        underWay.push({ bytes: request.bytes, answer });
      }
      const oldest = underWay.shift();
      if (oldest === undefined) return;
      await (await oldest.answer)();
      await this.sink.ready();
    }
  }
}
