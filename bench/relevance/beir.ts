import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Collection } from './collection.js';

const TUNING_SETS = ['cacm', 'cranfield', 'danetqa'];

interface BeirRecord {
  readonly _id: string;
  readonly title?: string;
  readonly text: string;
}

function readLines(file: string): string[] {
  const bytes = existsSync(file) ? readFileSync(file) : gunzipSync(readFileSync(`${file}.gz`));
  return bytes.toString().split(/\r?\n/).filter(Boolean);
}

function readRecords(file: string): BeirRecord[] {
  return readLines(file).map((line) => JSON.parse(line));
}

function readSet(folder: string, name: string): Collection {
  const records = readRecords(join(folder, 'corpus.jsonl'));
  // File names are searchable, so they must say nothing that a query could match.
  const fileNames = new Map(records.map(({ _id }, index) => [_id, `zz${index}zz.html`]));
  const grades = new Map<string, Map<string, number>>();
  for (const line of readLines(join(folder, 'qrels.tsv')).slice(1)) {
    const [query, document, grade] = line.split('\t');
    if (Number(grade) <= 0) continue;
    grades.set(
      query,
      (grades.get(query) ?? new Map()).set(fileNames.get(document) ?? document, Number(grade)),
    );
  }
  return {
    name,
    hasChosenWeights: TUNING_SETS.includes(name),
    documents: records.map(({ _id, title = '', text }) => ({ name: fileNames.get(_id) ?? '', title, text })),
    queries: readRecords(join(folder, 'queries.jsonl')).flatMap(({ _id, text }) => {
      const judged = grades.get(_id);
      return judged ? { text, grades: judged } : [];
    }),
  };
}

/** Every folder with `corpus.jsonl`, `queries.jsonl` and `qrels.tsv` in `data` or in `data/relevance`. */
export function readBeirSets(data: string): Collection[] {
  const folder = existsSync(join(data, 'relevance')) ? join(data, 'relevance') : data;
  const names = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'qrels.tsv')));
  if (names.length === 0) throw new Error(`No folder in ${folder} holds a qrels.tsv.`);
  return names.sort().map((name) => readSet(join(folder, name), name));
}
