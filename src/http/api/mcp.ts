/** The Model Context Protocol over Streamable HTTP. It keeps no session: each request has its own caller and server. */
import { createMcpHandler } from '@modelcontextprotocol/server';
import type { FastifyReply } from 'fastify';
import { messageOf } from '../../core/errors.js';
import { type CallersIndex, createMcpServer } from '../../mcp/tools.js';
import type { Services } from '../services.js';
import { searchFor, untilHangUp } from './search.js';

/** The handler reads no address, but a `Request` needs one. */
const ANY_ADDRESS = 'http://localhost/mcp';

function indexOf(reply: FastifyReply, services: Services): CallersIndex {
  return {
    search: (request) => searchFor(reply, request, services),
    markedDocument: (url, text) =>
      services.searcher.markedDocument(url, text, reply.request.visitor, untilHangUp(reply)),
    reportFailure: (error) =>
      services.log.error({ route: '/mcp', detail: messageOf(error) }, 'A request failed'),
  };
}

export async function answerMcp(reply: FastifyReply, services: Services): Promise<Response> {
  const { method, headers, body } = reply.request;
  // The list of tools never changes, so there is nothing to subscribe to.
  const handler = createMcpHandler(() => createMcpServer(indexOf(reply, services)), {
    maxSubscriptions: 0,
  });
  const protocolHeaders = Object.entries(headers)
    .filter(([name]) => /^(accept$|content-type$|mcp-)/.test(name))
    .map(([name, value]): [string, string] => [name, String(value)]);
  return handler.fetch(new Request(ANY_ADDRESS, { method, headers: protocolHeaders }), { parsedBody: body });
}
