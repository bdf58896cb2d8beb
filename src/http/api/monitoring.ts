import type { FastifyInstance } from 'fastify';
import { FOR_ADMINS } from '../route-options.js';
import type { Services } from '../services.js';
import type { createMetrics } from './metrics.js';

/** Health, metrics and the log of requests. Neither holds a query, an address or a header. */
export function addMonitoring(app: FastifyInstance, services: Services): void {
  const { searcher, log } = services;
  let loading: Promise<ReturnType<typeof createMetrics>> | undefined;

  /** The library is slow to load, so the first answer goes out before it does. */
  function metrics() {
    loading ??= import('./metrics.js').then((module) => module.createMetrics(services));
    return loading;
  }

  app.addHook('onResponse', async ({ method, routeOptions }, { statusCode: status, elapsedTime }) => {
    const route = routeOptions.url ?? 'unknown';
    log.debug({ method, route, status, milliseconds: elapsedTime }, 'Answered');
    (await metrics()).observe(route, status, elapsedTime);
  });

  app.get('/healthz', { config: { audience: 'anyone', isApi: true } }, async () => {
    await searcher.status();
    // Searches still answer, by words, so this is no reason to take the server out of service.
    if (await searcher.semanticProblem()) return { status: 'degraded', semantic: 'unavailable' };
    return { status: 'ok' };
  });

  app.get('/metrics', FOR_ADMINS, async (_, reply) => {
    const { contentType, report } = await metrics();
    return reply.type(contentType).send(await report());
  });
}
