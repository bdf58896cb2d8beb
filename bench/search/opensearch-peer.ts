import { Client } from '@opensearch-project/opensearch';
import type { IndexDocument } from '../../src/core/document.js';
import type { Words } from './queries.js';

const BULK_SIZE = 200;
const SNIPPETS = { fragment_size: 200, number_of_fragments: 2 };

/** Term vectors serve the fast vector highlighter, which on long pages is five times as quick as the default. */
const TEXT_FIELD = {
  type: 'text',
  analyzer: 'both',
  term_vector: 'with_positions_offsets',
  store: true,
} as const;
const DEFINITION = {
  settings: {
    number_of_replicas: 0,
    requests: { cache: { enable: false } },
    queries: { cache: { enabled: false } },
    analysis: {
      filter: { en: { type: 'stemmer', language: 'english' }, ru: { type: 'stemmer', language: 'russian' } },
      analyzer: { both: { type: 'custom', tokenizer: 'standard', filter: ['lowercase', 'en', 'ru'] } },
    },
  },
  mappings: {
    _source: { enabled: false },
    properties: {
      title: TEXT_FIELD,
      text: TEXT_FIELD,
      url: { type: 'keyword', index: false, store: true },
      mime: { type: 'keyword' },
      language: { type: 'keyword' },
      readers: { type: 'keyword' },
    },
  },
};

/** The same text in a plain OpenSearch index of one segment. */
export class OpenSearchPeer {
  private readonly client: Client;
  private readonly index = `speed-peer-${process.pid}`;

  constructor(readonly url: string) {
    this.client = new Client({ node: url, requestTimeout: 600_000 });
  }

  async fill(
    documents: readonly IndexDocument[],
    isOpen: (document: IndexDocument) => boolean,
  ): Promise<void> {
    const { client, index } = this;
    await client.transport.request({ method: 'PUT', path: `/${index}`, body: DEFINITION });
    for (let start = 0; start < documents.length; start += BULK_SIZE) {
      const body = documents.slice(start, start + BULK_SIZE).flatMap((document) => {
        const { url, title, text, mime, language } = document;
        const readers = isOpen(document) ? 'everyone' : 'managers';
        return [{ index: {} }, { url, title, text, mime, language, readers }];
      });
      if ((await client.bulk({ index, body })).body.errors) throw new Error('OpenSearch refused a document');
    }
    await client.indices.forcemerge({ index, max_num_segments: 1 });
    await client.indices.refresh({ index });
  }

  /** The top ten with snippets, an exact total and facets, as `/search` gives them to a guest. */
  pathOf(words: Words): string {
    const match = {
      query: words.join(' '),
      fields: ['title^3', 'text'],
      type: 'cross_fields',
      operator: 'and',
    };
    const source = JSON.stringify({
      query: { bool: { must: { multi_match: match }, filter: { term: { readers: 'everyone' } } } },
      highlight: { type: 'fvh', fields: { title: {}, text: SNIPPETS } },
      aggs: { mime: { terms: { field: 'mime' } }, language: { terms: { field: 'language' } } },
      track_total_hits: true,
      stored_fields: ['url', 'title'],
    });
    return `/${this.index}/_search?${new URLSearchParams({ source, source_content_type: 'application/json' })}`;
  }

  /** The node must run on this machine. */
  async pid(): Promise<number> {
    const { body } = await this.client.nodes.info({ metric: ['process'] });
    return Object.values(body.nodes)[0].process?.id ?? 0;
  }

  async remove(): Promise<void> {
    await this.client.indices.delete({ index: this.index, ignore_unavailable: true });
    await this.client.close();
  }
}
