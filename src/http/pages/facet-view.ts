/** The filters of a search: those that are on, and the facets and dates that offer more. */
import type { Config } from '../../../config/config.js';
import { MAX_FACET_VALUES } from '../../engine/engine.js';
import { facetFilter } from '../../search/facets.js';
import { addressOf } from '../../search/results/address.js';
import type { SearchResponse } from '../../search/types.js';
import { kindOfType } from './document-kinds.js';
import type { Messages } from './messages/en.js';

const VALUES_SHOWN = 8;
const FIRST_FACETS = ['area', 'folder', 'mime', 'lang', 'year'];
const DATE_RANGE = /^date:(\d{4}-\d\d-\d\d)?\.\.(\d{4}-\d\d-\d\d)?$/;
const FACET_FILTER = /^(?:(\w+):|#(.+?)=)(.+)$/s;

/** A link to the same search with other filters, or with all the values of one facet. */
type HrefWith = (change: { filter?: readonly string[]; more?: string }) => string;

interface Choice {
  readonly facet: string;
  readonly value: string;
}

function unquote(text: string): string {
  return text.startsWith('"') ? text.slice(1, -1).replace(/\\(.)/gs, '$1') : text;
}

/** The inverse of `facetFilter`. Undefined for a filter that no facet writes. */
function choiceOf(filter: string): Choice | undefined {
  const [, builtIn, attribute = '', written] = FACET_FILTER.exec(filter) ?? [];
  if (written === undefined) return undefined;
  const value = unquote(written);
  const facet = builtIn === 'date' && /^\d{4}$/.test(value) ? 'year' : (builtIn ?? `#${unquote(attribute)}`);
  return facetFilter(facet, value) === filter ? { facet, value } : undefined;
}

function titleOf(facet: string, { facets }: Messages): string {
  const name = facet.replace(/^#/, '');
  const isOurs = Object.hasOwn(facets, name) && (name === facet || !FIRST_FACETS.includes(name));
  return isOurs ? facets[name as keyof typeof facets] : name;
}

function labelOf({ facet, value }: Choice, t: Messages): string {
  if (facet === 'mime') return kindOfType(value, t).label;
  if (facet === 'folder') return value.split(/[\\/]/).at(-1) || value;
  return facet === 'lang' ? t.format.languageName(value) : value;
}

/** A search has one range of dates, so this one replaces any other. Either end may be open. */
export function withDateRange(filters: readonly string[], since?: string, until?: string): readonly string[] {
  if (!since && !until) return filters;
  const ends = since && until && since > until ? [until, since] : [since, until];
  return [...filters.filter((filter) => !DATE_RANGE.test(filter)), `date:${ends.join('..')}`];
}

export class Filters {
  constructor(
    private readonly filters: readonly string[],
    private readonly t: Messages,
    private readonly hrefWith: HrefWith,
  ) {}

  /** Each links to the search without it. */
  get chosen() {
    return this.filters.map((filter) => ({ label: this.describe(filter), href: this.hrefWithout(filter) }));
  }

  /** For the form of dates, which sends the other filters along. */
  get dates() {
    const [, since, until] = this.filters.map((filter) => DATE_RANGE.exec(filter)).find(Boolean) ?? [];
    return { since, until, others: this.filters.filter((filter) => !DATE_RANGE.test(filter)) };
  }

  /** `expanded` names the facet that lists all its values. */
  facetsOf(response: SearchResponse, expanded: string | undefined, config: Config) {
    if (response.total === 0) return [];
    const names = new Set([...FIRST_FACETS, ...Object.keys(response.facets)]);
    return [...names]
      .map((facet) => ({
        ...this.facetOf(facet, response, facet === expanded),
        trail: facet === 'folder' ? this.folderTrail(config) : [],
      }))
      .filter(({ choices, trail }) => choices.length + trail.length > 0);
  }

  private facetOf(facet: string, { facets, total }: SearchResponse, isExpanded: boolean) {
    const { t, filters } = this;
    const all = facets[facet] ?? [];
    const isFolder = facet === 'folder';
    const isChosen = (value: string) => filters.length > 0 && filters.includes(facetFilter(facet, value));
    // A value that every result has would narrow nothing, but the way down leads through such a folder.
    const offered = all.filter(({ value, count }) => count < total || isFolder || isChosen(value));
    if (facet === 'year') offered.sort((first, second) => Number(second.value) - Number(first.value));
    const shown = offered.filter(({ value }, rank) => isExpanded || rank < VALUES_SHOWN || isChosen(value));
    return {
      title: titleOf(facet, t),
      isExpanded,
      isCut: all.length >= MAX_FACET_VALUES && t.commonestOnly(MAX_FACET_VALUES),
      moreHref: shown.length < offered.length && `${this.hrefWith({ more: facet })}#all-values`,
      choices: shown.map(({ value, count }) => ({
        label: labelOf({ facet, value }, t),
        hint: isFolder ? value : undefined,
        count: t.format.number(count),
        isChosen: isChosen(value),
        href: isChosen(value) ? this.hrefWithout(facetFilter(facet, value)) : this.hrefChoosing(facet, value),
      })),
    };
  }

  /** The way from all folders down to the chosen one, which is last and has no link. */
  private folderTrail({ areas }: Config): { label: string; href?: string }[] {
    const folder = this.filters.map(choiceOf).findLast((choice) => choice?.facet === 'folder')?.value;
    if (folder === undefined) return [];
    const tops = areas.map((area) => addressOf(area.prefix, area));
    const above = Array.from(folder.matchAll(/[\\/]/g), ({ index }) => folder.slice(0, index)).filter(
      (path) => tops.some((top) => path.length > top.length && path.startsWith(top)),
    );
    const labelFor = (value: string) => labelOf({ facet: 'folder', value }, this.t);
    return [
      { label: this.t.allFolders, href: this.hrefWith({ filter: this.withoutFolders }) },
      ...above.map((path) => ({ label: labelFor(path), href: this.hrefChoosing('folder', path) })),
      { label: labelFor(folder) },
    ];
  }

  private get withoutFolders(): string[] {
    return this.filters.filter((filter) => choiceOf(filter)?.facet !== 'folder');
  }

  /** A folder takes the place of the one above or below it. */
  private hrefChoosing(facet: string, value: string): string {
    const kept = facet === 'folder' ? this.withoutFolders : this.filters;
    return this.hrefWith({ filter: [...kept, facetFilter(facet, value)] });
  }

  private hrefWithout(filter: string): string {
    return this.hrefWith({ filter: this.filters.filter((other) => other !== filter) });
  }

  private describe(filter: string): string {
    const { t } = this;
    const [, ...ends] = DATE_RANGE.exec(filter) ?? [];
    const [since, until] = ends.map((day) => day && !Number.isNaN(Date.parse(day)) && t.format.date(day));
    if (since || until) return t.dateRange(since || '', until || '');
    const choice = choiceOf(filter);
    const isNamed = choice && (FIRST_FACETS.includes(choice.facet) || choice.facet.startsWith('#'));
    return isNamed ? `${titleOf(choice.facet, t)}: ${labelOf(choice, t)}` : filter;
  }
}
