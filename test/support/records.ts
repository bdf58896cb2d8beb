import { expect } from 'vitest';
import { sqlSource } from '../../indexers/records/sql-source.js';
import { openSearcher } from '../../src/search/searcher.js';
import { tempFolder } from './folders.js';
import { TestIndex } from './indexing.js';

/** The titles of what a member of these groups finds, in order. */
export async function titlesFor({ config }: TestIndex, text: string, groups: string[]): Promise<string[]> {
  const searcher = await openSearcher(config);
  try {
    return (await searcher.search({ text }, groups)).results.map(({ title }) => title).sort();
  } finally {
    await searcher.close();
  }
}

export const TICKETS =
  'SELECT id, subject AS title, body AS text, link AS url, changed AS modified, team AS access, status FROM tickets';

/** What every kind of database must do. `execute` runs SQL in it with the right to write. */
export async function checkTickets(Url: string, execute: (sql: string) => unknown, folder = tempFolder()) {
  await execute(`
    CREATE TABLE tickets (id BIGINT, subject TEXT, body TEXT, link TEXT, changed TIMESTAMP, team TEXT, status TEXT);
    INSERT INTO tickets VALUES
      (9007199254740992, 'Printer', 'ticket: закончился тонер', 'https://desk.test/t/1#top', '2026-03-05 12:00:00', 'it, hr', 'open'),
      (9007199254740993, 'Salary', 'ticket about pay', NULL, '2026-03-06 12:00:00', 'hr', 'closed'),
      (3, 'Orphan', 'ticket of no team', 'javascript:alert(1)', '2026-03-07 12:00:00', NULL, NULL),
      (4, 'Blank', 'ticket of a blank team', '', '2026-03-08 12:00:00', '', 'open')`);
  const areaWith = (Query: string) => ({
    IndexedArea: { Name: 'tickets', Sql: { Url, Query }, Access: 'Everyone' },
  });
  const index = await TestIndex.create('source://tickets/', areaWith(`${TICKETS};`), folder);
  expect(await sqlSource.check?.(index.config.areas[0])).toBe(
    'the query gives id, title, text, url, modified, access, status',
  );
  const first = await index.run();
  expect(first.areas[0].problems).toEqual([]);
  expect(first).toMatchObject({ added: 4, notes: [expect.stringContaining('no web address: 1')] });
  expect(await index.results('тонера status:open')).toMatchObject([
    { title: 'Printer', url: 'https://desk.test/t/1#top', modified: new Date('2026-03-05 12:00').toJSON() },
  ]);
  expect(await titlesFor(index, 'ticket', ['hr'])).toEqual(['Printer', 'Salary']);
  expect(await titlesFor(index, 'ticket', [])).toEqual([]);

  await execute(`
    UPDATE tickets SET body = 'ticket: paper jam' WHERE subject = 'Printer';
    UPDATE tickets SET team = 'it' WHERE subject = 'Salary';
    DELETE FROM tickets WHERE id = 3;
    INSERT INTO tickets VALUES (5, 'Chair', 'ticket', NULL, '2026-03-09 12:00:00', '["hr"]', 'open')`);
  expect(await index.run()).toMatchObject({ added: 1, updated: 1, removed: 1, unchanged: 2, complete: true });
  expect(await titlesFor(index, 'ticket', ['hr'])).toEqual(['Chair', 'Printer']);

  for (const [query, problem] of [
    ['SELECT id FROM nowhere', /nowhere/],
    ['SELECT subject FROM tickets', /no column named id, only subject/],
    ['DELETE FROM tickets RETURNING id', /read.?only/i],
    [`${TICKETS} WHERE id < 0`, /unexpectedly empty/],
  ] as const) {
    await index.configure(areaWith(query));
    const [{ removed, problems }] = (await index.run()).areas;
    expect({ removed, problems }, query).toEqual({ removed: 0, problems: [expect.stringMatching(problem)] });
  }
  await index.configure(areaWith(TICKETS));
  expect(await index.run()).toMatchObject({ unchanged: 4, complete: true });
  return { index, areaWith };
}
