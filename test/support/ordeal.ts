import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import type { Config } from '../../config/config.js';
import { openInspector } from '../../indexers/inspect/inspector.js';
import { runIndex } from '../../indexers/run/run-index.js';
import { checkIndex } from '../../indexers/upkeep/check.js';
import { readEmbeddedIndex } from '../../src/engine/embedded/export.js';
import { openSearcher } from '../../src/search/searcher.js';
import { type RunningCli, startCli, startServer } from './cli.js';
import { COMMON_WORD, Editions, QUERIES, type Texts } from './editions.js';
import { makeConfig, tempFolder } from './folders.js';
import { startSite } from './site.js';

const ALL_RESULTS = 100;
const QUERY_PAUSE_MILLISECONDS = 100;
const PATIENCE = { timeout: 30_000, interval: 50 };
/** What an index folder may hold besides segments. */
const OWN_FILE =
  /^(segments|(catalog|queries)\.sqlite(-wal|-shm)?|yserver\.lock(-holder)?|session\.key|(configs|access-edits|link-bases)\.jsonl)$/;

/** An index of changing sources, to be broken in mid-run and held against an unbroken one. */
export class Ordeal {
  answeredQueries = 0;
  private previous: Texts = new Map();
  private server: string | undefined;
  private readonly failedQueries: unknown[] = [];
  private readonly references = new Map<number, unknown>();
  /** The indexer's working and temporary folder, by which its children and their files are known. */
  private readonly home = tempFolder();

  private constructor(
    readonly editions: Editions,
    readonly config: Config,
  ) {}

  static async create(indexDir = 'workindex'): Promise<Ordeal> {
    const editions = new Editions(await startSite(), tempFolder());
    return new Ordeal(editions, await makeConfig({ IndexDir: indexDir, IndexedArea: editions.areas }));
  }

  startIndexer(args: readonly string[] = [], env: Record<string, string> = {}): RunningCli {
    const options = { cwd: this.home, env: { TMPDIR: this.home, ...env } };
    return startCli(['index', '--config', this.config.file, ...args], options);
  }

  /** Starts `serve`, and queries it until the test ends. */
  async serveAndQuery(): Promise<void> {
    const server = await startServer({}, ['--config', this.config.file]);
    this.server = server.url;
    let isOver = false;
    const queries = (async () => {
      while (!isOver) {
        await this.expectSoundAnswer().catch((error) => this.failedQueries.push(error));
        await sleep(QUERY_PAUSE_MILLISECONDS);
      }
    })();
    onTestFinished(async () => {
      isOver = true;
      await queries;
      await server.stop();
    });
  }

  changeSources(): void {
    this.previous = this.editions.texts;
    this.editions.next();
  }

  removeIndex(): void {
    this.previous = new Map();
    rmSync(this.config.indexDir, { recursive: true, force: true });
  }

  /** The catalog and the segments agree, and each document is there once, in its old or its new text. */
  async expectWholeCommit(): Promise<void> {
    await vi.waitFor(
      () => expect([...processesIn(this.home), ...readdirSync(this.home)]).toEqual([]),
      PATIENCE,
    );
    this.expectIntactAfterRestart();
    const check = checkIndex(this.config);
    expect(check?.problems ?? []).toEqual([]);
    const documents = check?.files ? this.documents() : [];
    const urls = documents.map(({ url }) => url);
    expect(urls.toSorted()).toEqual(check ? this.indexedUrls() : []);
    const { texts } = this.editions;
    expect(urls).toEqual(expect.arrayContaining([...this.previous.keys()].filter((url) => texts.has(url))));
    for (const { url, text } of documents) {
      const versions = [this.previous.get(url), texts.get(url)];
      expect(
        versions.some((version) => version && text.startsWith(version)),
        url,
      ).toBe(true);
    }
  }

  /** The next run succeeds, leaves nothing behind, and ends as one unbroken run from nothing does. */
  async expectRecovery(): Promise<void> {
    expect(await runIndex(this.config)).toMatchObject({ complete: true });
    expect(this.indexedUrls()).toEqual([...this.editions.texts.keys()].sort());
    this.expectNoStrayFiles();
    const answers = this.server ? await Promise.all(QUERIES.map((text) => this.ask(text))) : undefined;
    expect(answers ?? (await answersOf(this.config))).toEqual(await this.reference());
    expect(this.failedQueries).toEqual([]);
  }

  /** A copy has no shared memory of running readers, so SQLite replays its log as after a restart. */
  private expectIntactAfterRestart(): void {
    if (!existsSync(this.config.indexDir)) return;
    const indexDir = tempFolder();
    // Closing a file here would free the locks that SQLite holds on it in this process.
    execFileSync('cp', ['-R', `${this.config.indexDir}/.`, indexDir]);
    expect(checkIndex({ ...this.config, indexDir })?.problems ?? []).toEqual([]);
  }

  expectNoStrayFiles(): void {
    const { indexDir } = this.config;
    expect(readdirSync(indexDir).filter((name) => !OWN_FILE.test(name))).toEqual([]);
    expect(readdirSync(join(indexDir, 'segments'))).toHaveLength(checkIndex(this.config)?.files ?? 0);
  }

  private async ask(text: string) {
    const response = await fetch(
      `${this.server}/search?copies=all&numdoc=${ALL_RESULTS}&text=${encodeURIComponent(text)}`,
    );
    const body = await response.json();
    expect(response.status, JSON.stringify(body)).toBe(200);
    return body;
  }

  private async expectSoundAnswer(): Promise<void> {
    const { total, results } = await this.ask(COMMON_WORD);
    expect(new Set(results.map(({ url }) => url)).size).toBe(total);
    // Two editions have at least this much in common.
    expect(total).toBeGreaterThanOrEqual(this.editions.texts.size - 2);
    this.answeredQueries++;
  }

  private async reference(): Promise<unknown> {
    const { current, areas } = this.editions;
    if (!this.references.has(current)) {
      const config = await makeConfig({ IndexedArea: areas });
      await runIndex(config);
      this.references.set(current, await answersOf(config));
    }
    return this.references.get(current);
  }

  private documents() {
    const index = readEmbeddedIndex(this.config.indexDir);
    try {
      return [...index.documents()];
    } finally {
      index.close();
    }
  }

  private indexedUrls(): string[] {
    const inspector = openInspector(this.config);
    try {
      return [...inspector.urls('indexed')].sort();
    } finally {
      inspector.close();
    }
  }
}

/** Whole bodies of `/search`, with their order, scores, snippets and facets. */
export async function answersOf(config: Config, queries: readonly string[] = QUERIES): Promise<unknown> {
  const searcher = await openSearcher(config);
  try {
    const answers = [];
    for (const text of queries) answers.push(await searcher.search({ text, numdoc: ALL_RESULTS }, 'all'));
    return JSON.parse(JSON.stringify(answers));
  } finally {
    await searcher.close();
  }
}

/** Empty where there is no /proc. */
function processesIn(folder: string): string[] {
  return (existsSync('/proc') ? readdirSync('/proc') : []).filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === folder;
    } catch {
      return false;
    }
  });
}
