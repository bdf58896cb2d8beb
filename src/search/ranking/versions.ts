/**
 * Keeps the translations or editions of one document from filling a page. In each such family one member
 * leads: it takes the family's best score, and the others follow with ever smaller shares of it.
 *
 *     /de/samba.html 9.1, /fr/samba.html 9.0, /ru/samba.html 8.8, /ru/nfs.html 6.0 // as retrieved
 *     /ru/samba.html 9.1, /ru/nfs.html 6.0, /de/samba.html 4.6, /fr/samba.html 2.3 // for a Russian reader
 */
import { LRUCache } from 'lru-cache';
import { tokenize } from '../../analysis/tokens.js';
import { readableUrl } from '../../core/url.js';
import type { Candidate } from '../../engine/engine.js';
import { titleOf } from '../results/address.js';
import type { View } from '../view.js';
import { candidatesOf, type Hit, type Rescorer } from './rescoring.js';

interface Spreading {
  readonly window: number;
  /** Only a member with this share of the best first-pass score may lead: it must match about as well. */
  readonly leastShare: number;
  /** Each next member keeps this share of the one before it. */
  readonly decay: number;
}

const TRANSLATIONS = { window: 30, leastShare: 0.5, decay: 0.5 };
const MAX_TRANSLATION_WINDOW = 600;
const EDITIONS = { window: 30, leastShare: 0.75, decay: 0.7 };
/** Editions are looked for only if two of so many best hits have like titles. */
const FIRST_EDITIONS = 10;
const COMPARED_CHARACTERS = 3000;
/** The share of their words that two editions have in common, at least. */
const LEAST_OVERLAP = 0.5;

const DAY = 86_400_000;
const FRESHNESS = { window: 30, gain: 0.03, halfLifeInDays: 730 };

/** Each family is a list of indexes into the hits, with the member that should lead first. */
function spread(
  hits: readonly Hit[],
  families: readonly number[][],
  { window, leastShare, decay }: Spreading,
): number[] {
  const gains = hits.map(() => 0);
  const floor = hits.length < window ? 0 : hits[hits.length - 1].score;
  for (const members of families) {
    const best = hits[Math.min(...members)].score;
    const least = leastShare * Math.max(...members.map((member) => hits[member].candidate.score));
    const mayLead = (member: number) => hits[member].candidate.score >= least;
    const ordered = [...members.filter(mayLead), ...members.filter((member) => !mayLead(member))];
    for (const [place, member] of ordered.entries()) {
      const gain = floor + (best - floor) * decay ** place - hits[member].score;
      gains[member] = mayLead(member) ? gain : Math.min(0, gain);
    }
  }
  return gains;
}

/** The indexes that share a key, for each key that several have. */
function familiesBy(keys: readonly (string | undefined)[]): number[][] {
  const families = new Map<string, number[]>();
  for (const [index, key] of keys.entries())
    if (key) families.set(key, [...(families.get(key) ?? []), index]);
  return [...families.values()].filter((members) => members.length > 1);
}

/** `it`, `hr` and `id` name a language only with a region, since by themselves they mostly mean something else. */
const LANGUAGE_CODES =
  'ar be bg ca cs da de el en es et fa fi fr he hu hy ja ka kk ko ky lt lv nb nl pl pt ro ru sk sl sr sv tr uk uz vi zh';
const LANGUAGE_CODE = `(?:${LANGUAGE_CODES.replaceAll(' ', '|')})(?:[-_][a-z]{2})?|(?:it|hr|id)[-_](?:IT|HR|ID)`;
/** A code as a folder, a subdomain, a parameter, or the end of a file's name. */
const LANGUAGE_MARK = new RegExp(
  [
    `(?<=/)(${LANGUAGE_CODE})/`,
    `(?<=//)(${LANGUAGE_CODE})\\.`,
    `[?&](?:lang|language|locale|hl)=(${LANGUAGE_CODE})(?=&|$)`,
    `(?:[._-]|%20)\\(?(${LANGUAGE_CODE})\\)?(?=\\.\\w+$)`,
  ].join('|'),
  'gi',
);

/** What a URL says of its language, and the rest of it, which translations share. */
interface SplitUrl {
  readonly language?: string;
  readonly rest: string;
}

/** One search asks about each URL several times. */
const splitUrls = new LRUCache<string, SplitUrl>({ max: 4 * MAX_TRANSLATION_WINDOW });

function splitLanguage(url: string): SplitUrl {
  const known = splitUrls.get(url);
  if (known) return known;
  let language: string | undefined;
  const rest = url.replace(LANGUAGE_MARK, (_mark, folder, subdomain, parameter, ending) => {
    language = (folder ?? subdomain ?? parameter ?? ending).slice(0, 2).toLowerCase();
    return '';
  });
  const split = { language, rest };
  splitUrls.set(url, split);
  return split;
}

/** The reader's language is best, then the site's own, which has no mark, and then English. */
function rankOfLanguage(url: string, reader: string): number {
  const preferred = [reader, undefined, 'en'];
  const rank = preferred.indexOf(splitLanguage(url).language);
  return rank < 0 ? preferred.length : rank;
}

function translationsAmong(urls: readonly string[]): number[][] {
  return familiesBy(urls.map((url) => splitLanguage(url).rest));
}

/**
 * How many candidates it takes to hold a few pages of different documents with all their translations.
 * It is 0 if the best ones have none.
 */
export async function translationWindow(candidates: readonly Candidate[], view: View): Promise<number> {
  const families = translationsAmong(await view.urlsOf(candidates.slice(0, TRANSLATIONS.window)));
  const largest = Math.max(0, ...families.map((members) => members.length));
  return Math.min(MAX_TRANSLATION_WINDOW, largest * TRANSLATIONS.window);
}

export function translations(window: number, reader: string): Rescorer {
  return {
    name: 'translations',
    window,
    async gainsOf(hits, view) {
      const urls = await view.urlsOf(candidatesOf(hits));
      const families = translationsAmong(urls);
      const ranks = urls.map((url) => rankOfLanguage(url, reader));
      for (const members of families) members.sort((first, second) => ranks[first] - ranks[second]);
      return spread(hits, families, { ...TRANSLATIONS, window });
    },
  };
}

/** A page that no one has translated stands under every language. The reader's own then stands for the rest. */
export async function inReadersLanguage(
  candidates: readonly Candidate[],
  reader: string,
  view: View,
): Promise<Candidate[]> {
  const chosen = [...candidates];
  for (const [index, candidate] of candidates.entries()) {
    if (!candidate.copies) continue;
    const all = [{ ...candidate, copies: undefined }, ...candidate.copies];
    const urls = await view.urlsOf(all);
    const family = translationsAmong(urls).find((members) => members[0] === 0) ?? [0];
    const [best] = family.sort(
      (first, second) => rankOfLanguage(urls[first], reader) - rankOfLanguage(urls[second], reader),
    );
    chosen[index] = { ...all[best], score: candidate.score, copies: all.toSpliced(best, 1) };
  }
  return chosen;
}

/** Numbers, and the words that people add to tell one edition from another. */
const EDITION_WORDS =
  /\d+|(?<!\p{L})(?:v|ver|version|rev|revision|ed|edition|draft|final|old|new|copy|current|от|г|года?|ред|редакция|версия|копия|проект|черновик|стар(?:ый|ая|ое)|нов(?:ый|ая|ое)|действующ\p{L}+)(?!\p{L})/gu;
const YEAR = /(?<!\d)(?:199|20[0-4])\d(?!\d)/g;

interface Edition {
  /** What the titles of all editions share. */
  readonly name: string;
  /** The year that it names, or else that of its last change. */
  readonly year: number;
  readonly modified: number;
}

async function readEditions(hits: readonly Hit[], { searcher }: View): Promise<(Edition | undefined)[]> {
  return searcher.read(candidatesOf(hits), [], (reader) => {
    const document = reader.summary();
    const { modified = 0, path } = document;
    const title = titleOf(document).toLowerCase();
    const name = title
      .replace(/\.[a-z]{2,4}$/, '')
      .replace(EDITION_WORDS, '')
      .replace(/\P{L}+/gu, '');
    const named = (title.match(YEAR) ?? readableUrl(path).match(YEAR))?.at(-1);
    return { name, modified, year: named ? Number(named) : new Date(modified).getUTCFullYear() };
  });
}

function overlapOf(first: ReadonlySet<string>, second: ReadonlySet<string>): number {
  let shared = 0;
  for (const form of first) if (second.has(form)) shared++;
  return shared / (first.size + second.size - shared);
}

/** Of documents with like titles, the families whose texts begin much alike. */
async function withLikeTexts(
  members: readonly number[],
  hits: readonly Hit[],
  { searcher }: View,
): Promise<number[][]> {
  const forms = await searcher.read(
    members.map((member) => hits[member].candidate),
    [],
    (reader) => {
      const beginning = reader.text(0, Math.min(reader.textLength(), COMPARED_CHARACTERS));
      return new Set(tokenize(beginning).map((token) => token.form));
    },
  );
  const families: { readonly forms: ReadonlySet<string>; readonly members: number[] }[] = [];
  for (const [index, own = new Set<string>()] of forms.entries()) {
    const family = families.find((other) => overlapOf(other.forms, own) >= LEAST_OVERLAP);
    if (family) family.members.push(members[index]);
    else families.push({ forms: own, members: [members[index]] });
  }
  return families.map((family) => family.members);
}

/** Editions have like titles and texts, and different dates. In each family the newest is first. */
async function editionsAmong(hits: readonly Hit[], view: View): Promise<number[][]> {
  const first = await readEditions(hits.slice(0, FIRST_EDITIONS), view);
  if (familiesBy(first.map((edition) => edition?.name)).length === 0) return [];
  const all = [...first, ...(await readEditions(hits.slice(FIRST_EDITIONS), view))];
  const newerFirst = (one: number, other: number) => {
    const [a, b] = [all[one], all[other]];
    return a && b ? b.year - a.year || Math.trunc((b.modified - a.modified) / DAY) : 0;
  };
  const differInDate = (members: readonly number[]) =>
    members.some((member) => newerFirst(member, members[0]) !== 0);
  const families: number[][] = [];
  for (const members of familiesBy(all.map((edition) => edition?.name)).filter(differInDate)) {
    families.push(...(await withLikeTexts(members, hits, view)).filter(differInDate));
  }
  return families.map((members) => members.sort(newerFirst));
}

export const editions: Rescorer = {
  name: 'editions',
  window: EDITIONS.window,
  gainsOf: async (hits, view) => spread(hits, await editionsAmong(hits, view), EDITIONS),
};

/** For each hit of a page that follows another edition of itself, the index of the first. */
export async function leadingEditions(hits: readonly Hit[], view: View): Promise<Map<number, number>> {
  const leaders = new Map<number, number>();
  // Most pages have none, and ranking has found that out already.
  if (!hits.some(({ gains }) => gains.some(({ name }) => name === editions.name))) return leaders;
  for (const members of await editionsAmong(hits, view)) {
    const leader = Math.min(...members);
    for (const member of members)
      if (member !== leader && !hits[member].isPinned) leaders.set(member, leader);
  }
  return leaders;
}

/** Of near-equal documents, the newer comes first. Age counts in whole days from the newest of the hits. */
export const freshness: Rescorer = {
  name: 'freshness',
  window: FRESHNESS.window,
  async gainsOf(hits) {
    const dates = hits.flatMap(({ candidate }) => candidate.modified ?? []);
    const [oldest, newest] = [Math.min(...dates), Math.max(...dates)];
    const shareAt = (time: number) => 0.5 ** (Math.trunc((newest - time) / DAY) / FRESHNESS.halfLifeInDays);
    return hits.map(({ candidate: { modified }, score }) =>
      modified === undefined ? 0 : FRESHNESS.gain * score * (shareAt(modified) - shareAt(oldest)),
    );
  },
};
