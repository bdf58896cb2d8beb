import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { codeOf } from '../../core/errors.js';
import { HttpError, invalidParameter } from '../errors.js';
import { Frame, type LinkParameters } from '../pages/frame.js';
import { oneOf, readParameters, singleValue } from '../parameters.js';
import { FOR_ADMINS } from '../route-options.js';
import type { Services } from '../services.js';
import { isIndexer } from './indexing.js';
import { adminParameters, REFUSALS } from './parameters.js';

const startForm = z.object({
  mode: oneOf('changed', 'full', 'confirm-removal').default('changed'),
  /** The name or the prefix of the only area to pass over. */
  area: singleValue().optional(),
  /** The area that a confirmation is for, and the number that the page showed. */
  prefix: z.string().optional(),
  count: z.coerce.number().default(0),
});
const hideForm = z.object({ url: singleValue() });
const synonymForm = z.object({ text: singleValue(), synonym: singleValue() });
const bestBetForm = z.object({ text: singleValue(), url: singleValue() });
const removalForm = z.object({ key: singleValue() });

/** A mistake in what a person typed is shown beside the form. A script gets the error itself. */
function refusalOf(error: unknown, { request }: FastifyReply): string {
  const refusal = REFUSALS.find((code) => code === codeOf(error));
  if (refusal && request.headers.accept?.includes('text/html')) return refusal;
  throw error;
}

export function addAdminRoutes(app: FastifyInstance, services: Services): void {
  const { indexing } = services;

  function backTo(reply: FastifyReply, parameters: LinkParameters = {}, fragment = '') {
    return reply.redirect(new Frame(reply.request, services.setup).link('admin', parameters) + fragment, 303);
  }

  async function curate(
    reply: FastifyReply,
    typed: LinkParameters,
    change: (curating: typeof import('./curating.js')) => Promise<void>,
  ) {
    const { query, visitor, routeOptions } = reply.request;
    const view = { view: 'queries', days: readParameters(adminParameters, query).days };
    try {
      await change(await import('./curating.js'));
    } catch (error) {
      return backTo(reply, { ...view, ...typed, refused: refusalOf(error, reply) }, '#curations');
    }
    services.log.info({ by: visitor.name, route: routeOptions.url }, 'Changed the synonyms and best bets');
    return backTo(reply, view, '#curations');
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
    const { mode, area, prefix, count } = readParameters(startForm, body);
    if (!isIndexer(services.setup.config)) {
      throw new HttpError(409, 'not-an-indexer', 'This server has no catalog. Start the run on an indexer.');
    }
    const { areas } = services.setup.config;
    if (area !== undefined && !areas.some(({ name, prefix }) => area === name || area === prefix)) {
      throw invalidParameter('The parameter "area" must be the name or the prefix of an area.');
    }
    indexing.start({
      by: visitor.name ?? '',
      area,
      full: mode === 'full',
      confirmRemoval: mode === 'confirm-removal' && (prefix === undefined ? 'held-back' : { prefix, count }),
    });
    return backTo(reply);
  });

  for (const action of ['hide', 'unhide'] as const) {
    app.post(`/admin/${action}`, FOR_ADMINS, async (request, reply) => {
      const { url } = readParameters(hideForm, request.body);
      const actions = await import('../../../indexers/inspect/hide.js');
      try {
        const { config } = services.setup;
        const entries = await actions[action](config, [url]);
        services.log.info(
          { by: request.visitor.name, action, url: entries[0].url },
          'Changed what is hidden',
        );
        if (action === 'hide' && entries.every((entry) => actions.hidesNothingKnown(config, entry)))
          return backTo(reply, { refused: 'hides-nothing' }, '#explain');
        return backTo(reply, {}, '#hidden');
      } catch (error) {
        return backTo(reply, { refused: refusalOf(error, reply) }, '#explain');
      }
    });
  }

  app.post('/admin/synonym', FOR_ADMINS, ({ body }, reply) => {
    const { text, synonym } = readParameters(synonymForm, body);
    return curate(reply, { text }, ({ addSynonyms }) => addSynonyms(services, text, synonym));
  });
  app.post('/admin/best-bet', FOR_ADMINS, ({ body }, reply) => {
    const { text, url } = readParameters(bestBetForm, body);
    return curate(reply, { text, url }, ({ addBestBet }) => addBestBet(services, text, url));
  });
  app.post('/admin/remove-curation', FOR_ADMINS, ({ body }, reply) => {
    const { key } = readParameters(removalForm, body);
    return curate(reply, {}, ({ removeCuration }) => removeCuration(services, key));
  });

  app.post('/admin/stop', FOR_ADMINS, (_, reply) => {
    void indexing.stop();
    return backTo(reply);
  });
}
