/**
 * A parser's process may be killed or starved through no fault of the document. So its first death on some
 * content changes nothing, and the next run tries again. A second death on the same content is final.
 *
 * The first is remembered by a mark before the content's checksum, which then matches no content.
 */
import type { UrlRow } from '../../src/catalog/url-row.js';
import type { LastReading, Reading } from './jobs.js';

const RETRY_MARK = 'retry ';

export function awaitsRetry(checksum: string | null): boolean {
  return checksum?.startsWith(RETRY_MARK) ?? false;
}

function isFirstDeath({ checksum }: LastReading, { failure, columns }: Reading): boolean {
  const isKnownToFail = checksum === RETRY_MARK + columns.checksum;
  return failure?.mayPass === true && !isKnownToFail;
}

/** Whether the document in the index stays, in place of one that has only a name. */
export function keepsOldText(last: LastReading, reading: Reading): boolean {
  return last.state === 'indexed' && isFirstDeath(last, reading);
}

/** What makes the next run try again, if it should. */
export function retryColumns(last: LastReading, reading: Reading): Partial<UrlRow> {
  return isFirstDeath(last, reading)
    ? { version: null, checksum: RETRY_MARK + reading.columns.checksum }
    : {};
}
