// Makes test/fixtures/format-N, a small index of the current format that every later release must open.
// Run it after `npm run build`, once for each new format. The fixture of a released format is never remade.
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseConfig } from '../dist/config/load.js';
import { runIndex } from '../dist/indexers/run/run-index.js';
import { backUp } from '../dist/indexers/upkeep/backup.js';
import { FORMAT_VERSION } from '../dist/src/catalog/schema.js';

const ORIGIN = 'http://www.example.test';

const page = (title, body, language = 'en') => `<html lang="${language}"><title>${title}</title>${body}`;
const leave = page(
  'Отпуска',
  '<h1>Ежегодный отпуск</h1><p>Заявления подают за две недели. Ответ придёт почтой.',
  'ru',
);
const links = { leave: 'Holidays', 'leave-copy': 'Copy', parking: 'Cars', moved: 'Old', canteen: 'Lunch' };
const anchors = Object.entries(links).map(([path, text]) => `<a href="/${path}">${text}</a>`);
const pages = {
  '/': page('Intranet', anchors.join(' ')),
  '/leave': leave,
  '/leave-copy': leave,
  '/parking': page('Parking', '<p>The obsolete rules.'),
  '/canteen': page('Canteen', '<p>Soup is served at noon in room B-12.'),
};

const target = `test/fixtures/format-${FORMAT_VERSION}`;
if (existsSync(target))
  throw new Error(`${target} exists. Delete it first if its format was never released.`);

// As the site's proxy, this server may have any port, and the index still gets lasting URLs.
const proxy = createServer((request, response) => {
  const html = pages[new URL(request.url, ORIGIN).pathname];
  response.writeHead(html ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(html);
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');

const area = { Name: 'site', HttpPrefix: `${ORIGIN}/`, Attributes: { department: 'hr' } };
const HttpOptions = { ProxyUrl: `http://127.0.0.1:${proxy.address().port}` };
const folder = mkdtempSync(join(tmpdir(), 'yserver-fixture-'));
const settings = JSON.stringify({ IndexedArea: { ...area, HttpOptions } });
const config = await parseConfig(settings, join(folder, 'server.config.yml'));

await runIndex(config);
// A second run leaves a deleted document behind.
pages['/parking'] = page('Parking', '<p>Permits are renewed in March.');
await runIndex(config);
proxy.close();

const backup = await backUp(config, join(folder, 'backup'));
mkdirSync(target, { recursive: true });
cpSync(backup.folder, join(target, 'index'), { recursive: true });
writeFileSync(join(target, 'site.json'), `${JSON.stringify({ area, pages }, null, 2)}\n`);
rmSync(folder, { recursive: true });
