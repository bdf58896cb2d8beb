// Times searches when many callers of different rights take turns, against those of one caller.
import { join } from 'node:path';
import { Command } from 'commander';
import type { Config } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import { WritableCatalog } from '../src/catalog/writable-catalog.js';
import { aclOf, groupRights } from '../src/core/acl.js';
import { MEGABYTE } from '../src/core/limits.js';
import { openBatchWriter, openEngine, openEngineWriter } from '../src/engine/open.js';
import { Access } from '../src/search/access.js';
import { PageGenerator } from './scale/generator.js';
import { treeOf } from './search/queries.js';
import { topTen } from './search/top-ten.js';
import { scratchFolder, writeConfig } from './support/files.js';
import { seededRandom } from './support/random.js';
import { describeMachine, printTable, rounded } from './support/report.js';

const WORDS_PER_DOCUMENT = 40;
const GROUPS = { all: 500, ofAcl: 3, ofCaller: 20 };
const QUERIES = 2000;

const random = seededRandom(1);
const randomGroups = (count: number) =>
  Array.from({ length: count }, () => `group${Math.floor(random() * GROUPS.all)}`);

/** Writes through the engine, since no source is what is measured. */
async function buildIndex(config: Config, generator: PageGenerator, documents: number, aclCount: number) {
  const [area] = config.areas;
  const acls = Array.from({ length: aclCount }, () =>
    aclOf(config, area, groupRights(randomGroups(GROUPS.ofAcl))),
  );
  const catalog = WritableCatalog.open(config.indexDir);
  const writer = await openEngineWriter(config, catalog);
  const batchWriter = await openBatchWriter(config);
  const facts = {
    title: '',
    description: '',
    headings: [],
    parts: [],
    mime: 'text/plain',
    language: 'en',
    attributes: {},
  };
  for (let id = 1; id <= documents; id++) {
    const text = generator.words(WORDS_PER_DOCUMENT).join(' ');
    const acl = acls[id % aclCount];
    await batchWriter.add({
      ...facts,
      id,
      acl,
      url: `${area.prefix}${id}`,
      path: '',
      text,
      size: text.length,
    });
    if (!batchWriter.isFull && id < documents) continue;
    await writer.commit({ batches: [await batchWriter.flush()], removedUrls: [] }, () => {});
  }
  await writer.finish();
  await writer.close();
  catalog.close();
}

function megabytesInUse(): number {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / MEGABYTE;
}

async function main(options: { documents: string; acls: string; callers: string }): Promise<void> {
  const folder = scratchFolder();
  const IndexedArea = [{ HttpPrefix: 'http://example.test/' }];
  const config = await loadConfig(writeConfig(folder, { IndexDir: join(folder, 'index'), IndexedArea }));
  const generator = new PageGenerator();
  await buildIndex(config, generator, Number(options.documents), Number(options.acls));

  const engine = await openEngine(config);
  const access = new Access(config);
  const callers = Array.from({ length: Number(options.callers) }, () => ({
    groups: randomGroups(GROUPS.ofCaller),
  }));
  const queries = Array.from({ length: QUERIES }, () => treeOf('all', generator.words(2)));
  const rows: string[][] = [];
  const round = async (title: string, callerCount: number) => {
    const start = process.cpuUsage();
    for (const [turn, query] of queries.entries()) {
      await topTen(engine, access.principalOf(callers[turn % callerCount]), query);
    }
    const { user, system } = process.cpuUsage(start);
    rows.push([title, rounded((user + system) / 1000 / QUERIES), rounded(megabytesInUse())]);
  };
  await round('One caller, warming up', 1);
  await round('One caller', 1);
  await round(`${callers.length} callers, each one's first search among them`, callers.length);
  await round(`${callers.length} callers`, callers.length);
  await round('One caller again', 1);
  await engine.close();
  console.log(`${options.documents} documents with ${options.acls} ACLs; ${describeMachine()}\n`);
  printTable(['Searches by', 'CPU, ms each', 'Memory after them, MB'], rows);
}

await new Command('npm run bench:rights --')
  .option('--documents <count>', 'in the index', '1000000')
  .option('--acls <count>', 'distinct ones', '10000')
  .option('--callers <count>', 'who take turns', '1000')
  .action(main)
  .parseAsync();
