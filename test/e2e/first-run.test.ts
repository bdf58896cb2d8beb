import { expect, test } from 'vitest';
import { runCli, runJson } from '../support/cli.js';
import { crawlerFor } from '../support/crawler.js';
import { tempFolder } from '../support/folders.js';
import { page, startSite } from '../support/site.js';

test('a file that is not read is explained under its readable name, with what would read it', async () => {
  const cwd = tempFolder({
    'server.config.yml': 'IndexedArea: { FilePrefix: share }',
    'share/Скан договора.JPG': 'x',
    'share/plan.dwg': 'x',
  });
  const { stdout } = await runCli(['index'], { cwd });
  expect(stdout).toMatch(/Files found by name only.*: 2\./);
  const explained = await runCli(['explain', 'share/Скан договора.JPG'], { cwd });
  expect(explained.stdout).toMatch(/^URL: .*\/Скан договора\.JPG$/m);
  expect(explained.stdout).toContain('switch on Ocr');
});

test('a run that leaves an area with no document says so, unless the area is not to be indexed', async () => {
  const banned = await startSite({ '/robots.txt': 'User-agent: *\nDisallow: /', '/': page('Home') });
  expect(await crawlerFor({ HttpPrefix: banned.url() }).index()).toMatchObject({
    status: 0,
    report: expect.stringContaining(`Nothing under ${banned.url()} is in the index`),
  });

  const open = await startSite({ '/': page('Home', '/lost') });
  for (const Options of ['IndexFollow', 'NoindexFollow']) {
    const { report } = await crawlerFor({ HttpPrefix: open.url(), Options }).index();
    expect(report).not.toContain('Nothing under');
  }
});

test("a share's patterns hold in a subfolder that has URLs of its own", async () => {
  const names = ['a.txt', 'a.md', 'a.bak.txt', 'old/a.txt', 'new/old/a.txt', 'own.txt'];
  const cwd = tempFolder({
    ...Object.fromEntries(names.map((name) => [`share/Кадры/${name}`, name])),
    'server.config.yml': `
      IndexedArea:
        - { FilePrefix: share, Include: '*.txt', Exclude: ['*.bak.txt', Кадры/old/] }
        - { FilePrefix: share/Кадры, HttpPrefix: 'http://hr.example.test/', Exclude: /own.txt }`,
  });
  await runCli(['index'], { cwd });
  expect((await runCli(['urls'], { cwd })).stdout).toBe(
    'http://hr.example.test/a.txt\nhttp://hr.example.test/new/old/a.txt\n',
  );
});

test.each([
  ['\\\\FILES\\common\\hr\\план #1.txt', /^file:.*\/share\/hr\/%D0%BF%D0%BB%D0%B0%D0%BD%20%231\.txt$/],
  ['wiki.example.test/hr?id=1', /^http:\/\/wiki\.example\.test\/hr\?id=1$/],
  ['other.example.test/hr', /^file:/],
])('explain takes an address as people copy it: %s', async (typed, url) => {
  const cwd = tempFolder({
    'server.config.yml': `
      IndexedArea:
        - { FilePrefix: share, DisplayPrefix: '\\\\files\\common' }
        - { HttpPrefix: 'http://wiki.example.test/' }`,
  });
  expect((await runJson(['explain', typed], { cwd })).url).toMatch(url);
});

test('a file is found by the words that its name runs together', async () => {
  const cwd = tempFolder({
    'server.config.yml': 'IndexedArea: { FilePrefix: share }',
    'share/Отчёт2025.txt': 'x',
    'share/AnnualReport.txt': 'x',
  });
  await runCli(['index'], { cwd });
  for (const query of ['+отчеты +2025', 'отчет2025', '"annual report"', 'annualreport']) {
    expect(await runJson(['search', query], { cwd }), query).toMatchObject({ total: 1, correction: null });
  }
});
