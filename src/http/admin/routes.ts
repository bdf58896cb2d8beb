import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { HttpError } from '../errors.js';
import { Frame } from '../pages/frame.js';
import { oneOf, readParameters, singleValue } from '../parameters.js';
import { FOR_ADMINS } from '../route-options.js';
import type { Services } from '../services.js';
import { isIndexer } from './indexing.js';

const startForm = z.object({
  mode: oneOf('changed', 'full', 'confirm-removal').default('changed'),
  /** The area that a confirmation is for, and the number that the page showed. */
  prefix: z.string().optional(),
  count: z.coerce.number().default(0),
});
const hideForm = z.object({ url: singleValue() });

export function addAdminRoutes(app: FastifyInstance, services: Services): void {
  const { indexing } = services;

  function backToOverview(reply: FastifyReply) {
    return reply.redirect(new Frame(reply.request, services.setup).link('admin'), 303);
  }

  app.get('/admin', FOR_ADMINS, async (_, reply) =>
    (await import('./page.js')).sendAdminPage(reply, services, isIndexer(services.setup.config)),
  );
  app.get('/admin/progress', FOR_ADMINS, async (_, reply) =>
    (await import('./page.js')).sendProgress(reply, services),
  );
  app.get<{ Params: { table: string } }>('/admin/:table.csv', FOR_ADMINS, async ({ params }, reply) =>
    (await import('./exports.js')).sendCsv(reply, params.table, services),
  );

  app.post('/admin/start', FOR_ADMINS, ({ body, visitor }, reply) => {
    const { mode, prefix, count } = readParameters(startForm, body);
    if (!isIndexer(services.setup.config)) {
      throw new HttpError(409, 'not-an-indexer', 'This server has no catalog. Start the run on an indexer.');
    }
    indexing.start({
      by: visitor.name ?? '',
      full: mode === 'full',
      confirmRemoval: mode === 'confirm-removal' && (prefix === undefined ? 'held-back' : { prefix, count }),
    });
    return backToOverview(reply);
  });

  for (const action of ['hide', 'unhide'] as const) {
    app.post(`/admin/${action}`, FOR_ADMINS, async (request, reply) => {
      const { url } = readParameters(hideForm, request.body);
      const actions = await import('../../../indexers/inspect/hide.js');
      const [entry] = await actions[action](services.setup.config, [url]);
      services.log.info({ by: request.visitor.name, action, url: entry.url }, 'Changed what is hidden');
      return reply.redirect(`${new Frame(request, services.setup).link('admin')}#hidden`, 303);
    });
  }

  app.post('/admin/stop', FOR_ADMINS, (_, reply) => {
    void indexing.stop();
    return backToOverview(reply);
  });
}
