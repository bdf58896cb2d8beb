import type { Area, Config } from '../../config/config.js';
import type { AreaRow } from '../../src/catalog/area-table.js';
import { HELD_BACK, type UrlRow } from '../../src/catalog/url-row.js';
import { aclOf, isSameAcl, NO_OWN_RIGHTS, type Rights } from '../../src/core/acl.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import type { AreaReport, HeldBack } from '../report.js';
import { AreaRules } from '../url-rules.js';
import { awaitsRetry } from '../worker/retries.js';
import { settingsOf } from './settings.js';
import { noCounts } from './tally.js';

const MAX_PROBLEMS = 10;

/** One run's pass over one area. */
export class Pass {
  readonly counts = noCounts();
  readonly rules: AreaRules;
  readonly settings: string;
  /** The area's position in the config. */
  readonly position: number;
  /** Documents are read and written again even if they have not changed. */
  readonly rereadsAll: boolean;
  readonly hasOwnRights: boolean;
  readonly isLive: boolean;
  readonly #startedAt = Date.now();
  readonly #startTick = performance.now();
  readonly #problems = new Set<string>();
  readonly #acls = new WeakMap<Rights, string>();

  /** How many documents the area had before its source was asked. */
  documents = 0;
  /** How many documents the source has given or confirmed. */
  healthy = 0;
  /** How many documents keep their old copy because their check failed. */
  doubtful = 0;
  isIncomplete = false;
  /** The source was seen to answer normally at the end, so what it said of a single document can be believed. */
  stillAnswers = false;
  /** Which removals and replacements the operator has confirmed. */
  confirmed: 'none' | 'held-back' | 'all' = 'none';
  heldBack?: HeldBack;

  constructor(
    private readonly config: Config,
    readonly area: Area,
    readonly row: AreaRow,
    full: boolean,
    source: { readonly isLive?: boolean; hasOwnRights?(area: Area): boolean },
    /** The only URLs, with all below them, that it looks at. Undefined for the whole area. */
    readonly targets?: readonly string[],
  ) {
    this.hasOwnRights = source.hasOwnRights?.(area) ?? false;
    this.isLive = source.isLive ?? false;
    this.rules = new AreaRules(area);
    this.settings = settingsOf(config, area);
    this.position = config.areas.indexOf(area);
    this.rereadsAll = area.update === 'All' || (full && area.update === 'Changed');
  }

  /** The ACL of a document with these rights. That is its `present` one, if that says the same. */
  aclOf(rights = NO_OWN_RIGHTS, present?: string): string {
    let acl = this.#acls.get(rights);
    if (acl === undefined) {
      acl = aclOf(this.config, this.area, rights);
      this.#acls.set(rights, acl);
    }
    return present !== undefined && isSameAcl(present, acl) ? present : acl;
  }

  /** Under `Update: New`, a document that the index has is not read again. Under `Keep`, none is read. */
  leavesAlone({ searchable, state, checksum }: UrlRow): boolean {
    if (this.area.update === 'Keep') return true;
    return this.area.update === 'New' && searchable === 1 && state !== 'queued' && !awaitsRetry(checksum);
  }

  covers(url: string): boolean {
    return this.isLive || !this.targets || this.targets.some((target) => prefixCovers(target, url));
  }

  confirms({ cause }: UrlRow): boolean {
    return this.confirmed === 'all' || (this.confirmed === 'held-back' && cause === HELD_BACK);
  }

  /** The source has missed something, so that what is absent proves nothing. */
  markIncomplete(problem: string): void {
    this.isIncomplete = true;
    if (this.#problems.size < MAX_PROBLEMS) this.#problems.add(problem);
  }

  holdBack(heldBack: HeldBack, problem: string): void {
    this.heldBack = heldBack;
    this.#problems.add(problem);
  }

  report(isInterrupted: boolean): AreaReport {
    return {
      name: this.area.name,
      prefix: this.area.prefix,
      ...this.counts,
      startedAt: this.#startedAt,
      seconds: secondsSince(this.#startTick),
      status: isInterrupted ? 'interrupted' : this.#status(),
      problems: [...this.#problems],
      heldBack: this.heldBack,
    };
  }

  #status(): AreaReport['status'] {
    if (this.isIncomplete) return 'incomplete';
    return this.heldBack ? 'held-back' : 'complete';
  }
}

export function secondsSince(tick: number): number {
  return Math.round(performance.now() - tick) / 1000;
}
