/** The thread that writes one merged segment, so that crawling and committing go on meanwhile. */
import { parentPort, workerData } from 'node:worker_threads';
import { YserverError } from '../../../core/errors.js';
import { LiveSegment } from '../segment/live-segment.js';
import { Segment } from '../segment/segment.js';
import { SegmentWriter } from '../segment/segment-writer.js';
import { PageCache } from '../storage/file-reader.js';
import { mergeSegments } from './merge.js';
import type { MergeFailure, MergeOrder } from './merge-thread.js';

/** A merge reads each file from start to end, so it needs only a few pages of each. */
const CACHE_MEGABYTES = 16;

const order: MergeOrder = workerData;
try {
  const cache = new PageCache(CACHE_MEGABYTES);
  const sources = order.sources.map(({ path, overlay, linkArea }) =>
    LiveSegment.of(new Segment(path, cache), { name: path, overlay, linkArea }),
  );
  mergeSegments(sources, new SegmentWriter(order.target));
} catch (error) {
  if (!(error instanceof YserverError)) throw error;
  const failure: MergeFailure = { kind: error.kind, code: error.code, message: error.message };
  parentPort?.postMessage(failure);
}
