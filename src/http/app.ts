import cookie from '@fastify/cookie';
import cors, { type FastifyCorsOptions } from '@fastify/cors';
import formbody from '@fastify/formbody';
import Fastify, { type FastifyInstance, type FastifyRequest } from 'fastify';
import type { ServerOptions } from '../../config/config.js';
import { addGate } from './access/gate.js';
import { addLoginRoutes } from './access/login.js';
import { addAdminRoutes } from './admin/routes.js';
import { addMonitoring } from './api/monitoring.js';
import { addSearchRoutes } from './api/search.js';
import type { Certificate } from './certificate.js';
import { noSuchRoute } from './errors.js';
import { addAssetRoutes } from './pages/assets.js';
import { addPageRoutes } from './pages/routes.js';
import { parseQueryString } from './parameters.js';
import { SECURITY_HEADERS } from './security-headers.js';
import { refuseConnection, sendError } from './send-error.js';
import type { Services } from './services.js';
import { addYandexXmlRoutes } from './yandex-xml/routes.js';

const MAX_BODY_BYTES = 64 * 1024;
/** The longest query takes 36 KB when escaped, and a browser sends it again as the referrer. */
const MAX_HEAD_BYTES = 128 * 1024;
const REQUEST_TIMEOUT_MS = 30_000;
const PREFLIGHT_SECONDS = 600;

/** A listed origin may also send the visitor's cookie; `*` never can. */
function corsFor(request: FastifyRequest, { corsOrigins }: ServerOptions): FastifyCorsOptions {
  const { origin = '' } = request.headers;
  const isForApi = request.method === 'OPTIONS' || request.routeOptions.config.isApi;
  if (origin === '' || !isForApi) return { origin: false };
  if (corsOrigins.includes(origin)) return { origin, credentials: true, maxAge: PREFLIGHT_SECONDS };
  return { origin: corsOrigins.includes('*') && '*', maxAge: PREFLIGHT_SECONDS };
}

function createFastify(services: Services, certificate?: Certificate): FastifyInstance {
  const limits = { maxHeaderSize: MAX_HEAD_BYTES };
  return Fastify({
    ...(certificate ? { https: { ...certificate, ...limits } } : { http: limits }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { querystringParser: parseQueryString },
    trustProxy: (address: string) => services.setup.isTrustedProxy(address),
    clientErrorHandler: refuseConnection,
    frameworkErrors: (error, _, reply) => void sendError(reply.headers(SECURITY_HEADERS), error, services),
    // A reverse proxy may pass its path prefix on, or take it off.
    rewriteUrl({ url = '/' }) {
      const { pathPrefix } = services.setup.exposure;
      return url.startsWith(`${pathPrefix}/`) ? url.slice(pathPrefix.length) : url;
    },
  });
}

export async function createApp(services: Services, certificate?: Certificate): Promise<FastifyInstance> {
  const app = createFastify(services, certificate);
  app.setErrorHandler((error, _, reply) => sendError(reply, error, services));
  app.setNotFoundHandler((_, reply) => sendError(reply, noSuchRoute(), services));
  app.addHook('onRequest', (_, reply, done) => {
    reply.headers(SECURITY_HEADERS);
    done();
  });
  await app.register(cors, {
    delegator: (request, done) => done(null, corsFor(request, services.setup.config.server)),
  });
  await app.register(cookie);
  await app.register(formbody);
  addGate(app, services);

  addMonitoring(app, services);
  addSearchRoutes(app, services);
  addYandexXmlRoutes(app, services);
  addPageRoutes(app, services);
  addAssetRoutes(app, () => services.setup.assets);
  addLoginRoutes(app, services);
  addAdminRoutes(app, services);

  // What few requests need is loaded by the first of them, so that the server starts quickly.
  app.get('/file', async (_, reply) => (await import('./api/files.js')).sendFile(reply, services));
  app.route({
    method: ['POST', 'GET', 'DELETE'],
    url: '/mcp',
    handler: async (_, reply) => (await import('./api/mcp.js')).answerMcp(reply, services),
  });
  await app.register(async (pushes) => {
    // The route reads the body itself, whatever its type, and only once it knows that the caller may push.
    pushes.removeAllContentTypeParsers();
    pushes.addContentTypeParser('*', (_request, _body, done) => done(null));
    pushes.route({
      method: ['PUT', 'DELETE'],
      url: '/documents',
      config: { isApi: true },
      handler: async (request) => (await import('./api/documents.js')).acceptPush(request, services),
    });
  });
  app.get('/openapi.json', { config: { audience: 'anyone', isApi: true } }, async () =>
    (await import('./api/openapi.js')).describeApi(services.setup.config.server.publicUrl),
  );
  return app;
}
