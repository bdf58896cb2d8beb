// One share with a little of everything that the pages show.
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { hashPassword } from '../../src/http/access/passwords.js';
import { html, manyFiles, serveIntranet } from '../http/intranet.js';
import { column, pdf } from '../parsers/office/samples.js';
import { tempFolder } from '../support/folders.js';

export const PHONE = { width: 320, height: 640 };
export const DESKTOP = { width: 1440, height: 900 };
export const PASSWORD = 'open sesame';
export const MANUAL_PAGES = 70;

const POLICY = 'Каждый сотрудник имеет право на ежегодный оплачиваемый отпуск. График утверждает директор.';
const FILLER = 'The committee met again and went through the remaining items of the agenda once more';

/** Longer than one page of a stored copy. Each page has "valve" once, and page 62 "boiler valve". */
function manual() {
  const pages = Array.from({ length: MANUAL_PAGES }, (_, index) => {
    const filler = Array.from({ length: 40 }, (_, line) => `${FILLER} ${index * 100 + line}.`);
    const topic = index === 61 ? 'Open the boiler valve slowly.' : `Check valve ${index + 1} in spring.`;
    return column([...filler.slice(0, 20), '', topic, '', ...filler.slice(20)]);
  });
  return pdf(pages);
}

function mailbox() {
  const head = 'From: Anna Petrova <anna@example.test>\nSubject: Kayak trip\nMessage-ID: <1@example.test>';
  return `From anna@example.test Mon Mar  2 10:00:00 2026\n${head}\n\nThe kayak leaves at nine.\n`;
}

/** The notes are of 2001 to 2024, one a year, and those of the 2000s have a second. */
export async function serveCompany(settings = {}) {
  const edition = (more) => html('Положение об отпусках', `<p>${POLICY} ${more}`);
  const share = tempFolder({
    'rules.html': html(
      'Parking rules',
      `<h2>Permits</h2><p>A parking permit is free.</p>${`<p>${FILLER}.</p>`.repeat(60)}<h2>Towing charges</h2><p>Parking ends at ten.</p>`,
    ),
    'markup.html': html('Using &lt;dialog&gt;', '<p>&lt;button&gt;checkout&lt;/button&gt;</p>'),
    'cut.docx': 'PK\x03\x04 cut short',
    'manual.pdf': manual(),
    'budget.xlsx': readFileSync('test/fixtures/office/budget.xlsx'),
    'prices.csv': 'Item,Price,Stock\nCanoe,900,2\nPaddle,40,12\n',
    'kayak.exe': 'MZ\x90\x00',
    'kayak.mbox': mailbox(),
    'gone.txt': 'Zeppelin hangar',
    'Кадры/2019/отпуск.html': edition('Переноса нет.'),
    'Кадры/2026/отпуск.html': edition('Перенос согласуют заранее.'),
    'Кадры/2026/Архив/отпуск.html': edition('Перенос согласуют заранее.'),
    ...manyFiles('Заметки', 24, 'Parking space'),
    ...manyFiles('Заметки/Старые', 9, 'Old parking space'),
  });
  const date = (path, year) => utimesSync(join(share, path), new Date(), new Date(`${year}-12-31T23:30Z`));
  for (let number = 1; number <= 24; number++) date(`Заметки/note-${number}.txt`, 2000 + number);
  for (let number = 1; number <= 9; number++) date(`Заметки/Старые/note-${number}.txt`, 2000 + number);

  const Server = {
    Users: { Name: 'olga', PasswordHash: await hashPassword(PASSWORD), Groups: ['hr', 'admin'] },
  };
  const ticket = { id: 7, title: 'Kayak repair', text: 'The kayak leaks.', attributes: { status: 'open' } };
  const site = await serveIntranet(
    {
      'hr/pay.txt': 'Salaries',
      'tickets.mjs': `export async function* scan() { yield ${JSON.stringify(ticket)}; }`,
    },
    {
      IndexedArea: [
        { Name: 'share', FilePrefix: share, Access: 'Everyone', DisplayPrefix: '\\\\server\\share' },
        { Name: 'hr', FilePrefix: 'hr', Access: 'hr' },
        { Name: 'tickets', Source: { Module: './tickets.mjs', Symbol: 'scan' }, Access: 'Everyone' },
      ],
      BestBets: { Queries: 'checkout', Url: `file://${share}/rules.html` },
      Server,
      ...settings,
    },
  );
  return {
    ...site,
    share,
    Server,
    shareUrl: (path) => `${site.config.areas[0].prefix}${path}`,
    link: (path, query = {}) => `${site.url}/${path}?${new URLSearchParams(query)}`,
  };
}

/** A page with the widget in a low, dark header, under a policy that allows only its tag and its requests. */
export function widgetPage(server: string, language: string) {
  const policy = `default-src 'none'; script-src 'nonce-n'; style-src 'nonce-n'; connect-src ${server}; require-trusted-types-for 'script'`;
  const style = `body { margin: 0; font-family: sans-serif }
    header { display: flex; align-items: center; justify-content: end; height: 60px; padding: 0 12px;
      overflow: hidden; background: #123; color: #fff }
    header > * { min-width: 0 }`;
  const body = `<!doctype html><html lang="${language}"><meta charset="utf-8"><title>Wiki</title>
    <meta name="viewport" content="width=device-width"><style nonce="n">${style}</style>
    <header><script nonce="n" src="${server}/widget.js"></script></header><main><h1>Wiki</h1></main>`;
  return { headers: { 'content-type': 'text/html', 'content-security-policy': policy }, body };
}
