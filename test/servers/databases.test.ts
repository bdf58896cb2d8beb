import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkTickets, TICKETS } from '../support/records.js';
import { PASSWORD, startMariaDb, startPostgres } from './databases.js';

test.each([
  {
    name: 'PostgreSQL',
    start: startPostgres,
    endless: "SELECT generate_series(100, 100000000) AS id, 'filler' AS text",
    stalling: 'SELECT 1 AS id FROM pg_sleep(20)',
  },
  {
    name: 'MariaDB',
    start: startMariaDb,
    endless: "SELECT seq AS id, repeat('filler ', 200) AS text FROM seq_100_to_100000000",
    stalling: 'SELECT sleep(20) AS id',
  },
])('$name: rows follow the table, and a refused, stalled or cut query removes nothing', async (kind) => {
  const server = await kind.start();
  const { index } = await checkTickets(server.url, server.execute);
  const runWith = async (Sql: object, onProgress?: (progress: { done: number }) => void) => {
    await index.configure({ IndexedArea: { Name: 'tickets', Sql: { Url: server.url, ...Sql } } });
    const [area] = (await index.run({ onProgress })).areas;
    expect(area).toMatchObject({ status: 'incomplete', removed: 0 });
    return area.problems.join();
  };

  const refusal = await runWith({ Url: server.url.replace(PASSWORD, 'hunter2'), Query: TICKETS });
  expect(refusal).toMatch(/authentication failed|Access denied/);
  expect(refusal).not.toContain('hunter2');
  expect(await runWith({ Query: kind.stalling, Timeout: 1 })).toContain('nothing came for 1 s');

  let isCut = false;
  const cutOnce = ({ done }: { done: number }) => {
    if (done > 0 && !isCut) server.cutReader();
    isCut ||= done > 0;
  };
  expect(await runWith({ Query: kind.endless }, cutOnce)).toMatch(/The query failed: .*connection/i);
  expect(await index.find('ticket')).toHaveLength(4);

  const { indexDir } = index.config;
  const files = readdirSync(indexDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { name } of files)
    expect(readFileSync(join(indexDir, name), 'latin1'), name).not.toMatch(/w0rd|hunter2/);
});
