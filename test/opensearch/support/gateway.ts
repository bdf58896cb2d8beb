import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { URLS } from './engine-settings.js';

export interface Exchange {
  readonly path: string;
  readonly body: string;
  readonly authorization?: string;
  /** Resolves when the client has its answer or has left. */
  readonly closed: Promise<unknown>;
  /** Gets the real node's answer, to this body or to another. */
  forward(body?: string): Promise<Answer>;
}

export interface Answer {
  readonly status: number;
  readonly json: unknown;
}

/** Gives the answer, `hang-up`, `stall` for a body that never ends, or nothing to let the request through. */
export type Interceptor = (exchange: Exchange) => unknown;

/** Stands before the real node, where a test can make it misbehave or ask for credentials. */
export async function startGateway(tls?: ServerOptions) {
  const gateway = { url: '', intercept: (() => undefined) as Interceptor };
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('request', async (request, response) => {
    const { method, url: path, headers } = request;
    const body = await text(request);
    const closed = new Promise((resolve) => response.once('close', resolve));
    const forward = async (sent = body) => {
      const options = { method, body: sent || undefined, headers: { 'content-type': 'application/json' } };
      const answer = await fetch(URLS[0] + path, options);
      return { status: answer.status, json: method === 'HEAD' ? {} : await answer.json() };
    };
    const answer =
      (await gateway.intercept({ path, body, authorization: headers.authorization, closed, forward })) ??
      (await forward());
    if (answer === 'hang-up') response.destroy();
    else if (answer === 'stall')
      response.writeHead(200, { 'content-type': 'application/json' }).write('{"took":');
    else
      response
        .writeHead(answer.status, { 'content-type': 'application/json' })
        .end(JSON.stringify(answer.json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  gateway.url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return gateway;
}

export function failure(status: number, type: string): Answer {
  return { status, json: { error: { type, reason: 'made up by the test' } } };
}
