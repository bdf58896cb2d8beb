/**
 * Keeps the translations or editions of one document from filling a page. In each such family one member
 * leads: it takes the family's best score, and the others follow with ever smaller shares of it.
 *
 *     /de/samba.html 9.1, /fr/samba.html 9.0, /ru/samba.html 8.8, /ru/nfs.html 6.0 // as retrieved
 *     /ru/samba.html 9.1, /ru/nfs.html 6.0, /de/samba.html 4.6, /fr/samba.html 2.3 // for a Russian reader
 */
import { sharedTokenizer } from '../../analysis/tokens.js';
import { EMPTY_HASH, extendHash } from '../../core/hash.js';
import { readableUrl } from '../../core/url.js';
import type { Candidate } from '../../engine/engine.js';
import type { View } from '../view.js';
import { DocumentCache } from './document-cache.js';
import { documentNames, type Names } from './names.js';
import { candidatesOf, gainsNamed, type Hit, type Rescorer } from './rescoring.js';

interface Spreading {
  readonly window: number;
  /** Only a member with this share of the best first-pass score may lead: it must match about as well. */
  readonly leastShare: number;
  /** Each next member keeps this share of the one before it. */
  readonly decay: number;
}

const TRANSLATIONS = { window: 30, leastShare: 0.5, decay: 0.5 };
const MAX_TRANSLATION_WINDOW = 600;
/** With so few in the window, it still holds two pages of different documents. */
const FEW_TRANSLATIONS = 10;
const EDITIONS = { window: 30, leastShare: 0.75, decay: 0.7 };
/** Editions are looked for only if two of so many best hits have like titles. */
const FIRST_EDITIONS = 10;
const COMPARED_CHARACTERS = 3000;
/** The share of their words that two editions have in common, at least. */
const LEAST_OVERLAP = 0.5;

const MAX_KEPT = { addresses: 20_000, beginnings: 2000 };

/** However far the rescorers have lifted a family's best, the rest follow from at most this multiple of its first-pass score. */
const MAX_FOLLOWED_LIFT = 2;
const TRANSLATIONS_GAIN = 'translations';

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
    const bestAtFirst = Math.max(...members.map((member) => hits[member].candidate.score));
    const followed = Math.max(floor, Math.min(best, MAX_FOLLOWED_LIFT * bestAtFirst));
    const least = leastShare * bestAtFirst;
    const mayLead = (member: number) => hits[member].candidate.score >= least;
    const ordered = [...members.filter(mayLead), ...members.filter((member) => !mayLead(member))];
    for (const [place, member] of ordered.entries()) {
      const gain = (place === 0 ? best : floor + (followed - floor) * decay ** place) - hits[member].score;
      gains[member] = mayLead(member) ? gain : Math.min(0, gain);
    }
  }
  return gains;
}

/** The indexes that share a key, for each key that several have. */
function familiesBy(keys: readonly (string | undefined)[]): number[][] {
  const firsts = new Map<string, number>();
  const families = new Map<number, number[]>();
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    if (!key) continue;
    const first = firsts.get(key);
    if (first === undefined) firsts.set(key, index);
    else if (!families.get(first)?.push(index)) families.set(first, [first, index]);
  }
  return [...families.values()];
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

function splitLanguage(url: string): SplitUrl {
  let language: string | undefined;
  const rest = url.replace(LANGUAGE_MARK, (_mark, folder, subdomain, parameter, ending) => {
    language = (folder ?? subdomain ?? parameter ?? ending).slice(0, 2).toLowerCase();
    return '';
  });
  return { language, rest };
}

const splitUrls = new DocumentCache(MAX_KEPT.addresses, async (candidates, view) =>
  (await view.urlsOf(candidates)).map(splitLanguage),
);

/** Puts the reader's language first, then the site's own, which has no mark, and then English. */
function sortByLanguage(
  members: number[],
  urls: readonly (SplitUrl | undefined)[],
  reader: string,
): number[] {
  const worstFirst = ['en', undefined, reader];
  const worthOf = (member: number) => worstFirst.lastIndexOf(urls[member]?.language);
  return members.sort((first, second) => worthOf(second) - worthOf(first));
}

function translationsAmong(urls: readonly (SplitUrl | undefined)[]): number[][] {
  return familiesBy(urls.map((url) => url?.rest));
}

/**
 * How many candidates it takes to hold a few pages of different documents with all their translations.
 * It is 0 if the best ones have none.
 */
export async function translationWindow(
  candidates: readonly Candidate[],
  reader: string,
  view: View,
): Promise<number> {
  const urls = await splitUrls.of(candidates.slice(0, TRANSLATIONS.window), view);
  const families = translationsAmong(urls);
  if (families.length === 0) return 0;
  const repeats = families.reduce((sum, members) => sum + members.length - 1, 0);
  const suitsReader = (members: readonly number[]) =>
    members.some((member) => urls[member]?.language === reader);
  if (repeats <= FEW_TRANSLATIONS && families.every(suitsReader)) return TRANSLATIONS.window;
  const largest = Math.max(...families.map((members) => members.length));
  return Math.min(MAX_TRANSLATION_WINDOW, largest * TRANSLATIONS.window);
}

function translations(window: number, reader: string): Rescorer {
  return {
    window,
    async gainsOf(hits, view) {
      const urls = await splitUrls.of(candidatesOf(hits), view);
      const families = translationsAmong(urls).map((members) => sortByLanguage(members, urls, reader));
      return gainsNamed(TRANSLATIONS_GAIN, spread(hits, families, { ...TRANSLATIONS, window }));
    },
  };
}

function isHeldBack({ gains }: Hit): boolean {
  return gains.some(({ name, value }) => name === TRANSLATIONS_GAIN && value < 0);
}

/**
 * Spreads translations first, so that the other rescorers see different documents. Those that follow gain
 * nothing more, or a title in another language could put one back above the reader's own.
 */
export function afterTranslations(
  rescorers: readonly Rescorer[],
  window: number,
  reader: string,
): Rescorer[] {
  const forLeaders = rescorers.map(
    (rescorer): Rescorer => ({
      window: rescorer.window,
      async gainsOf(hits, view) {
        const gains = await rescorer.gainsOf(hits, view);
        return gains.map((own, index) => (isHeldBack(hits[index]) ? undefined : own));
      },
    }),
  );
  return [translations(window, reader), ...forLeaders];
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
    const urls = await splitUrls.of(all, view);
    const family = translationsAmong(urls).find((members) => members[0] === 0) ?? [0];
    const [best] = sortByLanguage(family, urls, reader);
    chosen[index] = { ...all[best], score: candidate.score, copies: all.toSpliced(best, 1) };
  }
  return chosen;
}

/** Numbers, and the words that people add to tell one edition from another. */
const EDITION_WORDS =
  /\d+|(?<!\p{L})(?:v|ver|version|rev|revision|ed|edition|draft|final|old|new|copy|current|от|г|года?|ред|редакция|версия|копия|проект|черновик|стар(?:ый|ая|ое)|нов(?:ый|ая|ое)|действующ\p{L}+)(?!\p{L})/gu;
const YEAR = /(?<!\d)(?:199|20[0-4])\d(?!\d)/g;

/** What the titles of all editions share. It lives as long as the names that it is made from. */
const editionTitles = new WeakMap<Names, string>();

function editionTitleOf(names: Names): string {
  let shared = editionTitles.get(names);
  if (shared === undefined) {
    const title = names.title.toLowerCase().replace(/\.[a-z]{2,4}$/, '');
    shared = title.replace(EDITION_WORDS, '').replace(/\P{L}+/gu, '');
    editionTitles.set(names, shared);
  }
  return shared;
}

/** The year that it names, or else that of its last change. */
function yearOf({ title, path }: Names, modified: number): number {
  const named = (title.match(YEAR) ?? readableUrl(path).match(YEAR))?.at(-1);
  return named ? Number(named) : new Date(modified).getUTCFullYear();
}

/** The hashes of a text's distinct words, in ascending order. */
function hashesOfWords(text: string): Int32Array {
  const tokenizer = sharedTokenizer();
  tokenizer.scanText(text);
  const formIds = new Set(tokenizer.formIds.subarray(0, tokenizer.count));
  return Int32Array.from(formIds, (id) => {
    const form = tokenizer.vocabulary.forms[id];
    let hash = EMPTY_HASH;
    for (let index = 0; index < form.length; index++) hash = extendHash(hash, form.charCodeAt(index));
    return hash;
  }).sort();
}

const beginnings = new DocumentCache(MAX_KEPT.beginnings, (candidates, { searcher }) =>
  searcher.read(candidates, [], (document) =>
    hashesOfWords(document.text(0, Math.min(document.textLength(), COMPARED_CHARACTERS))),
  ),
);

function overlapOf(first: Int32Array, second: Int32Array): number {
  let shared = 0;
  let next = 0;
  for (const hash of first) {
    while (next < second.length && second[next] < hash) next++;
    if (second[next] === hash) shared++;
  }
  return shared / (first.length + second.length - shared);
}

/** Of documents with like titles, the families whose texts begin much alike. */
async function withLikeTexts(
  members: readonly number[],
  hits: readonly Hit[],
  view: View,
): Promise<number[][]> {
  const words = await beginnings.of(candidatesOf(members.map((member) => hits[member])), view);
  const families: { readonly words: Int32Array; readonly members: number[] }[] = [];
  for (const [index, own = new Int32Array()] of words.entries()) {
    const family = families.find((other) => overlapOf(other.words, own) >= LEAST_OVERLAP);
    if (family) family.members.push(members[index]);
    else families.push({ words: own, members: [members[index]] });
  }
  return families.map((family) => family.members);
}

async function withLikeTitles(hits: readonly Hit[], view: View) {
  const names = await documentNames.of(candidatesOf(hits), view);
  return { names, families: familiesBy(names.map((own) => own && editionTitleOf(own))) };
}

/** Editions have like titles and texts, and different dates. In each family the newest is first. */
async function editionsAmong(hits: readonly Hit[], view: View): Promise<number[][]> {
  if ((await withLikeTitles(hits.slice(0, FIRST_EDITIONS), view)).families.length === 0) return [];
  const { names, families: namesakes } = await withLikeTitles(hits, view);
  const modified = hits.map(({ candidate }) => candidate.modified ?? 0);
  const years = new Array<number>(hits.length);
  for (const member of namesakes.flat()) {
    const own = names[member];
    if (own) years[member] = yearOf(own, modified[member]);
  }
  const newerFirst = (one: number, other: number) =>
    years[other] - years[one] || Math.trunc((modified[other] - modified[one]) / DAY);
  const differInDate = (members: readonly number[]) =>
    members.some((member) => newerFirst(member, members[0]) !== 0);
  const families: number[][] = [];
  for (const members of namesakes.filter(differInDate)) {
    families.push(...(await withLikeTexts(members, hits, view)).filter(differInDate));
  }
  return families.map((members) => members.sort(newerFirst));
}

const EDITIONS_GAIN = 'editions';

export const editions: Rescorer = {
  window: EDITIONS.window,
  gainsOf: async (hits, view) =>
    gainsNamed(EDITIONS_GAIN, spread(hits, await editionsAmong(hits, view), EDITIONS)),
};

/** For each hit of a page that follows another edition of itself, the index of the first. */
export async function leadingEditions(hits: readonly Hit[], view: View): Promise<Map<number, number>> {
  const leaders = new Map<number, number>();
  // Most pages have none, and ranking has found that out already.
  if (!hits.some(({ gains }) => gains.some(({ name }) => name === EDITIONS_GAIN))) return leaders;
  for (const members of await editionsAmong(hits, view)) {
    const leader = Math.min(...members);
    for (const member of members)
      if (member !== leader && !hits[member].isPinned) leaders.set(member, leader);
  }
  return leaders;
}

/** Of near-equal documents, the newer comes first. Age counts in whole days from the newest of the hits. */
export const freshness: Rescorer = {
  window: FRESHNESS.window,
  async gainsOf(hits) {
    const dates = hits.map(({ candidate }) => candidate.modified).filter((date) => date !== undefined);
    const newest = Math.max(...dates);
    const shareAt = (time: number) => 0.5 ** (Math.trunc((newest - time) / DAY) / FRESHNESS.halfLifeInDays);
    const leastShare = shareAt(Math.min(...dates));
    const gains = hits.map(({ candidate: { modified }, score }) =>
      modified === undefined ? 0 : FRESHNESS.gain * score * (shareAt(modified) - leastShare),
    );
    return gainsNamed('freshness', gains);
  },
};
