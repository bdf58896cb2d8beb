/**
 * Turns a caller into the principal that engines read by. A document is visible only if the area that
 * covers its URL today admits the caller, its ACL does, and it is neither hidden nor excluded.
 *
 * @example const searcher = await engine.acquire(access.principalOf(caller, await hiddenList.read()));
 */
import { LRUCache } from 'lru-cache';
import { type Area, type Config, findArea } from '../../config/config.js';
import { exclusionOf } from '../../config/exclusion.js';
import { atFormerPrefixes } from '../../config/former-prefixes.js';
import { type AccessConfig, AclJudge, accessAdmitterOf, type Caller } from '../core/acl.js';
import { type HiddenEntry, prefixesOf } from '../engine/hidden.js';
import { type LinkBasis, outdatedLinkPrefixes } from '../engine/link-basis.js';
import type { Principal, Scope, Withdrawn } from '../engine/principal.js';

const REMEMBERED_PRINCIPALS = 1000;
const NOTHING_HIDDEN: readonly HiddenEntry[] = [];
const NO_BASES: readonly LinkBasis[] = [];

/** What each caller may see under one config. */
export class Access {
  readonly #config: Pick<Config, 'areas'>;
  readonly #judge: AclJudge;
  readonly #atFormerPrefixes: readonly Area[];
  /** By which areas are visible, so that callers who see the same share an engine's work. */
  readonly #scopes = new LRUCache<string, Scope>({ max: REMEMBERED_PRINCIPALS });
  readonly #principals = new LRUCache<string, Principal>({ max: REMEMBERED_PRINCIPALS });
  #withdrawal?: {
    readonly hidden: readonly HiddenEntry[];
    readonly linkBases: readonly LinkBasis[];
    readonly withdrawn: Withdrawn;
  };

  constructor(config: Pick<Config, 'areas'> & Pick<AccessConfig, 'accessDates'>) {
    this.#config = config;
    this.#judge = new AclJudge(config);
    this.#atFormerPrefixes = atFormerPrefixes(config.areas);
  }

  principalOf(caller: Caller, hidden = NOTHING_HIDDEN, linkBases = NO_BASES): Principal {
    const withdrawn = this.#withdrawnBy(hidden, linkBases);
    const key = JSON.stringify(caller);
    let principal = this.#principals.get(key);
    if (principal?.withdrawn !== withdrawn) {
      principal = { areas: this.scopeOf(caller), admits: this.#judge.admitterOf(caller), withdrawn };
      this.#principals.set(key, principal);
    }
    return principal;
  }

  scopeOf(caller: Caller): Scope {
    const admits = accessAdmitterOf(caller);
    const visibility = this.#config.areas.map(({ access }) => admits(access));
    const key = visibility.map(Number).join('');
    let scope = this.#scopes.get(key);
    if (!scope) {
      const closedBefore = this.#atFormerPrefixes.filter(({ access }) => !admits(access));
      scope = [...this.#config.areas, ...closedBefore].map(({ name, prefix }, index) => ({
        name,
        prefix,
        displayPrefix: this.#config.areas[index]?.displayPrefix,
        weight: this.#config.areas[index]?.weight,
        isVisible: visibility[index] ?? false,
      }));
      this.#scopes.set(key, scope);
    }
    return scope;
  }

  areaOf(url: string): Area | undefined {
    return findArea(this.#config, url);
  }

  #withdrawnBy(hidden: readonly HiddenEntry[], linkBases: readonly LinkBasis[]): Withdrawn {
    if (this.#withdrawal?.hidden !== hidden || this.#withdrawal.linkBases !== linkBases) {
      const { areas } = this.#config;
      const excludes = exclusionOf(this.#config);
      const exclusion = excludes && {
        excludes,
        mayExclude: (acl: string) => this.#judge.predatesExclude(acl),
      };
      const prefixes = [...new Set(hidden.flatMap((entry) => prefixesOf(entry, areas)))];
      const linkTextUnder = outdatedLinkPrefixes(areas, prefixes, linkBases);
      this.#withdrawal = { hidden, linkBases, withdrawn: { prefixes, linkTextUnder, ...exclusion } };
    }
    return this.#withdrawal.withdrawn;
  }
}
