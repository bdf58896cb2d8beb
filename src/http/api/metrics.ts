import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Services } from '../services.js';

const SECONDS_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

export function createMetrics({ searcher, indexing }: Services) {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  const requests = new Histogram({
    name: 'yserver_http_request_duration_seconds',
    help: 'The time to answer a request.',
    labelNames: ['route', 'status'],
    buckets: SECONDS_BUCKETS,
    registers: [registry],
  });
  const gauge = (name: string, help: string) => new Gauge({ name, help, registers: [registry] });
  const isUp = gauge('yserver_index_up', '1 if the index answers.');
  const documents = gauge('yserver_index_documents', 'Documents in the index.');
  const threads = gauge('yserver_search_threads', 'Threads that take searches, the main one among them.');
  const threadSearches = new Counter({
    name: 'yserver_thread_searches_total',
    help: 'Searches that an added thread answered.',
    registers: [registry],
  });
  const isIndexing = gauge('yserver_indexing_running', '1 while a run started by this server goes on.');
  const isComplete = gauge('yserver_indexing_last_complete', '1 if the last such run was complete.');
  const endedAt = gauge('yserver_indexing_last_end_timestamp_seconds', 'When it ended; 0 if there was none.');

  return {
    contentType: registry.contentType,

    observe(route: string, status: number, milliseconds: number): void {
      requests.observe({ route, status }, milliseconds / 1000);
    },

    async report(): Promise<string> {
      const status = await searcher.status().catch(() => undefined);
      isUp.set(Number(status !== undefined));
      documents.set(status?.documents ?? 0);
      threads.set(searcher.threadCount);
      threadSearches.reset();
      threadSearches.inc(searcher.answeredByThreads);
      isIndexing.set(Number(indexing.current !== undefined));
      isComplete.set(Number(indexing.last?.report?.complete === true));
      endedAt.set((indexing.last?.endedAt ?? 0) / 1000);
      return registry.metrics();
    },
  };
}
