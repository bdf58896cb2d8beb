/** An index that would take hours to embed. Its texts are real passages, and its vectors are blends of real ones. */
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { loadConfig } from '../../config/load.js';
import { runIndex } from '../../indexers/run/run-index.js';
import { openCatalog } from '../../src/catalog/catalog.js';
import { UrlTable } from '../../src/catalog/url-table.js';
import { makePrivateFolder } from '../../src/catalog/writable-catalog.js';
import { packageFile } from '../../src/core/package.js';
import { semanticFolderOf } from '../../src/semantic/folder.js';
import { MODELS_FOLDER } from '../../src/semantic/open-model.js';
import { passagesOf } from '../../src/semantic/passages.js';
import { FileVectorStore } from '../../src/semantic/vectors/file-store.js';
import {
  encodePassages,
  hashOfText,
  PassageVectors,
  quantize,
  TITLE_SPAN,
} from '../../src/semantic/vectors/passage-vectors.js';
import { readRecords, type VectorHeader, type VectorRecord } from '../../src/semantic/vectors/store.js';
import type { Collection } from '../relevance/collection.js';
import { writeConfig } from '../support/files.js';
import { seededRandom } from '../support/random.js';
import { PASSAGES_PER_DOCUMENT, titleOf } from './source.js';

/** The weight of the second vector in a blend. The first weighs 1. */
const BLEND = 0.8;
const RECORDS_AT_ONCE = 5000;

export interface LargeIndex {
  /** Config files, without `Semantic` and with it. */
  readonly byWords: string;
  readonly hybrid: string;
}

async function readVectors({ indexDir }: Config): Promise<{ header: VectorHeader; vectors: Float32Array[] }> {
  const store = new FileVectorStore(indexDir);
  const header = await store.header();
  if (!header) throw new Error(`Nothing is embedded in ${indexDir}.`);
  const vectors: Float32Array[] = [];
  for await (const records of readRecords(store)) {
    for (const record of records) {
      const stored = new PassageVectors(record.passages, header.calibration.centre.length);
      for (let passage = 0; passage < stored.count; passage++) {
        const { scale, values } = stored.vectorOf(passage);
        vectors.push(Float32Array.from(values, (value) => value * scale));
      }
    }
  }
  await store.close();
  return { header, vectors };
}

function blenderOf(real: readonly Float32Array[]) {
  const random = seededRandom(1);
  const pick = () => real[Math.floor(random() * real.length)];
  const blend = new Float32Array(real[0].length);
  return () => {
    const [first, second] = [pick(), pick()];
    let squares = 0;
    for (let index = 0; index < blend.length; index++) {
      blend[index] = first[index] + BLEND * second[index];
      squares += blend[index] ** 2;
    }
    const { scale, values } = quantize(blend);
    return { values, scale: scale / Math.sqrt(squares) };
  };
}

/** Each vector stands for its document's title, so that a search takes it for a current one. */
async function writeVectors(real: Config, indexDir: string): Promise<void> {
  const { header, vectors } = await readVectors(real);
  const blended = blenderOf(vectors);
  makePrivateFolder(semanticFolderOf(indexDir));
  const store = new FileVectorStore(indexDir);
  await store.reset(header);
  const catalog = openCatalog(indexDir);
  const records: VectorRecord[] = [];
  let sequence = 0;
  for (const { id, url } of new UrlTable(catalog).searchable()) {
    const hash = hashOfText(titleOf(url.slice(url.lastIndexOf('/') + 1)));
    const passages = Array.from({ length: PASSAGES_PER_DOCUMENT }, () => ({
      span: TITLE_SPAN,
      hash,
      vector: blended(),
    }));
    records.push({
      id,
      sequence: ++sequence,
      stamp: hash,
      textHash: hash,
      passages: encodePassages(passages),
    });
    if (records.length === RECORDS_AT_ONCE) await store.put(records.splice(0));
  }
  await store.put(records);
  catalog.close();
  await store.close();
}

interface Plan {
  readonly collection: Collection;
  /** Names the collection's own index, which has been embedded. */
  readonly real: Config;
  /** The config's `Semantic`. */
  readonly semantic: object;
  readonly passages: number;
}

export async function buildLargeIndex(
  folder: string,
  { collection, real, semantic, passages }: Plan,
): Promise<LargeIndex> {
  const texts = collection.documents.flatMap(({ text }) =>
    passagesOf({ text, headings: [] }).map((span) => text.slice(...span)),
  );
  const textsFile = join(folder, 'passages.json');
  writeFileSync(textsFile, JSON.stringify(texts));
  const Source = {
    Module: packageFile('dist/bench/semantic/source.js'),
    Config: { documents: passages / PASSAGES_PER_DOCUMENT, passages: textsFile },
  };
  const IndexDir = join(folder, 'index');
  const settings = { IndexDir, IndexedArea: [{ Name: 'pages', Source, Access: 'Everyone' }] };
  const byWords = writeConfig(folder, settings);
  await runIndex(await loadConfig(byWords));
  await writeVectors(real, IndexDir);
  const models = join(semanticFolderOf(real.indexDir), MODELS_FOLDER);
  if (existsSync(models)) symlinkSync(models, join(semanticFolderOf(IndexDir), MODELS_FOLDER));
  const hybrid = join(folder, 'hybrid.yml');
  writeFileSync(hybrid, JSON.stringify({ ...settings, Semantic: semantic }));
  return { byWords, hybrid };
}
