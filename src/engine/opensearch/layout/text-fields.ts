import { formOf } from '../../../analysis/terms.js';
import type { Tokenizer } from '../../../analysis/tokenizer.js';
import { sharedTokenizer } from '../../../analysis/tokens.js';
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import type { RankedZone } from '../../ranking.js';
import { lineOf, packForwardIndex, packNumber, packSentences } from './forward-index.js';
import { factorOutsideText, packFrequency } from './similarity.js';
import type { StoredEntry } from './stored.js';
import {
  indexedTerms,
  MAX_SENTENCE_REACH,
  ONE_WORD_SENTENCE,
  SENTENCE_END,
  SENTENCE_START,
  scoredTerms,
  zoneTerm,
} from './terms.js';

const EMPTY_SENTENCES = new Array(MAX_SENTENCE_REACH).fill(ONE_WORD_SENTENCE).join(' ');

interface FormUse {
  /** Those under which it is scored. */
  readonly terms: readonly string[];
  /** All its terms, as they are written for one position. */
  readonly joined: string;
  inText: number;
  elsewhere: number;
  /** Its positions in the document itself, as packed steps, and the last of them. */
  steps: string;
  lastPosition: number;
}

/** Turns the words of one document and of its incoming links into the values of its text fields. */
class TermWriter {
  readonly #uses = new Map<string, FormUse>();
  textWords = 0;

  constructor(private readonly language: string) {}

  /** One string a block. Spaces part the positions, and bars the terms at one position. */
  blocksOf(tokenizer: Tokenizer, { isLinkText }: { isLinkText: boolean }): string[] {
    const { count, formIds, positions, sentences, vocabulary } = tokenizer;
    const ends = sentenceEnds(tokenizer);
    const factors = zoneFactors(tokenizer, ends, isLinkText);
    const blocks: string[] = [];
    let token = 0;
    for (const [sentence, end] of ends.entries()) {
      const zone = sentences.zones[sentence];
      const isText = zone === TEXT_ZONE && !isLinkText;
      const zoneMark = zone === TEXT_ZONE ? '' : `|${zoneTerm(ZONES[zone])}`;
      const startsBlock = token === 0 || positions[token] !== positions[token - 1] + 1;
      const words: string[] = [];
      for (; token < end; token++) {
        const use = this.#useOf(vocabulary.terms[formIds[token]]);
        if (isText) use.inText++;
        else use.elsewhere += factors[zone];
        if (!isLinkText) {
          use.steps += packNumber(positions[token] - use.lastPosition);
          use.lastPosition = positions[token];
        }
        words.push(use.joined + zoneMark);
      }
      if (isText) this.textWords += words.length;
      if (startsBlock) blocks.push(markSentence(words));
      else blocks[blocks.length - 1] += ` ${markSentence(words)}`;
    }
    return count === 0 ? [] : [...blocks, EMPTY_SENTENCES];
  }

  get forms(): string[] {
    return [...this.#uses].filter(([, use]) => use.steps !== '').map(([term]) => formOf(term));
  }

  get forwardLines(): string {
    let lines = '';
    for (const [term, { joined, steps }] of this.#uses)
      if (steps !== '') lines += lineOf(formOf(term), joined, steps);
    return lines;
  }

  get frequencies(): string {
    const counts = new Map<string, { inText: number; elsewhere: number }>();
    for (const { terms, inText, elsewhere } of this.#uses.values()) {
      for (const term of terms) {
        const sum = counts.get(term);
        counts.set(term, {
          inText: inText + (sum?.inText ?? 0),
          elsewhere: elsewhere + (sum?.elsewhere ?? 0),
        });
      }
    }
    const pairs = Array.from(counts, ([term, sum]) => `${term}|${packFrequency(sum.inText, sum.elsewhere)}`);
    return pairs.join(' ');
  }

  #useOf(term: string): FormUse {
    let use = this.#uses.get(term);
    if (!use) {
      const terms = indexedTerms(term, this.language);
      use = {
        terms: scoredTerms(terms),
        joined: terms.join('|'),
        inText: 0,
        elsewhere: 0,
        steps: '',
        lastPosition: 0,
      };
      this.#uses.set(term, use);
    }
    return use;
  }
}

function markSentence(words: readonly string[]): string {
  const text = words.join(' ');
  return words.length === 1 ? `${ONE_WORD_SENTENCE}|${text}` : `${SENTENCE_START}|${text}|${SENTENCE_END}`;
}

/** For each sentence, the index of the token after it. */
function sentenceEnds({ count, positions, sentences }: Tokenizer): number[] {
  const ends: number[] = [];
  for (let token = 1; token < count && ends.length + 1 < sentences.count; token++) {
    if (positions[token] === sentences.positions[ends.length + 1]) ends.push(token);
  }
  return count === 0 ? [] : [...ends, count];
}

/** What one word counts for in each of `ZONES`. */
function zoneFactors({ sentences }: Tokenizer, ends: readonly number[], isLinkText: boolean): number[] {
  const lengths = ZONES.map(() => 0);
  for (const [sentence, end] of ends.entries()) {
    lengths[sentences.zones[sentence]] += end - (ends[sentence - 1] ?? 0);
  }
  return lengths.map((length, at) => {
    const zone: RankedZone = isLinkText ? 'anchor' : ZONES[at];
    return zone === 'text' ? 0 : factorOutsideText(zone, length);
  });
}

export function textFields({ document, links }: StoredEntry) {
  const writer = new TermWriter(document.language);
  const tokenizer = sharedTokenizer();
  tokenizer.scanDocument(document);
  const words = writer.blocksOf(tokenizer, { isLinkText: false });
  const { id: _id, acl, headings: _headings, text, ...summary } = document;
  const { textWords } = writer;
  const header = {
    summary,
    acl,
    textLength: text.length,
    textWords,
    sentences: packSentences(tokenizer.sentences),
  };
  tokenizer.scanText(links?.texts.join('\n') ?? '');
  const anchors = writer.blocksOf(tokenizer, { isLinkText: true });
  return {
    words,
    anchors,
    frequencies: writer.frequencies,
    forms: writer.forms,
    textWords,
    forward: packForwardIndex(header, writer.forwardLines),
  };
}
