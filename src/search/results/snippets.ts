/**
 * The second step towards snippets. Within a document's excerpts it picks the passages that show the most
 * of the query, and cuts them at the edges of sentences or words.
 */
import { IDEOGRAPH, kindOf, LINE_FEED, MARK, SPACE } from '../../analysis/characters.js';
import type { Part, Span } from '../../core/document.js';
import type { DocumentSummary } from '../../engine/engine.js';
import { isStopWord } from '../../query/stop-words.js';
import type { Snippet } from '../types.js';
import type { Excerpt, Excerpted } from './excerpts.js';
import { type Highlighter, mergeMarks, type TextMatches } from './highlighter.js';

const PASSAGE_LENGTH = 200;

/** The matches of one passage lie this close, which leaves room for words around them. */
const MAX_CORE_LENGTH = PASSAGE_LENGTH * 0.8;
const MAX_MATCHES_IN_CORE = 24;

/** Each different word or phrase in a passage is worth 1, and these are measured against that. */
const WORTH = { stopWord: 0.1, repeat: 0.02, adjacent: 0.3, shownBefore: 0.3, prose: 0.2 };
const ADJACENT_GAP = 2;
const PROSE_BLOCK_LENGTH = 80;

/** A text to cut passages from: an excerpt of the body, or the description, which has no `start`. */
interface ScannedText extends TextMatches {
  readonly text: string;
  readonly start?: number;
  readonly taken: Span[];
}

interface Choice {
  readonly source: ScannedText;
  readonly core: Span;
  readonly worth: number;
}

function blockAround(text: string, offset: number): Span {
  const end = text.indexOf('\n', offset);
  return [text.lastIndexOf('\n', offset) + 1, end < 0 ? text.length : end];
}

function partAt(parts: readonly Part[], offset: number): number {
  return parts.findLastIndex((part) => part.start <= offset);
}

/** Picks the passages of one document, best first. */
class Picker {
  private readonly worths: number[];

  constructor(
    private readonly document: DocumentSummary,
    private readonly sources: readonly ScannedText[],
    highlighter: Highlighter,
  ) {
    this.worths = highlighter.patterns.map((word) =>
      word.kind === 'word' && isStopWord(word.form) ? WORTH.stopWord : 1,
    );
  }

  next(): Snippet | undefined {
    let best: Choice | undefined;
    for (const source of this.sources) {
      let block: Span = [0, 0];
      for (const [first, { start }] of source.matches.entries()) {
        if (start >= block[1]) block = blockAround(source.text, start);
        const choice = this.choiceFrom(source, first, block);
        if (choice && choice.worth > (best?.worth ?? 0)) best = choice;
      }
    }
    return best && this.take(best.source, best.core);
  }

  private choiceFrom(source: ScannedText, first: number, block: Span): Choice | undefined {
    const { matches, taken, text } = source;
    const { start } = matches[first];
    const { title } = this.document;
    const repeatsTitle = block[1] - block[0] === title.length && text.startsWith(title, block[0]);
    if (repeatsTitle || taken.some((span) => span[0] <= start && start < span[1])) return undefined;
    let limit = Math.min(block[1], start + MAX_CORE_LENGTH);
    for (const span of taken) if (span[0] > start) limit = Math.min(limit, span[0]);

    let worth = WORTH.prose * Math.min(1, (block[1] - block[0]) / PROSE_BLOCK_LENGTH);
    let end = start;
    const seen: number[] = [];
    for (let at = first; at < matches.length && at < first + MAX_MATCHES_IN_CORE; at++) {
      const match = matches[at];
      if (at > first && match.end > limit) break;
      if (seen.includes(match.pattern)) {
        worth += WORTH.repeat * this.worths[match.pattern];
        continue;
      }
      const isAdjacent = at > first && match.start - matches[at - 1].end <= ADJACENT_GAP;
      worth += this.worths[match.pattern] * (isAdjacent ? 1 + WORTH.adjacent : 1);
      seen.push(match.pattern);
      end = Math.max(end, match.end);
    }
    return { source, core: [start, end], worth };
  }

  /** The stretch around an offset that crosses no other passage, page or sheet. */
  private roomAround({ text, start, taken }: ScannedText, offset: number): Span {
    let [from, to] = [0, text.length];
    if (start !== undefined) {
      const { parts } = this.document;
      const part = partAt(parts, start + offset);
      from = Math.max(from, (parts[part]?.start ?? 0) - start);
      to = Math.min(to, (parts[part + 1]?.start ?? Number.POSITIVE_INFINITY) - start);
    }
    for (const span of taken) {
      if (span[1] <= offset) from = Math.max(from, span[1]);
      else to = Math.min(to, span[0]);
    }
    return [from, to];
  }

  take(source: ScannedText, core: Span): Snippet {
    const [start, end] = widenToPassage(
      source.text,
      source.sentenceStarts,
      core,
      this.roomAround(source, core[0]),
    );
    source.taken.push([start, end]);
    const matches = source.matches.filter((match) => match.start >= start && match.end <= end);
    for (const { pattern } of matches) {
      this.worths[pattern] = Math.min(this.worths[pattern], WORTH.shownBefore);
    }
    const snippet = {
      text: source.text.slice(start, end).replaceAll('\n', ' '),
      marks: mergeMarks(matches, start),
      ...(source.start !== undefined && { start: source.start + start }),
    };
    const { parts } = this.document;
    const places =
      source.start === undefined ? undefined : parts[partAt(parts, source.start + core[0])]?.places;
    return places?.length ? { ...snippet, places } : snippet;
  }
}

function wholeSnippet(
  { start, text }: Excerpt,
  document: DocumentSummary,
  highlighter: Highlighter,
): Snippet {
  const { parts, language } = document;
  const shown = text.trim();
  const snippet = {
    text: shown.replaceAll('\n', ' '),
    marks: highlighter.marksIn(shown, language),
    start: start + text.indexOf(shown),
  };
  const places = parts[partAt(parts, start)]?.places;
  return places?.length ? { ...snippet, places } : snippet;
}

/** The best passages of a hit. If only its title or address matches, its description or its beginning. */
export function makeSnippets(
  { document, excerpts, isPassage, lacked }: Excerpted,
  highlighter: Highlighter,
  count: number,
): Snippet[] {
  if (document.noSnippet || count === 0) return [];
  if (isPassage) return [wholeSnippet(excerpts[0], document, highlighter)];
  const sourceOf = ({ text, start }: Partial<Excerpt> & { text: string }): ScannedText => {
    const { matches, sentenceStarts } = highlighter.scan(text, document.language, lacked);
    return { text, start, taken: [], matches, sentenceStarts };
  };
  const { description } = document;
  const isDescriptionNew = description && !excerpts.some(({ text }) => text.includes(description));
  const sources = [...(isDescriptionNew ? [{ text: description }] : []), ...excerpts].map(sourceOf);
  const picker = new Picker(document, sources, highlighter);
  const snippets: Snippet[] = [];
  while (snippets.length < count) {
    const snippet = picker.next();
    if (!snippet) break;
    snippets.push(snippet);
  }
  if (snippets.length > 0) return snippets;

  const opening =
    sources.find((source) => source.matches.length > 0) ?? sources.find(({ text }) => text.trim());
  const start = opening?.matches[0]?.start ?? opening?.sentenceStarts[0] ?? 0;
  return opening ? [picker.take(opening, [start, start])] : [];
}

/** A passage shorter than this, such as a heading or a cell, takes in what follows it. */
const SHORT_PASSAGE = 60;
/** The part of the spare room that goes before the matches when a sentence must be cut. */
const LEAD_SHARE = 0.35;
const MAX_OPENING_SIGNS = 3;

function isBlank(text: string, at: number): boolean {
  const kind = kindOf(text.charCodeAt(at));
  return kind === SPACE || kind === LINE_FEED;
}

function isWordEdge(text: string, at: number): boolean {
  if (at <= 0 || at >= text.length || isBlank(text, at - 1) || isBlank(text, at)) return true;
  const kind = kindOf(text.charCodeAt(at));
  return kind === IDEOGRAPH || (kind !== MARK && kindOf(text.charCodeAt(at - 1)) === IDEOGRAPH);
}

/** The first edge of a word on the way from `from` to `to`, or else `to`. */
function edgeToward(text: string, from: number, to: number): number {
  const step = Math.sign(to - from);
  let at = from;
  while (at !== to && !isWordEdge(text, at)) at += step;
  return at;
}

/** A sentence starts with the quote or bracket before its first word. */
function withOpeningSigns(text: string, wordStart: number): number {
  for (let at = wordStart; at >= wordStart - MAX_OPENING_SIGNS; at--) {
    if (at === 0 || isBlank(text, at - 1)) return at;
  }
  return wordStart;
}

function opensNextSentence(text: string, at: number): boolean {
  return '"«“„(['.includes(text[at]) && isBlank(text, at - 1);
}

function trim(text: string, from: number, to: number): Span {
  let [start, end] = [from, to];
  while (start < end && isBlank(text, start)) start++;
  while (end > start && (isBlank(text, end - 1) || opensNextSentence(text, end - 1))) end--;
  return [start, end];
}

/**
 * Widens the stretch that holds the matches to whole sentences, or to whole words where sentences
 * are too long. It stays within `room`.
 */
function widenToPassage(text: string, sentenceStarts: readonly number[], core: Span, room: Span): Span {
  const edgeOf = (sentence: number) =>
    sentence < sentenceStarts.length
      ? Math.min(withOpeningSigns(text, sentenceStarts[sentence]), room[1])
      : room[1];
  const first = Math.max(
    0,
    sentenceStarts.findLastIndex((start) => start <= core[0]),
  );
  let next = first + 1;
  while (next < sentenceStarts.length && sentenceStarts[next] < core[1]) next++;
  let start = Math.min(core[0], Math.max(edgeOf(first), room[0]));
  let end = Math.max(core[1], edgeOf(next));
  while (end - start < SHORT_PASSAGE && end < room[1]) end = edgeOf(++next);
  if (end - start <= PASSAGE_LENGTH) return trim(text, start, end);

  const spare = Math.max(0, PASSAGE_LENGTH - (core[1] - core[0]));
  const lead = Math.max(Math.floor(spare * LEAD_SHARE), spare - (end - core[1]));
  if (start < core[0] - lead) start = edgeToward(text, core[0] - lead, core[0]);
  const limit = Math.max(start + PASSAGE_LENGTH, core[1]);
  if (end > limit) end = edgeToward(text, limit, core[1]);
  return trim(text, start, end);
}
