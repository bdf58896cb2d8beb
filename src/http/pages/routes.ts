import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { noSuchRoute } from '../errors.js';
import { FOR_ANYONE } from '../route-options.js';
import type { Services } from '../services.js';
import { render } from '../templates.js';
import { asksForXml, sendServerXml } from '../yandex-xml/routes.js';
import { sendDocumentPage, sendPreview } from './document-page.js';
import { Frame, sendPage } from './frame.js';
import { redirectToDocument } from './open.js';
import type { PagePictures } from './page-pictures.js';
import { sendSearchPage } from './search-page.js';

const LONGEST_SHORT_NAME = 16;

export function addPageRoutes(app: FastifyInstance, services: Services): void {
  function answerRoot(request: FastifyRequest, reply: FastifyReply) {
    return asksForXml(request) ? sendServerXml(reply, services) : sendSearchPage(reply, services);
  }

  app.get('/', answerRoot);
  for (const path of ['/:collection', '/:collection/']) {
    app.get<{ Params: { collection: string } }>(path, (request, reply) => {
      if (request.params.collection !== services.setup.config.server.collection) throw noSuchRoute();
      return answerRoot(request, reply);
    });
  }

  app.get('/help', (request, reply) => sendPage(reply, new Frame(request, services.setup), 'help'));
  app.get('/document', (_, reply) => sendDocumentPage(reply, services));
  app.get('/preview', (_, reply) => sendPreview(reply, services));
  app.get('/open', (_, reply) => redirectToDocument(reply, services));

  let pictures: Promise<PagePictures> | undefined;
  app.get('/picture', async (_, reply) => {
    pictures ??= import('./page-pictures.js').then(({ PagePictures }) => new PagePictures(services));
    return (await pictures).send(reply);
  });
  app.addHook('onClose', async () => (await pictures)?.close());

  app.get('/opensearch.xml', FOR_ANYONE, (request, reply) => {
    const { title } = new Frame(request, services.setup);
    const { publicUrl = `${request.protocol}://${request.host}` } = services.setup.config.server;
    const base = publicUrl.replace(/\/?$/, '/');
    const shortName = [...title].slice(0, LONGEST_SHORT_NAME).join('').trim();
    const description = render('opensearch', { title, shortName, base, icon: `${base}assets/logo` });
    return reply.type('application/opensearchdescription+xml; charset=utf-8').send(description);
  });
}
