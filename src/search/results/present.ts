/** Turns hits and stored documents into what callers are shown. */
import type { Area } from '../../../config/config.js';
import type { Deadline } from '../../core/deadline.js';
import type { Attributes, DocumentFacts, IndexDocument, Place } from '../../core/document.js';
import { isRecordUrl } from '../../core/url.js';
import type { Candidate } from '../../engine/engine.js';
import type { Query } from '../../query/tree.js';
import type { Access } from '../access.js';
import type { SearchContext } from '../planning/decide.js';
import type { Relaxation } from '../planning/relaxation.js';
import { explain } from '../ranking/explanation.js';
import type { GroupedHit } from '../ranking/grouping.js';
import type { Meaning } from '../ranking/hybrid.js';
import { candidatesOf } from '../ranking/rescoring.js';
import { leadingEditions } from '../ranking/versions.js';
import type { MarkedDocument, SearchResult } from '../types.js';
import type { View } from '../view.js';
import { locationOf, titleOf } from './address.js';
import { type Excerpted, readExcerpts } from './excerpts.js';
import type { Highlighter } from './highlighter.js';
import { makeSnippets } from './snippets.js';

function modifiedOf({ modified }: DocumentFacts): string | null {
  return modified === undefined ? null : new Date(modified).toJSON();
}

function flatten(attributes: Attributes): SearchResult['attributes'] {
  const entries = Object.entries(attributes);
  return Object.fromEntries(
    entries.map(([name, values]) => [name, values.length === 1 ? values[0] : values]),
  );
}

/** What opens the original at this place, where a link can. */
export function fragmentOf({ mime }: { mime: string }, [outermost]: readonly Place[]): string {
  return mime === 'application/pdf' && outermost?.kind === 'page' ? `#page=${outermost.name}` : '';
}

export interface Presentation {
  readonly highlighter: Highlighter;
  readonly passages: number;
  /** What a result of a relaxed query may lack. */
  readonly spared: Relaxation['spared'];
  readonly byMeaning?: Meaning['matches'];
  /** The query that gave the scores, if they are to be explained. */
  readonly explained?: Query;
}

export async function presentHits(
  hits: readonly GroupedHit[],
  presentation: Presentation,
  { view, access }: Pick<SearchContext, 'view' | 'access'>,
): Promise<SearchResult[]> {
  if (hits.length === 0) return [];
  const { highlighter, passages, spared, byMeaning, explained } = presentation;
  const candidates = candidatesOf(hits);
  const passageOf = ({ id }: Candidate) => byMeaning?.get(id)?.passage;
  const documents = await readExcerpts(view.searcher, candidates, highlighter.words, passages, passageOf);
  const sparedScores = await view.searcher.score(
    spared.map((term) => term.query),
    candidates,
  );
  const explanations = explained && (await explain(explained, hits, view));
  const copies: SearchResult['copies'][] = [];
  for (const candidate of candidates) copies.push(await locateCopies(candidate, view, access));
  const leaders = await leadingEditions(hits, view);
  return hits.flatMap(({ score, group, isPinned = false }, index) => {
    const excerpted = documents[index];
    const area = excerpted && access.areaOf(excerpted.document.url);
    if (!area) return [];
    const isSemantic = byMeaning?.get(candidates[index].id)?.lacksAllWords;
    const leader = documents[leaders.get(index) ?? -1]?.document;
    const missing = isSemantic
      ? []
      : spared.filter((_, term) => !isPinned && sparedScores[term][index] === undefined);
    return Object.assign(describe(excerpted, area, presentation), {
      score,
      missing: missing.map((term) => term.text),
      ...(isSemantic && { semantic: true as const }),
      copies: copies[index],
      ...(leader && { editionOf: leader.link ?? leader.url }),
      pinned: isPinned,
      ...(group && { group }),
      ...(explanations && { explanation: explanations[index] }),
    });
  });
}

/** Only a record may have a link of its own, so other copies need not be read. */
async function locateCopies(
  { copies }: Candidate,
  view: View,
  access: Access,
): Promise<SearchResult['copies']> {
  if (!copies) return [];
  const urls = await view.urlsOf(copies);
  const documents = urls.some(isRecordUrl)
    ? await view.searcher.read(copies, [], (copy) => copy.summary())
    : urls.map((url) => ({ url }));
  return documents.flatMap((document) => {
    const area = document && access.areaOf(document.url);
    if (!area) return [];
    const { url, address } = locationOf(document, area);
    return { url, address };
  });
}

function describe(excerpted: Excerpted, area: Area, { highlighter, passages }: Presentation) {
  const { document } = excerpted;
  const title = titleOf(document);
  const snippets = makeSnippets(excerpted, highlighter, passages);
  const places = snippets.find((snippet) => snippet.marks.length > 0 || excerpted.isPassage)?.places ?? [];
  // V8 is slow to add many properties after a leading spread.
  return Object.assign(locationOf(document, area), {
    title,
    titleMarks: highlighter.marksIn(title, document.language),
    mime: document.mime,
    modified: modifiedOf(document),
    area: area.name,
    attributes: flatten(document.attributes),
    snippets,
    description: document.noSnippet ? '' : document.description,
    places,
    fragment: fragmentOf(document, places),
    size: document.size,
    charset: document.charset ?? null,
    language: document.language || null,
    noArchive: Boolean(document.noArchive || document.noSnippet),
    noOriginal: document.noOriginal,
  });
}

export async function presentDocument(
  document: IndexDocument,
  area: Area,
  highlighter: Highlighter,
  deadline: Deadline,
): Promise<MarkedDocument> {
  const { text, mime, language, headings, parts } = document;
  const title = titleOf(document);
  return {
    ...locationOf(document, area),
    title,
    titleMarks: highlighter.marksIn(title, language),
    text,
    marks: await highlighter.marksInLongText(text, language, deadline),
    mime,
    modified: modifiedOf(document),
    area: area.name,
    language: language || null,
    headings,
    parts,
  };
}
