/**
 * The contract of a source: a kind of place that documents come from, such as folders or the web. A source
 * says what it has. The run decides what that means for the index: see `Sink`.
 *
 * Every document is known by a URL under its area's prefix. A source with no URLs of its own makes them
 * with `recordPrefix` and `recordUrl`, and may give each document another link to show.
 *
 * A new source is one file and one line in `registry.ts`. Every command loads that file with the config,
 * so it imports what is heavy inside `scan` and `open`.
 *
 * @example
 * export const greetings = defineSource({
 *   name: 'greetings',
 *   keys: { Greetings: list(text).optional() },
 *   rootsOf: ({ greetings }) => (greetings ? [{ prefix: recordPrefix('greetings'), options: { greetings } }] : []),
 *   scan: inTurn<{ greetings: string[] }>(async (sink) => {
 *     for (const text of sink.options.greetings) {
 *       const item = { url: recordUrl(sink.area.prefix, text), version: '1' };
 *       if (sink.needs(item)) sink.add(item, { kind: 'text', title: text, text });
 *       await sink.ready();
 *     }
 *     await sink.endListing();
 *   }),
 * });
 */
import type { Readable } from 'node:stream';
import type * as z from 'zod';
import type { Area, Config } from '../config/config.js';
import type { section } from '../config/schema/values.js';
import type { Tables } from '../src/catalog/tables.js';
import type { Rights } from '../src/core/acl.js';
import type { Pass } from './run/pass.js';
import type { Sink } from './run/sink.js';

/** Where one area of a source lies. */
export interface SourceRoot<Options> {
  /** A URL in normal form. */
  readonly prefix: string;
  /** Plain data. An area takes what it leaves undefined from the area around it, if that has the same source. */
  readonly options?: Options;
  /** The absolute path that `prefix` stands for. Areas also nest by their folders. */
  readonly folder?: string;
  /** Where the prefix is made of the area's name: stands for what it reads. It must hold no secret. */
  readonly origin?: string;
  readonly startUrls?: readonly string[];
  readonly sitemaps?: readonly string[];
}

/** The item of `IndexedArea` that is being read. */
export interface WrittenArea {
  readonly name?: string;
  /** The folder of the config, which relative paths start from. */
  readonly configFolder: string;
  /** Refuses the config. The message goes on from the key's name, as in "needs a Name". */
  refuse(key: string, message: string): never;
}

/** A document's original, for `/file`. */
export interface Original {
  readonly size: number;
  /** In milliseconds since 1970. */
  readonly modified: number;
  /** Its own rights as they are now. It is sent only to those whom they admit. */
  readonly rights?: Rights;
  /** If it lies on this machine, for readers that have to seek in it. */
  readonly path?: Buffer;
  /** Both ends are included. */
  read(start: number, end: number): Readable;
  close(): Promise<void>;
}

/** What the commands can learn of a source's files with no run. */
export interface DiskAccess {
  /** Bytes, because not every name is UTF-8. */
  pathOf(area: Area, url: string): Buffer;
  /** The `file:` URLs of the area's folder: as the config spells it, and then with links resolved. */
  diskPrefixesOf(area: Area): string[];
  /** The file's own rights as they are now, in words that name the deciding folder. */
  explainRights(area: Area, url: string, config: Config): Rights;
}

/** What is left to do once all that was scanned is committed. */
export interface Scan {
  /** Takes the place of `settleRemovals` at the end of each pass, and calls it. */
  finish(pass: Pass): Promise<void>;
}

export interface SourceType<Keys extends z.ZodRawShape = z.ZodRawShape, Options = unknown> {
  readonly name: string;
  /** The keys that it adds to an area, all optional. */
  readonly keys: Keys;
  /** The areas that these settings make. None if they are another source's. */
  rootsOf(settings: z.output<ReturnType<typeof section<Keys>>>, written: WrittenArea): SourceRoot<Options>[];
  /** Anyone can read it, unless the area signs in. Any other area needs an `Access` before others may search it. */
  readonly isPublic?: boolean;
  /** Goes on from "the area is", where a missing `Access` is explained. */
  readonly howRead?: string;
  /** Whether the area is read with credentials. */
  signsIn?(area: Pick<Area, 'http'>): boolean;
  /** Whether its documents may have rights of their own. It is then scanned for them even under `Update: Keep`. */
  hasOwnRights?(area: Area): boolean;
  /**
   * Its changes must be searchable at once. So every run scans it, with workers of its own, for as long as
   * `run.isReadingOthers`. A pass with `targets` is there only for such changes, and lists nothing else.
   */
  readonly isLive?: boolean;
  /** The system reports its changes, so `index --watch` can follow it. */
  readonly isWatchable?: boolean;
  /**
   * One pass over its areas, while other sources scan theirs. It returns soon after the signal is aborted.
   * Trouble with the source goes to `sink.incomplete`: a rejection fails the whole run.
   */
  scan(sinks: readonly Sink<Options>[]): Promise<Scan | undefined>;
  /** Rejects if the document is no longer there. */
  open?(area: Area, url: string, config: Config): Promise<Original>;
  /** For `explain`: why the catalog knows nothing of this URL. It must not wait for a network. */
  whyUnlisted?(area: Area, url: string): string;
  /** For `check` and `serve`: what an administrator has to know of access in its areas. `tables` are the last run's. */
  warnings?(areas: readonly Area[], config: Config, tables?: Tables): Promise<string[]>;
  /** Its documents are files, whose paths people type in any letter case, or as `DisplayPrefix` shows them. */
  readonly hasPaths?: boolean;
  /** Set if those files lie on this machine. */
  readonly onDisk?: DiskAccess;
  /** Tries the area's connection, for `yserver check`. It says what answered, or rejects with why nothing did. */
  check?(area: Area): Promise<string>;
}

/** Infers the types of the settings and the options. */
export function defineSource<Keys extends z.ZodRawShape, Options>(
  source: SourceType<Keys, Options>,
): SourceType<Keys, Options> {
  return source;
}

/** The `scan` of a source that reads one area after another. */
export function inTurn<Options>(scanArea: (sink: Sink<Options>) => Promise<void>) {
  return async (sinks: readonly Sink<Options>[]): Promise<undefined> => {
    for (const sink of sinks) {
      if (!sink.signal.aborted) await scanArea(sink);
    }
  };
}
