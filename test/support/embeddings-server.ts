import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll } from 'vitest';

const DIMENSIONS = 256;
/** Words that the model does not know weigh this much against those that it does. */
const WEIGHT_OF_UNKNOWN = 0.1;
/** Real models give every text a large common part. */
const WEIGHT_OF_COMMON_PART = 1;

/** Each row holds the beginnings of words that mean the same. */
const CONCEPTS = [
  ['expens', 'расход', 'cost'],
  ['reimburs', 'возмещ', 'refund'],
  ['зарплат', 'заработн', 'salar', 'wage'],
  ['leave', 'отпуск', 'vacation', 'holiday'],
  ['canteen', 'столов', 'lunch'],
  ['fire', 'пожар', 'blaze'],
  ['penguin', 'пингвин'],
];

function directionOf(name: string): number[] {
  const bytes = createHash('shake256', { outputLength: DIMENSIONS }).update(name).digest();
  return Array.from(bytes, (byte) => byte / 127.5 - 1);
}

/** A small model that knows a few concepts in two languages. Another `seed` makes another model. */
function embed(text: string, seed: string): number[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const weights = new Map<string, number>();
  for (const word of words) {
    const concept = CONCEPTS.find((beginnings) => beginnings.some((beginning) => word.startsWith(beginning)));
    weights.set(concept?.[0] ?? word, concept ? 1 : WEIGHT_OF_UNKNOWN);
  }
  const sum = new Array(DIMENSIONS).fill(0);
  const length = Math.hypot(...weights.values()) || 1;
  for (const [name, weight] of [...weights, [' common', WEIGHT_OF_COMMON_PART * length]]) {
    for (const [index, value] of directionOf(seed + name).entries()) sum[index] += weight * value;
  }
  return sum;
}

const closers: (() => void)[] = [];
afterAll(() => {
  for (const close of closers.splice(0)) close();
});

/** An OpenAI-style embeddings server on loopback. Its fields may be changed while it runs. */
export async function startEmbeddingsServer() {
  const model = {
    url: '',
    seed: '',
    /** Every text that it has embedded. */
    texts: [] as string[],
    authorizations: new Set(),
    /** Gives a status to answer with, or `hang` to give no answer. */
    fault: (_texts: string[]): number | 'hang' | undefined => undefined,
  };
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    model.authorizations.add(request.headers.authorization);
    const fault = request.url === '/v1/embeddings' ? model.fault(input) : 404;
    if (fault === 'hang') return;
    if (fault) return void response.writeHead(fault).end(`Cannot embed ${input}`);
    model.texts.push(...input);
    const data = input.map((text, index) => ({ index, embedding: embed(text, model.seed) }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data: data.reverse() }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
