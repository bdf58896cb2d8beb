/** A `Source` module that makes any number of documents out of the passages of a real collection. */
import { readFileSync } from 'node:fs';
import { seededRandom } from '../support/random.js';

export const PASSAGES_PER_DOCUMENT = 5;
/** Groups, each with the share of the documents that it sees: one in so many. */
export const CALLERS = { all: 1, few: 100 };

export const titleOf = (id: number | string) => `Page ${id}`;

interface Settings {
  readonly documents: string;
  /** A file with a JSON list of texts. */
  readonly passages: string;
}

export default function* scan(settings: Settings) {
  const passages: string[] = JSON.parse(readFileSync(settings.passages, 'utf8'));
  const random = seededRandom(1);
  const pick = () => passages[Math.floor(random() * passages.length)];
  for (let id = 0; id < Number(settings.documents); id++) {
    const access = Object.entries(CALLERS).flatMap(([group, oneIn]) => (id % oneIn === 0 ? group : []));
    // The title is a passage too.
    const text = Array.from({ length: PASSAGES_PER_DOCUMENT - 1 }, pick).join('\n');
    yield { id, title: titleOf(id), text, access };
  }
}
