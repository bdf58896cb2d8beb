import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { ServerOptions } from '../../../config/config.js';
import { HttpError, toHttpError } from '../errors.js';
import type { Services } from '../services.js';
import { challengeFor, identify } from './identify.js';
import { RateLimiter } from './throttle.js';
import { ANONYMOUS, type Visitor } from './visitor.js';

function checkAudience(request: FastifyRequest, audience: string | undefined, options: ServerOptions): void {
  const { name, isAdmin } = request.visitor;
  const needsName = audience === 'admins' || (options.requireLogin && audience !== 'anyone');
  if (needsName && name === undefined) {
    const message = 'Sign in, or send a password or a token.';
    throw new HttpError(401, 'login-required', message, challengeFor(request, options));
  }
  if (audience === 'admins' && !isAdmin)
    throw new HttpError(403, 'not-admin', 'This is open only to admins.');
}

/** Styles, and signing in and out, must work while the directory is down or a name has to wait. */
async function identifyIfPossible(reply: FastifyReply, services: Services): Promise<Visitor> {
  try {
    return await identify(reply, services);
  } catch (error) {
    if ([429, 503].includes(toHttpError(error).status)) return ANONYMOUS;
    throw error;
  }
}

/** Every request passes here before its route: who sent it, and may it go on? */
export function addGate(app: FastifyInstance, services: Services): void {
  const rate = new RateLimiter(1, {
    code: 'rate-limited',
    message: 'More requests a second than Limits.RequestsPerSecond allows.',
  });

  app.decorateRequest('visitor');
  app.addHook('onRequest', async (request, reply) => {
    const { config, exposure } = services.setup;
    const { audience, isApi } = request.routeOptions.config;
    request.visitor = ANONYMOUS;
    exposure.check(request);
    if (request.method === 'POST' && !isApi) exposure.checkSameOrigin(request);
    const isOpenPage = audience === 'anyone' && !isApi;
    request.visitor = await (isOpenPage ? identifyIfPossible : identify)(reply, services);

    const { name } = request.visitor;
    // The Back button shows a kept page without asking, also to the next person at that browser.
    if (name !== undefined) reply.header('cache-control', 'private, no-store');
    const { requestsPerSecond } = config.limits;
    if (requestsPerSecond > 0) rate.take(name === undefined ? request.ip : `user ${name}`, requestsPerSecond);
    checkAudience(request, audience, config.server);
  });
}
