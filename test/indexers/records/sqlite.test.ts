import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../../src/catalog/database.js';
import { makeConfig, tempFolder } from '../../support/folders.js';
import { TestIndex } from '../../support/indexing.js';
import { checkTickets } from '../../support/records.js';

test('the rows of a SQLite file are indexed with their rights, and follow its changes', async () => {
  const folder = tempFolder();
  const database = new Database(join(folder, 'desk.db'));
  await checkTickets('sqlite:desk.db', (sql) => database.exec(sql), folder);
  database.close();
});

test.each([
  ['absent.db', 'absent.db does not exist'],
  ['notes.txt', 'notes.txt is damaged, or is no SQLite database'],
])('the file %s is named as the cause', async (name, problem) => {
  const folder = tempFolder({ 'notes.txt': 'plain text '.repeat(100) });
  const Sql = { Url: `sqlite:${name}`, Query: 'SELECT 1 AS id' };
  const index = await TestIndex.create('', { IndexedArea: { Sql } }, folder);
  expect((await index.run()).areas[0].problems).toEqual([expect.stringContaining(problem)]);
  expect(existsSync(join(folder, 'absent.db'))).toBe(false);
});

test.each([
  ['postgres://reader:p@s/s?w#rd%@db.test:5433/desk?sslmode=require', 'p@s/s?w#rd%', 'db.test:5433'],
  ['mariadb://reader:p%40ss@db.test/desk', 'p@ss', 'db.test'],
  ['postgresql://db.test/desk', '', 'db.test'],
])('%s is read as people write it', async (Url, password, host) => {
  const [area] = (await makeConfig({ IndexedArea: { Sql: { Url, Query: 'SELECT 1' } } })).areas;
  const address = new URL(Reflect.get(area.sourceOptions, 'connection').address);
  expect([area.name, decodeURIComponent(address.password), address.host]).toEqual(['desk', password, host]);
});

test('a Url of no known database is refused, and is not quoted', async () => {
  const Sql = { Url: 'oracle://reader:hunter2@db.test/desk', Query: 'SELECT 1' };
  const { message } = await makeConfig({ IndexedArea: { Sql } }).catch((error) => error);
  expect(message).toContain('needs a Url such as postgres://');
  expect(message).not.toContain('hunter2');
});

test.each(['postgres', 'mysql'])(
  'a %s server that drops the connection is named, in plain words',
  async (scheme) => {
    const server = createServer((socket) => socket.resetAndDestroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const host = `127.0.0.1:${server.address().port}`;
    const Sql = { Url: `${scheme}://reader@${host}/desk`, Query: 'SELECT 1 AS id' };
    const index = await TestIndex.create('', { IndexedArea: { Sql } });
    expect((await index.run()).areas[0].problems).toEqual([
      `The query failed: ${host}: the connection was closed before an answer came. Nothing was removed.`,
    ]);
  },
);
