/** What became of the URLs that a run looked at. Each is counted once. */
export interface Counts {
  added: number;
  updated: number;
  unchanged: number;
  removed: number;
  /** Also duplicates and redirects. */
  skipped: number;
  failed: number;
}

export interface CauseCount {
  readonly state: 'skipped' | 'failed';
  readonly cause: string;
  readonly count: number;
  /** The first few. */
  readonly examples: readonly Example[];
}

export interface Example {
  readonly url: string;
  readonly reason: string;
  /** The HTTP status, and where it redirects. A run's own report leaves both out. */
  readonly status?: number;
  readonly target?: string;
}

export interface BrokenLink {
  readonly url: string;
  readonly reason: string;
  /** The first few pages that hold the link. */
  readonly referrers: readonly string[];
  /** The redirects to it that those pages link to, if there are any. */
  readonly via?: readonly string[];
}

/** Changes that wait for `--confirm-removal`. */
export interface HeldBack {
  readonly removals: number;
  /** Documents that would be replaced by one text, such as a maintenance notice. */
  readonly replacements: number;
  /** How many documents the area had. */
  readonly documents: number;
}

/** One pass over one area. */
export interface AreaReport extends Readonly<Counts> {
  readonly name: string;
  readonly prefix: string;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  readonly seconds: number;
  readonly status: 'complete' | 'incomplete' | 'held-back' | 'interrupted';
  /** Why the status is not `complete`, in sentences. */
  readonly problems: readonly string[];
  readonly heldBack?: HeldBack;
}

/** The step after the words, with `Semantic`. */
export interface EmbeddingReport {
  /** Those whose vectors were brought up to date. */
  readonly documents: number;
  /** Those that went to the model. The others had a vector already. */
  readonly passages: number;
  /** In sentences. With any, the run is not complete. */
  readonly problems: readonly string[];
}

export interface IndexReport extends Readonly<Counts> {
  /** Every pass was complete, and nothing was held back. Otherwise `yserver index` exits with 1. */
  readonly complete: boolean;
  readonly interrupted: boolean;
  readonly seconds: number;
  /** Documents whose text was cut short at a limit. */
  readonly truncated: number;
  /** Files added or updated by their names alone: keys, settings, and formats that no parser reads. */
  readonly nameOnly: number;
  /** Attachments, members and embedded objects that were left unread inside documents. */
  readonly unread: number;
  readonly areas: readonly AreaReport[];
  /** The commonest first. */
  readonly causes: readonly CauseCount[];
  /** The first few. */
  readonly brokenLinks: readonly BrokenLink[];
  readonly notes: readonly string[];
  readonly embedding?: EmbeddingReport;
}

export interface Progress extends Readonly<Counts> {
  /** The last two come with `Semantic`. While a model is `downloading`, `done` and `total` are megabytes. */
  readonly phase: 'reading' | 'finishing' | 'downloading' | 'embedding';
  readonly done: number;
  /** As far as it is known. It grows while links and files are found. */
  readonly total: number;
  /** The URL that was settled last. */
  readonly url: string;
  /** While it reads: how many URLs each area has settled, and how many documents it had before. */
  readonly areas?: readonly { readonly prefix: string; readonly done: number; readonly before: number }[];
}

export interface Change {
  readonly action: 'add' | 'update' | 'remove';
  readonly url: string;
}

/** What an operator has been shown, and lets through. It confirms nothing once the area holds back another number. */
export interface Confirmation {
  readonly prefix: string;
  readonly count: number;
}

export interface IndexOptions {
  /** The only documents, folders or prefixes to bring up to date, as URLs or paths. */
  readonly urls?: readonly string[];
  /** Waits while another run has the index, where a run is otherwise refused. The default with `urls`. */
  readonly wait?: boolean;
  /** Called once if the run has to wait, with the reason. */
  readonly onWait?: (reason: string) => void;
  /** The names, or the prefixes, of the only areas to pass over. */
  readonly area?: string | readonly string[];
  /** Reads everything again, and repairs a damaged index. */
  readonly full?: boolean;
  /**
   * Lets through the changes that earlier runs have held back, and no others. If there are none, `true`
   * lets through whatever this run finds, and `held-back` nothing.
   */
  readonly confirmRemoval?: boolean | 'held-back' | Confirmation;
  /** Finds what would change, and leaves the index as it is. */
  readonly dryRun?: boolean;
  /** Ends the run early. What has been read is committed, and the report says `interrupted`. */
  readonly signal?: AbortSignal;
  /**
   * For the run that follows pushed documents: whether to go on waiting for more, after this long with none.
   * Other runs wait for such a run, so it must end when the lock is wanted.
   */
  readonly staysOpen?: (idleSeconds: number) => boolean;
  /** Called a few times a second. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called for each folder on disk, before it is read. */
  readonly onFolder?: (path: string | Buffer) => void;
  /** Called for each document that is added, updated or removed. */
  readonly onChange?: (change: Change) => void;
}
