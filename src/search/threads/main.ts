/** What a search thread runs. It keeps small caches, and nothing for suggestions or typos. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf, YserverError } from '../../core/errors.js';
import { openEngine } from '../../engine/open.js';
import { openLists, type SearchConfig, SearchService } from '../searcher.js';
import type { SearchOutcome, ThreadMessage, ThreadRequest } from './messages.js';
import { Turns } from './turns.js';

const CACHE_SHARE = 0.5;
const NO_LEXICON = new Error('Only the main thread corrects typos.');

class ThreadService extends SearchService {
  protected override readLexicon(): Promise<never> {
    return Promise.reject(NO_LEXICON);
  }
}

const port = parentPort as MessagePort;
const config: SearchConfig = workerData;
const engine = await openEngine(config, { cacheShare: CACHE_SHARE });
const service = new ThreadService(engine, await openLists(config), config);
const turns = new Turns();
const underWay = new Map<number, AbortController>();

function report(message: ThreadMessage): void {
  port.postMessage(message);
}

async function search({ id, request, caller }: ThreadRequest & { kind: 'search' }): Promise<SearchOutcome> {
  const controller = new AbortController();
  underWay.set(id, controller);
  try {
    return { kind: 'found', response: await turns.take(() => service.search(request, caller, controller)) };
  } catch (error) {
    if (error === NO_LEXICON || controller.signal.aborted) return { kind: 'returned' };
    const isRefusal = error instanceof YserverError && error.kind === 'usage';
    if (isRefusal) return { kind: 'refused', code: error.code, message: error.message };
    return { kind: 'returned', fault: messageOf(error) };
  } finally {
    underWay.delete(id);
  }
}

port.on('message', async (order: ThreadRequest) => {
  if (order.kind === 'search') {
    report({ id: order.id, outcome: await search(order) });
  } else if (order.kind === 'abort') {
    underWay.get(order.id)?.abort();
  } else if (order.kind === 'config') {
    service.useConfig(order.config);
  } else {
    // The thread ends by itself once the searches under way are answered.
    port.unref();
    process.once('beforeExit', () => service.close());
  }
});
report('ready');
