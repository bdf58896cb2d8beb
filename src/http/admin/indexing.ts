import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { pushAreasOf } from '../../../indexers/push/push-source.js';
import type { Progress } from '../../../indexers/report.js';
import { messageOf } from '../../core/errors.js';
import { packageFile } from '../../core/package.js';
import type { IndexerOutcome, IndexerRequest, News } from './indexer-process.js';

/** How long an indexer may take to commit what it has read, once it is told to stop. */
const STOPPING_MS = 15_000;
/** How long a run may go on making vectors while another is due. */
const EMBEDDING_TURN_MS = 300_000;

export interface StartOptions extends Omit<IndexerRequest, 'config'> {
  /** A user's name, or `schedule`. */
  readonly by: string;
}

export interface CurrentRun {
  readonly startedAt: number;
  progress?: Progress;
  isStopping: boolean;
}

/** A server in front of OpenSearch has no catalog, unless it also indexes. */
export function isIndexer(config: Config): boolean {
  const { openSearch, areas, indexDir } = config;
  const hasWorkOfItsOwn =
    areas.some(({ schedule }) => schedule) || pushAreasOf(config).length === areas.length;
  return openSearch === undefined || hasWorkOfItsOwn || existsSync(indexDir);
}

/** It waits for an `IndexerRequest`. */
export function forkIndexer(): ChildProcess {
  return fork(packageFile('dist/src/http/admin/indexer-process.js'), {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}

export async function stopIndexer(child: ChildProcess, ended: Promise<unknown>): Promise<void> {
  child.kill('SIGTERM');
  const deadline = setTimeout(() => child.kill('SIGKILL'), STOPPING_MS);
  await ended;
  clearTimeout(deadline);
}

/** Runs the indexer in a child process that yields the processor to searches and dies with the server. */
export class Indexing {
  last?: IndexerOutcome & { readonly endedAt: number };
  private running?: { readonly run: CurrentRun; readonly child: ChildProcess; readonly ended: Promise<void> };
  /** The prefixes of the areas whose time has come during a run. */
  private readonly due = new Set<string>();

  constructor(
    private readonly config: () => Config,
    private readonly log: Logger,
  ) {}

  get current(): Readonly<CurrentRun> | undefined {
    return this.running?.run;
  }

  /** Does nothing while a run goes on. */
  start({ by, ...options }: StartOptions): void {
    if (this.running) return;
    this.log.info({ by, ...options }, 'Indexing started');
    const child = forkIndexer();
    const run: CurrentRun = { startedAt: Date.now(), isStopping: false };
    this.running = {
      run,
      child,
      ended: this.follow(child, run).then((outcome) => {
        this.finish(outcome);
        this.enqueue([]);
      }),
    };
    if (child.pid === undefined) return;
    this.lowerPriority(child.pid);
    child.send({ ...options, config: this.config() } satisfies IndexerRequest);
  }

  /** Passes over the areas with these prefixes: now, or in one run with all that falls due until the present one ends. */
  enqueue(prefixes: readonly string[]): void {
    for (const prefix of prefixes) this.due.add(prefix);
    if (this.running) return;
    const { areas } = this.config();
    const area = areas.map(({ prefix }) => prefix).filter((prefix) => this.due.has(prefix));
    this.due.clear();
    // Only a run over all areas forgets those that have left the config.
    if (area.length > 0)
      this.start({ by: 'schedule', wait: true, area: area.length < areas.length ? area : undefined });
  }

  /** Also drops the runs that wait. */
  async stop(): Promise<void> {
    this.due.clear();
    if (this.running === undefined) return;
    const { run, child, ended } = this.running;
    run.isStopping = true;
    await stopIndexer(child, ended);
  }

  /** At once, so that the threads and the parsers that it starts inherit it. */
  private lowerPriority(pid: number): void {
    try {
      setPriority(pid, constants.priority.PRIORITY_LOW);
    } catch (error) {
      this.log.warn({ detail: messageOf(error) }, 'Cannot lower the priority of the indexer');
    }
  }

  private follow(child: ChildProcess, run: CurrentRun): Promise<IndexerOutcome> {
    return new Promise((resolve) => {
      let outcome: IndexerOutcome | undefined;
      let readUntil = performance.now();
      child.on('message', (news: News) => {
        if ('outcome' in news) {
          outcome = news.outcome;
          return;
        }
        run.progress = news.progress;
        if (news.progress.phase !== 'embedding') readUntil = performance.now();
        // The next run goes on with the vectors, once it has read what is due.
        else if (this.due.size > 0 && performance.now() - readUntil > EMBEDDING_TURN_MS)
          child.kill('SIGTERM');
      });
      child.on('error', (error) => resolve({ error: `The indexer cannot run: ${error.message}` }));
      child.on('close', (status, signal) =>
        resolve(outcome ?? { error: `The indexer ended early, with ${signal ?? `the status ${status}`}.` }),
      );
    });
  }

  private finish(outcome: IndexerOutcome): void {
    this.running = undefined;
    this.last = { ...outcome, endedAt: Date.now() };
    if (outcome.report === undefined) {
      this.log.error({ detail: outcome.error }, 'Indexing failed');
      return;
    }
    const { added, updated, unchanged, removed, skipped, failed, complete, seconds, areas } = outcome.report;
    const problems = areas.flatMap((area) => area.problems);
    const summary = { added, updated, unchanged, removed, skipped, failed, complete, seconds, problems };
    this.log[complete ? 'info' : 'warn'](summary, 'Indexing ended');
  }
}
