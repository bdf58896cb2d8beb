/** A model behind an OpenAI-style `/v1/embeddings`, such as that of llama.cpp, Ollama or vLLM. */
import { Agent, RetryAgent, request } from 'undici';
import * as z from 'zod';
import { messageOf } from '../../core/errors.js';
import { type EmbeddingModel, inputOf, modelFailure, type RolePrefixes, type TextRole } from './model.js';

const TIMEOUT_MILLISECONDS = 120_000;
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;
/** A searcher would rather have an answer by words than wait, so only passages are tried again. */
const RETRIES = { methods: ['POST'], maxRetries: 3, statusCodes: [429, 502, 503, 504], throwOnError: false };

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

export interface RemoteModelOptions {
  readonly url: string;
  readonly model?: string;
  readonly token?: string;
}

/** People give the server's root, its `/v1`, or the whole address. */
function endpointOf(written: string): URL {
  const url = new URL(written);
  const path = url.pathname.replace(/\/+$/, '');
  url.pathname = path.endsWith('/embeddings') ? path : `${path || '/v1'}/embeddings`;
  return url;
}

export class RemoteModel implements EmbeddingModel {
  readonly #endpoint: URL;
  readonly #agent = new Agent({
    headersTimeout: TIMEOUT_MILLISECONDS,
    bodyTimeout: TIMEOUT_MILLISECONDS,
    maxResponseSize: MAX_ANSWER_BYTES,
  });
  readonly #retryingAgent = new RetryAgent(this.#agent, RETRIES);

  constructor(
    private readonly options: RemoteModelOptions,
    private readonly prefixes: RolePrefixes,
  ) {
    this.#endpoint = endpointOf(options.url);
  }

  async embed(texts: readonly string[], role: TextRole, signal?: AbortSignal): Promise<Float32Array[]> {
    try {
      const items = answerSchema.safeParse(await this.#post(texts, role, signal)).data?.data;
      if (items?.length !== texts.length) throw new Error('its answer has no vector for each text');
      items.sort((first, second) => (first.index ?? 0) - (second.index ?? 0));
      return items.map(({ embedding }) => Float32Array.from(embedding));
    } catch (error) {
      const { origin, pathname } = this.#endpoint;
      throw modelFailure(`The embeddings server at ${origin}${pathname} failed: ${messageOf(error)}.`);
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #post(texts: readonly string[], role: TextRole, signal?: AbortSignal): Promise<unknown> {
    const { model, token } = this.options;
    const { statusCode, body } = await request(this.#endpoint, {
      method: 'POST',
      dispatcher: role === 'query' ? this.#agent : this.#retryingAgent,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ model, input: texts.map((text) => inputOf(text, role, this.prefixes)) }),
      signal,
    });
    if (statusCode === 200) return body.json();
    // An error's text may repeat the input, which is a query or a closed document.
    await body.dump();
    throw new Error(`it answered ${statusCode}`);
  }
}
