/** What a search thread runs. It keeps small caches, and nothing for suggestions or typos. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Deadline } from '../../core/deadline.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { openHiddenList } from '../../engine/hidden-list.js';
import { openEngine } from '../../engine/open.js';
import { checkRequest } from '../request.js';
import { runSearch } from '../run-search.js';
import { settingsOf } from '../settings.js';
import type { Caller, SearchRequest } from '../types.js';
import { View } from '../view.js';
import type { Order, Outcome, Report, ThreadConfig } from './messages.js';
import { Turns } from './turns.js';

const CACHE_SHARE = 0.5;
const NO_LEXICON = new Error('Only the main thread corrects typos.');

const port = parentPort as MessagePort;
const engine = await openEngine(workerData as ThreadConfig, { cacheShare: CACHE_SHARE });
const hiddenList = await openHiddenList(workerData as ThreadConfig);
const turns = new Turns();
let settings = settingsOf(workerData);

function report(message: Report): void {
  port.postMessage(message);
}

async function search(request: SearchRequest, caller: Caller): Promise<Outcome> {
  const { access, synonyms } = settings;
  const lexicon = () => Promise.reject(NO_LEXICON);
  try {
    const principal = access.principalOf(caller, await hiddenList.read());
    const response = await View.use(engine, principal, new Deadline(), (view) =>
      runSearch(checkRequest(request), { view, synonyms, lexicon }, access),
    );
    return { kind: 'found', response };
  } catch (error) {
    if (error === NO_LEXICON) return { kind: 'returned' };
    const isRefusal = error instanceof YserverError && error.kind === 'usage';
    if (isRefusal) return { kind: 'refused', code: error.code, message: error.message };
    return { kind: 'returned', fault: messageOf(error) };
  }
}

port.on('message', async (order: Order) => {
  if (order.kind === 'search') {
    report({ id: order.id, outcome: await turns.take(() => search(order.request, order.caller)) });
  } else if (order.kind === 'config') {
    settings = settingsOf(order.config);
  } else {
    // The thread ends by itself once the searches under way are answered.
    port.unref();
    process.once('beforeExit', () => engine.close());
  }
});
report('ready');
