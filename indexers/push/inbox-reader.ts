/**
 * Reads the inbox as a source, in rounds that each end with a commit. New entries come first and keep
 * coming for as long as the run reads anything. Between them, the whole inbox is held against the catalog,
 * which brings pushed documents back after a repair or a change of settings.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { findArea } from '../../config/config.js';
import { MEGABYTE } from '../../src/core/limits.js';
import { contentOf, rightsOf } from '../records/records.js';
import type { Run } from '../run/run.js';
import type { Sink } from '../run/sink.js';
import type { Verdict } from '../verdict.js';
import { Inbox, type InboxEntry } from './inbox.js';
import { Receivers } from './receivers.js';

const POLL_MILLISECONDS = 50;
const ROUND = { entries: 1000, bytes: 32 * MEGABYTE };
/** A run that lasts this long starts a worker for pushes before one comes. */
const WARM_UP_SECONDS = 1;
const DAMAGED: Verdict = {
  state: 'failed',
  cause: 'inbox-damaged',
  reason: 'its copy in the inbox is damaged; push it again',
  evidence: 'none',
};

function oneRoundOf(entries: readonly InboxEntry[]): InboxEntry[] {
  let bytes = 0;
  return entries.filter(({ size }) => {
    const fits = bytes < ROUND.bytes;
    bytes += size;
    return fits;
  });
}

class InboxReader {
  readonly #run: Run;
  readonly #sinks: ReadonlyMap<unknown, Sink>;
  readonly #receivers: Receivers;
  #indexed: number;

  constructor(
    private readonly inbox: Inbox,
    sinks: readonly Sink[],
  ) {
    this.#run = sinks[0].run;
    this.#sinks = new Map(sinks.map((sink) => [sink.area, sink]));
    const { indexed, last } = inbox.progress();
    this.#indexed = indexed;
    const areas = sinks.map(({ area }) => area);
    this.#receivers = new Receivers(this.#run.config, areas, inbox.receivers(), last);
  }

  async read(): Promise<void> {
    if (!this.#run.options.dryRun) this.inbox.saveReceivers(this.#receivers.list());
    const listed = [...this.#sinks.values()].filter(({ pass }) => !pass.targets);
    const oldUpTo = this.#indexed;
    for (const sink of listed) await this.#list(sink, oldUpTo);
    await this.#follow();
    // However fast the pushes come, the run ends.
    const { last } = this.inbox.progress();
    while (this.#indexed < last && (await this.#readNews()));
    for (const sink of listed) await sink.endListing();
  }

  /** Entries after `oldUpTo` are news, and are left to `readNews`. */
  async #list(sink: Sink, oldUpTo: number): Promise<void> {
    for (let afterUrl = ''; !sink.signal.aborted; ) {
      await this.#readNews();
      const entries = oneRoundOf(this.inbox.entriesUnder(sink.area.prefix, afterUrl, ROUND.entries));
      if (entries.length === 0) return;
      const isOwn = ({ url }: InboxEntry) => findArea(sink.config, url) === sink.area;
      await this.#apply(entries.filter((entry) => entry.sequence <= oldUpTo && isOwn(entry)));
      afterUrl = entries[entries.length - 1].url;
    }
  }

  async #follow(): Promise<void> {
    const run = this.#run;
    let lastNewsTick = performance.now();
    const idleSeconds = () => (performance.now() - lastNewsTick) / 1000;
    while (!run.signal.aborted && (run.isReadingOthers || run.options.staysOpen?.(idleSeconds()))) {
      if (await this.#readNews()) lastNewsTick = performance.now();
      else await sleep(POLL_MILLISECONDS);
      if (idleSeconds() > WARM_UP_SECONDS) run.livePool.warmUp();
    }
  }

  /** One round of new entries. False if there were none, or the run has been stopped. */
  async #readNews(): Promise<boolean> {
    const { signal, options } = this.#run;
    const entries = signal.aborted ? [] : oneRoundOf(this.inbox.entriesAfter(this.#indexed, ROUND.entries));
    if (entries.length === 0) return false;
    await this.#apply(entries);
    if (signal.aborted) return false;
    this.#indexed = entries[entries.length - 1].sequence;
    if (!options.dryRun) this.inbox.markIndexed(this.#indexed);
    return true;
  }

  async #apply(entries: readonly InboxEntry[]): Promise<void> {
    const used = new Set<Sink>();
    for (const entry of entries) {
      // An entry of an area that has left the config stays in the inbox, in case the area comes back.
      const sink = this.#sinks.get(findArea(this.#run.config, entry.url));
      if (!sink) continue;
      used.add(sink);
      this.#offer(sink, entry);
      await sink.ready();
    }
    for (const sink of used) await sink.commit();
  }

  #offer(sink: Sink, entry: InboxEntry): void {
    const { url, version, access } = entry;
    if (version === null) {
      sink.remove(url);
      return;
    }
    const withheld = this.#receivers.verdictOn(entry, sink.area);
    if (withheld) {
      sink.skip(url, withheld);
      return;
    }
    const item = { url, version, rights: access === null ? undefined : rightsOf({ access }) };
    if (!sink.needs(item)) return;
    const fields = this.inbox.read(entry);
    if (fields === 'damaged') sink.postpone(item, DAMAGED);
    else if (fields !== 'replaced') sink.add(item, contentOf(fields));
  }
}

export async function readInbox(sinks: readonly Sink[]): Promise<undefined> {
  const inbox = new Inbox(sinks[0].config.indexDir);
  try {
    await new InboxReader(inbox, sinks).read();
  } finally {
    inbox.close();
  }
}
