import { Readable } from 'node:stream';
import type { Area } from '../../config/config.js';
import { codeOf, messageOf, YserverError } from '../../src/core/errors.js';
import { MEGABYTE } from '../../src/core/limits.js';
import { uncPathOf } from '../../src/core/url.js';
import type { Original } from '../source.js';
import { chainOf, descriptorsDownTo } from './folder-chain.js';
import type { SmbOutcome } from './operations.js';
import { type ShareOptions, smbOptionsOf } from './options.js';
import { reasonFor, SmbPool } from './pool.js';
import { parseDescriptor } from './security-descriptor.js';

const CHUNK_BYTES = MEGABYTE;

/** By their options, so that they outlast a reload. One that is no longer used soon holds no process. */
const pools = new Map<string, SmbPool>();

function poolOf(area: Area): SmbPool {
  const options = smbOptionsOf(area.sourceOptions as ShareOptions);
  const key = JSON.stringify(options);
  const pool = pools.get(key) ?? new SmbPool(options);
  pools.set(key, pool);
  return pool;
}

function rethrowFor(area: Area) {
  return (error: unknown): never => {
    if (codeOf(error) !== 'share-unavailable') throw error;
    const message = `The share ${uncPathOf(area.prefix)} is unavailable: ${messageOf(error)}.`;
    throw new YserverError('unavailable', 'share-unavailable', message);
  };
}

export function openOriginal(area: Area, url: string): Promise<Original> {
  return openFile(poolOf(area), area, url).catch(rethrowFor(area));
}

function valueIn<Value>(outcome: SmbOutcome<Value>): Value {
  if ('value' in outcome) return outcome.value;
  throw Object.assign(new Error(reasonFor(outcome.error)), { code: outcome.error });
}

/** Opens a file on the server, with the rights that it has now. */
export async function openFile(pool: SmbPool, area: Area, url: string): Promise<Original> {
  const connection = pool.next();
  const withRights = area.fileRights === 'Obey';
  const folders = withRights ? await descriptorsDownTo(url, area.prefix, connection) : [];
  const opened = await connection.call('open', area.prefix, url, { withRights });
  const { file, size, modified, descriptor } = valueIn(opened);
  const release = connection.hold();
  let isClosed = false;

  async function* chunks(start: number, end: number) {
    // Once it is closed, its number may pass to another person's file.
    for (let position = start; position <= end && !isClosed; ) {
      const length = Math.min(CHUNK_BYTES, end + 1 - position);
      const chunk = valueIn(await connection.call('read', area.prefix, file, position, length));
      if (chunk.length === 0) throw new Error('The file has become shorter.');
      position += chunk.length;
      yield chunk;
    }
  }

  return {
    size,
    modified,
    rights: descriptor === undefined ? undefined : chainOf(folders).rightsOf(parseDescriptor(descriptor)),
    read: (start, end) => Readable.from(chunks(start, end), { objectMode: false }),
    async close() {
      isClosed = true;
      await connection.call('close', file).catch(() => undefined);
      release();
    },
  };
}

export function closedRootMessage(prefix: string): string {
  return `The account of SmbOptions may not read ${uncPathOf(prefix)}.`;
}

/** Says what answered. Throws if the share cannot be listed. */
export async function checkShare(area: Area): Promise<string> {
  const listing = await poolOf(area).next().call('listRoot', area.prefix).catch(rethrowFor(area));
  if (listing === undefined) throw new Error(closedRootMessage(area.prefix));
  return `The share ${uncPathOf(area.prefix)} can be read.`;
}
