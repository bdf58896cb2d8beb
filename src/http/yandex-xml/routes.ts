import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { searchFor } from '../api/search.js';
import { Frame } from '../pages/frame.js';
import { FOR_PROGRAMS } from '../route-options.js';
import type { Services } from '../services.js';
import { readServerSearch, readXmlSearch, toSearchRequest, type XmlRequest } from './request.js';
import { foundView, sendXml, XML_ERRORS, type XmlAnswer } from './response.js';

export function asksForXml(request: FastifyRequest): boolean {
  const { xml } = (request.query ?? {}) as { xml?: unknown };
  return typeof xml === 'string' && /^(?:yes|da|1|true)$/i.test(xml);
}

/** The protocol reports an empty query and an empty result as errors, with the status 200. */
async function answerTo(asked: XmlRequest, reply: FastifyReply, services: Services): Promise<XmlAnswer> {
  if (asked.query.trim() === '') {
    return { asked, error: { code: XML_ERRORS.emptyQuery, message: 'The query is empty.' } };
  }
  const response = await searchFor(reply, toSearchRequest(asked), services);
  const { t } = new Frame(reply.request, services.setup);
  const found = foundView(asked, response, t);
  if (response.results.length > 0) return { asked, found };
  return { asked, found, error: { code: XML_ERRORS.nothingFound, message: t.nothingFound('') } };
}

/** `/?xml=yes`, as Yandex.Server's own clients ask. */
export async function sendServerXml(reply: FastifyReply, services: Services): Promise<FastifyReply> {
  const answer = await answerTo(readServerSearch(reply.request.query), reply, services);
  return sendXml(reply, { ...answer, marksHavePriority: true });
}

async function parametersOf({ query, body, headers }: FastifyRequest): Promise<unknown> {
  if (!Buffer.isBuffer(body) || body.length === 0) return query;
  const { parametersOfBody } = await import('./body.js');
  const given = Object.entries(parametersOfBody(body, headers['content-type']));
  return { ...(query as object), ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
}

export function addYandexXmlRoutes(app: FastifyInstance, services: Services): void {
  void app.register(async (scope) => {
    // Clients send the XML under any content type, or none.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    scope.route({
      ...FOR_PROGRAMS,
      method: ['GET', 'POST'],
      url: '/xmlsearch',
      async handler(request, reply) {
        const asked = readXmlSearch(await parametersOf(request));
        return sendXml(reply, await answerTo(asked, reply, services));
      },
    });
  });
}
