import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { relative } from 'node:path';
import { lookup } from 'mime-types';
import { filesUnder } from '../support/files.js';

const ETAG = '"1"';

export type Pages = ReadonlyMap<string, Buffer>;

export interface StaticSite {
  readonly urls: string[];
  /** The paths whose bodies have been sent since the last call, once for each time. */
  takeSentPaths(): string[];
  close(): void;
}

export function readPages(folder: string): Pages {
  return new Map(filesUnder(folder).map((file) => [`/${relative(folder, file)}`, readFileSync(file)]));
}

/** Serves pages from memory on 127.0.0.1, 127.0.0.2 and so on, each answer after `latency` milliseconds. */
export async function serve(pages: Pages, hosts: number, latency: number): Promise<StaticSite> {
  const sentPaths: string[] = [];
  const answer = ({ url = '', headers }: IncomingMessage, response: ServerResponse) => {
    const body = pages.get(url);
    if (body === undefined) return response.writeHead(404).end();
    if (headers['if-none-match'] === ETAG) return response.writeHead(304).end();
    sentPaths.push(url);
    const type = lookup(url) || 'application/octet-stream';
    return response
      .writeHead(200, { 'content-type': type, 'content-length': body.length, etag: ETAG })
      .end(body);
  };
  const servers = Array.from({ length: hosts }, (_, index) =>
    createServer((request, response) => {
      if (latency === 0) answer(request, response);
      else setTimeout(answer, latency, request, response);
    }).listen(0, `127.0.0.${index + 1}`),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));

  return {
    urls: servers.map((server) => {
      const { address, port } = server.address() as AddressInfo;
      return `http://${address}:${port}/index.html`;
    }),
    takeSentPaths: () => sentPaths.splice(0),
    close() {
      for (const server of servers) server.close();
    },
  };
}
