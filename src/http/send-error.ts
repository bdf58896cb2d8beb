import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { codeOf, YserverError } from '../core/errors.js';
import { type HttpError, toHttpError } from './errors.js';
import { Frame, type LinkParameters, sendPage } from './pages/frame.js';
import type { Services, Setup } from './services.js';
import { sendXml, xmlErrorOf } from './yandex-xml/response.js';
import { asksForXml } from './yandex-xml/routes.js';

function bodyOf({ code, message }: Pick<HttpError, 'code' | 'message'>) {
  return { error: { code, message } };
}

function wantsPage({ routeOptions, headers }: FastifyRequest): boolean {
  return !routeOptions.config?.isApi && headers.accept?.includes('text/html') === true;
}

function sendErrorPage(reply: FastifyReply, error: HttpError, setup: Setup) {
  const { status, code } = error;
  const frame = new Frame(reply.request, setup);
  if (code === 'login-required') return reply.removeHeader('www-authenticate').redirect(frame.loginPage, 303);
  const { errorTitles, explain } = frame.t;
  const title = errorTitles[status as keyof typeof errorTitles] ?? errorTitles.other;
  const { text, url } = (reply.request.query ?? {}) as LinkParameters;
  const storedText = code === 'file-gone' && frame.link('document', { url });
  return sendPage(reply, frame, 'error', { status, title, message: explain(error), text, storedText });
}

/** Answers in the form that the caller expects: Yandex.XML, a page, or JSON. */
export function sendError(reply: FastifyReply, cause: unknown, { setup, log }: Services): FastifyReply {
  const { request } = reply;
  const route = request.routeOptions.url;
  const error = toHttpError(cause);
  if (error.status >= 500) {
    // The library error behind one of ours may hold a connection's credentials, so only the text is logged.
    const detail = cause instanceof YserverError || !(cause instanceof Error) ? String(cause) : cause.stack;
    log.error({ route, code: error.code, detail }, 'A request failed');
  }

  reply.code(error.status).headers(error.headers);
  if (route === '/xmlsearch' || asksForXml(request)) return sendXml(reply, { error: xmlErrorOf(error) });
  if (wantsPage(request)) return sendErrorPage(reply, error, setup);
  return reply.type('application/json').send(bodyOf(error));
}

/** Answers what is not even an HTTP request, or has too long a head, straight on the socket. */
export function refuseConnection(cause: Error, socket: Duplex): void {
  const { status, ...error } =
    codeOf(cause) === 'HPE_HEADER_OVERFLOW'
      ? { status: 431, code: 'request-too-long', message: 'The URL or the headers are too long.' }
      : { status: 400, code: 'bad-request', message: `The request cannot be read: ${cause.message}` };
  const body = JSON.stringify(bodyOf(error));
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
    'Connection: close',
  ];
  if (socket.writable) socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  socket.destroy();
}
