// Times the rows of a table beside the same texts in files, and then a run after inserts, updates and deletes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { Database } from '../src/catalog/database.js';
import { PageGenerator } from './scale/generator.js';
import { scratchFolder, writeConfig } from './support/files.js';
import { measureYserver } from './support/process.js';
import { describeMachine, printTable, rounded } from './support/report.js';

const TABLE = 'yserver_bench';
const ROWS_AT_ONCE = 1000;
const CHILD_TIMES = { user: 13, system: 14 };
const TICKS_PER_SECOND = 100;
const WORDS = { title: 4, text: 150 };

interface Writer {
  query(sql: string): unknown;
  end(): unknown;
}

async function openWriter(url: string): Promise<Writer> {
  if (url.startsWith('mysql')) return (await import('mysql2/promise')).createConnection(url);
  if (url.startsWith('sqlite:')) {
    const database = new Database(url.slice('sqlite:'.length));
    return { query: (sql) => database.exec(sql), end: () => database.close() };
  }
  const client = new (await import('pg')).Client(url);
  await client.connect();
  return client;
}

/** The same texts every time, a thousand at once. They hold nothing that SQL would need escaped. */
function* batchesOf(count: number): Iterable<{ id: number; title: string; text: string }[]> {
  const generator = new PageGenerator();
  const words = (length: number) => generator.words(length).join(' ');
  for (let first = 0; first < count; first += ROWS_AT_ONCE) {
    const length = Math.min(ROWS_AT_ONCE, count - first);
    yield Array.from({ length }, (_, n) => ({
      id: first + n,
      title: words(WORDS.title),
      text: words(WORDS.text),
    }));
  }
}

/** Of all the children that have ended. Linux only. */
function childCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').replace(/.*\) /, '').split(' ');
  return (Number(fields[CHILD_TIMES.user]) + Number(fields[CHILD_TIMES.system])) / TICKS_PER_SECOND;
}

async function index(folder: string, name: string, area: object) {
  const config = writeConfig(folder, { IndexDir: name, IndexedArea: area });
  const cpuBefore = childCpuSeconds();
  const { seconds, peakMegabytes, stdout } = await measureYserver(['index', '--json', '--config', config]);
  const { added, updated, removed } = JSON.parse(stdout);
  return {
    seconds,
    cells: [
      rounded(seconds),
      rounded(childCpuSeconds() - cpuBefore),
      rounded(peakMegabytes),
      `${added}, ${updated}, ${removed}`,
    ],
  };
}

async function measureDatabase(Url: string, rows: number, folder: string, fileSeconds: number) {
  const [name] = Url.split(':');
  const writer = await openWriter(Url);
  await writer.query(`CREATE TABLE ${TABLE} (id INTEGER PRIMARY KEY, title TEXT, body TEXT)`);
  try {
    for (const batch of batchesOf(rows)) {
      await writer.query(
        `INSERT INTO ${TABLE} VALUES ${batch.map(({ id, title, text }) => `(${id}, '${title}', '${text}')`)}`,
      );
    }
    const area = { Sql: { Url, Query: `SELECT id, title, body AS text FROM ${TABLE}` } };
    const first = await index(folder, name, area);
    await writer.query(`UPDATE ${TABLE} SET title = 'revised' WHERE id % 100 = 0`);
    await writer.query(`UPDATE ${TABLE} SET id = id + ${rows} WHERE id % 100 = 1 AND id < ${rows}`);
    const second = await index(folder, name, area);
    return [
      [name, ...first.cells, rounded(fileSeconds / first.seconds)],
      [`${name}, second run`, ...second.cells, ''],
    ];
  } finally {
    await writer.query(`DROP TABLE ${TABLE}`);
    await writer.end();
  }
}

async function main(urls: string[], { rows }: { rows: number }): Promise<void> {
  const folder = scratchFolder();
  for (const batch of batchesOf(rows)) {
    const subfolder = join(folder, 'texts', `${batch[0].id}`);
    mkdirSync(subfolder, { recursive: true });
    for (const { id, title, text } of batch)
      writeFileSync(join(subfolder, `${id}.txt`), `${title}\n\n${text}`);
  }
  const files = await index(folder, 'files', { FilePrefix: 'texts' });
  const table = [['files', ...files.cells, '1']];
  for (const url of urls.length > 0 ? urls : [`sqlite:${join(folder, 'rows.db')}`]) {
    table.push(...(await measureDatabase(url, rows, folder, files.seconds)));
  }
  console.log(`${rows} texts of ${WORDS.text} words; ${describeMachine()}\n`);
  printTable(
    [
      'Source',
      'Seconds',
      'CPU seconds',
      'Peak memory, MB',
      'Added, updated, removed',
      'Times as fast as files',
    ],
    table,
  );
}

await new Command('npm run bench:sql --')
  .argument(
    '[url...]',
    `databases in which it may create and drop the table ${TABLE}; by default, a SQLite file`,
  )
  .option('--rows <number>', 'how many', Number, 1_000_000)
  .action(main)
  .parseAsync();
