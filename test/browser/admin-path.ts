import { join } from 'node:path';
import { expect } from 'vitest';
import { hashPassword } from '../../src/http/access/passwords.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { runJson } from '../support/cli.js';
import { writeFiles } from '../support/folders.js';
import { follow, openTabIn, textOf } from './both-browsers.js';

const FILES = {
  'share/leave.html': html('Annual leave', '<p>Ask your manager two weeks ahead.</p>'),
  'share/canteen.html': html('Canteen', '<p>Soup is served at noon.</p>'),
  'other/old.txt': 'Archive',
};

async function submit(tab, form: string, field: string, text: string) {
  await tab.type(`${form} [name=${field}]`, text);
  await follow(tab, `${form} button`);
}

/** An administrator runs one area, has a file explained, and cures two queries that found nothing. */
export async function walkAdminPath(browser: string, settings = {}) {
  const Users = { Name: 'olga', PasswordHash: await hashPassword('open sesame'), Groups: ['admin'] };
  const IndexedArea = [SHARE, { Name: 'other', FilePrefix: 'other', Access: 'Everyone' }];
  const site = await serveIntranet(FILES, { IndexedArea, Server: { Users }, ...settings });
  const titles = async (text) =>
    (await site.get('/search', { text })).json().results.map(({ title }) => title);
  const eventually = (read) => expect.poll(read, { timeout: 60_000 });
  const tab = await openTabIn(browser);
  await tab.goto(`${site.url}/admin?lang=en`);
  await tab.type('main input:not([type=hidden])', 'olga');
  await submit(tab, 'main form:has([type=password])', 'password', 'open sesame');

  writeFiles(site.folder, { 'share/new.txt': 'Zeppelin', 'other/unasked.txt': 'Balloon' });
  await follow(tab, '.areas li:first-child button');
  await tab.waitForSelector('.areas button');
  expect(await textOf(tab, '.counts > div')).toBe('Added1');
  await eventually(() => titles('zeppelin')).toHaveLength(1);
  expect(await titles('balloon')).toEqual([]);
  await submit(tab, '#explain', 'url', 'NEW.txt');
  expect(await textOf(tab, '.verdict .badge')).toBe('Indexed');

  expect([await titles('vacation'), await titles('lunch')]).toEqual([[], []]);
  await tab.goto(`${site.url}/admin?view=queries&lang=en`);
  await follow(tab, '#missed [aria-label="Improve: vacation"]');
  await submit(tab, '[action*=synonym]', 'synonym', 'annual leave');
  await eventually(() => titles('vacations')).toEqual(['Annual leave']);
  expect(await textOf(tab, '#missed .badge')).toBe('Improved');

  await follow(tab, '#missed [aria-label="Improve: lunch"]');
  await submit(tab, '[action*=best-bet]', 'url', join(site.folder, 'share/canteen.htm'));
  expect(await textOf(tab, '[role=alert]')).toContain('no such document');
  await tab.$eval('[action*=best-bet] [name=url]', (field) => {
    field.value += 'l';
  });
  await follow(tab, '[action*=best-bet] button');
  await eventually(() => titles('lunch')).toEqual(['Canteen']);

  await follow(tab, '[aria-label^="Remove: vacation"]');
  await eventually(() => titles('vacation')).toEqual([]);
  const inAnotherProcess = await runJson(['search', 'lunch'], { cwd: site.folder });
  expect(inAnotherProcess.results).toMatchObject([{ title: 'Canteen', pinned: true }]);
}
