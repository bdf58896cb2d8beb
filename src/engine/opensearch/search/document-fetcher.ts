/**
 * The documents that one request reads. Of each it fetches the header of its forward index, the lines of the
 * words that are asked for, and only those stretches of the text that a visit turns out to want.
 */
import type { Sentences } from '../../../analysis/sentences.js';
import type { Span } from '../../../core/document.js';
import type { Word } from '../../../query/tree.js';
import type { DocumentReader, DocumentSummary } from '../../engine.js';
import { type Principal, sees } from '../../principal.js';
import { fieldNorm } from '../../ranking.js';
import type { Cluster } from '../client/cluster.js';
import { search } from '../client/requests.js';
import {
  type Header,
  LINES_SCRIPT,
  needlesOf,
  positionsIn,
  unpackSentences,
} from '../layout/forward-index.js';
import { among, idOf, inRequests, type Reference } from '../layout/stored.js';
import type { Revision } from './revision.js';

/** Of the documents in one request. Their forward indexes are read whole in the cluster. */
const CHARACTERS_PER_REQUEST = 20_000_000;

/** About as many as the rescorers look at. One request for them all costs less than one for each rescorer. */
const FETCHED_AHEAD = 30;

/** Gives the key of the ACL, and then each stretch as its start and its text. It splits no surrogate pair. */
const STRETCHES_SCRIPT = `
  boolean isInPair(String text, int at) {
    return at > 0 && at < text.length() && Character.charCount(text.codePointAt(at - 1)) == 2;
  }
  String text = params._source.text;
  int length = text.length();
  List found = [doc['aclKey'].value];
  for (List span : params.spans[params.urls.indexOf(doc['url'].value)]) {
    int start = (int) Math.min(length, (int) span[0]);
    int end = (int) Math.min(length, (int) span[1]);
    if (isInPair(text, start)) start--;
    if (isInPair(text, end)) end++;
    found.add(start);
    found.add(text.substring(start, end));
  }
  return found;`;

class FetchedDocument implements DocumentReader {
  /** The stretches that `text` was asked for and lacks. */
  wanted: Span[] = [];
  readonly #texts = new Map<string, string>();
  #sentences?: Sentences;

  constructor(
    readonly header: Header,
    private readonly lines: readonly string[],
    /** Those whose lines these are. */
    readonly needles: ReadonlySet<string>,
    private readonly needlesOf: (word: Word) => readonly string[],
    private readonly averageTextWords: number,
  ) {}

  positionsOf(word: Word): readonly number[] {
    return positionsIn(this.lines, this.needlesOf(word));
  }

  sentences(): Sentences {
    this.#sentences ??= unpackSentences(this.header.sentences);
    return this.#sentences;
  }

  url(): string {
    return this.header.summary.url;
  }

  summary(): DocumentSummary {
    return this.header.summary;
  }

  textNorm(): number {
    return fieldNorm('text', this.header.textWords, this.averageTextWords);
  }

  textLength(): number {
    return this.header.textLength;
  }

  text(start: number, end: number): string {
    const text = start < end ? this.#texts.get(`${start} ${end}`) : '';
    if (text === undefined) this.wanted.push([start, end]);
    return text ?? '';
  }

  /** Takes the answer of the script for what is `wanted`. */
  addTexts(stretches: readonly (string | number)[]): void {
    for (const [index, [start, end]] of this.wanted.entries()) {
      const [from, text] = [Number(stretches[2 * index]), String(stretches[2 * index + 1])];
      this.#texts.set(`${start} ${end}`, text.slice(start - from, end - from));
    }
    this.wanted = [];
  }
}

export class DocumentFetcher {
  /** Undefined for one that has gone, or that the principal may no longer see. */
  readonly #byUrl = new Map<string, FetchedDocument | undefined>();
  readonly #needlesByWord = new Map<Word, readonly string[]>();
  readonly #expected = new Set<string>();
  #likely: readonly Reference[] = [];
  #lastRead: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: Cluster,
    private readonly revision: Revision,
    private readonly principal: Principal,
  ) {}

  /** The best of these documents, and the lines of these words and of their typed forms, come with the next fetch. */
  expect(references: readonly Reference[], words: readonly Word[]): void {
    this.#likely = references.slice(0, FETCHED_AHEAD);
    for (const word of words) {
      for (const needle of this.#needlesOf(word)) this.#expected.add(needle);
      if (word.match === 'lemma') this.#expected.add(this.#needlesOf({ ...word, match: 'exact' })[0]);
    }
  }

  /** One read after another, since each may replace what has been fetched. */
  read<Result>(
    references: readonly Reference[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]> {
    const results = this.#lastRead.then(() => this.#read(references, words, visit));
    this.#lastRead = results;
    return results;
  }

  async #read<Result>(
    references: readonly Reference[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]> {
    const { deadline } = this.cluster;
    await this.#fetchLines(references, words.flatMap(this.#needlesOf));
    const results = new Array<Result | undefined>(references.length);
    for (let pending = [...references.keys()]; pending.length > 0; ) {
      const unfinished: number[] = [];
      for (const index of pending) {
        const document = this.#byUrl.get(references[index].url);
        results[index] = document && visit(document, index);
        if (document?.wanted.length) unfinished.push(index);
        if (deadline.isDue()) await deadline.pause();
      }
      await this.#fetchTexts(unfinished.map((index) => references[index]));
      pending = unfinished;
    }
    return results;
  }

  readonly #needlesOf = (word: Word): readonly string[] => {
    const needles = this.#needlesByWord.get(word) ?? needlesOf(word, this.revision.languages);
    this.#needlesByWord.set(word, needles);
    return needles;
  };

  async #fetchLines(references: readonly Reference[], needed: readonly string[]): Promise<void> {
    const lacking = references.filter(({ url }) => {
      const document = this.#byUrl.get(url);
      return document ? !needed.every((needle) => document.needles.has(needle)) : !this.#byUrl.has(url);
    });
    if (lacking.length === 0) return;
    if (lacking.length >= FETCHED_AHEAD / 2) {
      const asked = new Set(lacking.map(({ url }) => url));
      lacking.push(...this.#likely.filter(({ url }) => !asked.has(url) && !this.#byUrl.has(url)));
    }
    const needles = new Set([...needed, ...this.#expected]);
    const answers = await this.#runScript(lacking, LINES_SCRIPT, { needles: [...needles], lineFeed: '\n' });
    for (const { url } of lacking) {
      const [header, ...lines] = answers.get(url)?.map(String) ?? [];
      this.#byUrl.set(url, header === undefined ? undefined : this.#open(JSON.parse(header), lines, needles));
    }
  }

  #open(header: Header, lines: readonly string[], needles: ReadonlySet<string>): FetchedDocument | undefined {
    if (!sees(this.principal, { url: header.summary.url, acl: header.acl })) return undefined;
    return new FetchedDocument(header, lines, needles, this.#needlesOf, this.revision.averageTextWords);
  }

  async #fetchTexts(references: readonly Reference[]): Promise<void> {
    const documents = new Set(references.flatMap(({ url }) => this.#byUrl.get(url) ?? []));
    // No URL may be a key: the cluster's JSON parser keeps each key that it has seen, and copies them all for a new one.
    const urls = [...documents].map((document) => document.url());
    const spans = [...documents].map((document) => document.wanted);
    const answers = await this.#runScript(references, STRETCHES_SCRIPT, { urls, spans });
    for (const document of documents) {
      const [aclKey, ...stretches] = answers.get(document.url()) ?? [];
      // The text may be newer than the header, and must have the rights that were checked.
      if (aclKey === idOf(document.header.acl)) document.addTexts(stretches);
      else this.#byUrl.set(document.url(), undefined);
    }
  }

  /** What the script gives for each of these documents that still exists, by its URL. */
  async #runScript(references: readonly Reference[], source: string, params: object) {
    const answers = new Map<string, readonly (string | number)[]>();
    for (const request of inRequests(references, CHARACTERS_PER_REQUEST)) {
      const { hits } = await search(this.cluster, {
        query: among(request),
        size: request.length,
        sort: ['_doc'],
        docvalue_fields: ['url'],
        script_fields: { answer: { script: { source, params } } },
      });
      for (const { fields } of hits.hits) answers.set(String(fields.url[0]), fields.answer);
    }
    return answers;
  }
}
