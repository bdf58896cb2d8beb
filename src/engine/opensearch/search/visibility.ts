/**
 * A principal as filters of the cluster. They list the ACLs that admit it, not those that refuse it, so a
 * document with an ACL that is newer than the revision stays hidden.
 */
import { LRUCache } from 'lru-cache';
import { coveredBeginnings, prefixCovers } from '../../../core/url-prefix.js';
import type { Principal, Scope, ScopeArea } from '../../principal.js';
import { allOf, anyOf, type Clause, prefix, term, terms } from '../client/clauses.js';
import { beginningsOf } from '../layout/terms.js';

const MAX_REMEMBERED_COUNTS = 1000;

/** Few clauses, however many prefixes there are, since a query may hold only so many. */
function coveredBy(prefixes: readonly string[]): Clause {
  const beginnings = prefixes.flatMap(coveredBeginnings);
  const isIndexed = (beginning: string) => beginningsOf(beginning).includes(beginning);
  const tooDeep = beginnings.filter((beginning) => !isIndexed(beginning));
  const whole = prefixes.filter((each) => !each.endsWith('/'));
  const indexed = beginnings.filter(isIndexed);
  return anyOf([
    indexed.length === 1 ? term('beginnings', indexed[0]) : terms('beginnings', indexed),
    ...(whole.length > 0 ? [terms('url', whole)] : []),
    ...tooDeep.map((beginning) => prefix('url', beginning)),
  ]);
}

function ownDocuments(area: ScopeArea, scope: Scope): Clause {
  const inner = scope
    .map((other) => other.prefix)
    .filter((other) => other !== area.prefix && prefixCovers(area.prefix, other));
  return allOf([coveredBy([area.prefix])], inner.length > 0 ? [coveredBy(inner)] : []);
}

export class Visibility {
  /** For the name of each visible area, the documents that go by it. */
  readonly areas = new Map<string, Clause>();
  /** The functions of a `function_score` that apply the areas' weights. */
  readonly weights: object[] = [];
  readonly visible: Clause;
  /** The documents that count as having no link text, if there are any. */
  readonly withoutLinkText?: Clause;
  /** How many visible documents hold a word, by its `wordKey`. */
  readonly counts = new LRUCache<string, number>({ max: MAX_REMEMBERED_COUNTS });
  documents?: number;

  constructor(
    readonly principal: Principal,
    admittedAclKeys: readonly string[],
    excludedUrls: readonly string[],
  ) {
    for (const area of principal.areas.filter(({ isVisible }) => isVisible)) {
      const own = ownDocuments(area, principal.areas);
      const namesake = this.areas.get(area.name);
      this.areas.set(area.name, namesake ? anyOf([namesake, own]) : own);
      if ((area.weight ?? 1) !== 1) this.weights.push({ filter: own, weight: area.weight });
    }
    const { prefixes, linkTextUnder = [] } = principal.withdrawn;
    if (linkTextUnder.length > 0) this.withoutLinkText = coveredBy(linkTextUnder);
    this.visible = allOf(
      [anyOf([...this.areas.values()]), terms('aclKey', admittedAclKeys)],
      [
        ...(prefixes.length > 0 ? [coveredBy(prefixes)] : []),
        ...(excludedUrls.length > 0 ? [terms('url', excludedUrls)] : []),
      ],
    );
  }
}
