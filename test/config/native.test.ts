// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a config names a variable
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../config/load.js';
import { importNativeConfig } from '../../config/native/import.js';
import { type Files, tempFolder, writeFiles } from '../support/folders.js';
import { mutations } from './mutations.js';

async function translate(content: string | Uint8Array, otherFiles: Files = {}) {
  const folder = tempFolder({ 'yandex.cfg': content, ...otherFiles });
  const { config, notes, errors } = await importNativeConfig(join(folder, 'yandex.cfg'));
  expect(errors).toEqual([]);
  return { config, settings: parse(config), notes: notes.map(({ line, message }) => `${line}: ${message}`) };
}

const FLAT = `! The museum
<Server>
  Port = 17001
  Threads: 4
</Server>
<collection>
  IndexDir ./index
  StartUrls : museum.test/, \\
      http://museum.test/shop/start.html
  Disallow /(cart|print)/|#
  <!-- Allow /
       nothing -->
  DefaultAreaOptions FindLinks IgnoreMetaRobots GetHttp:Polite
  <IndexedArea>
    HttpPrefix http://museum.test/shop/
    Options noindexfollow UpdateAll cp1251 Set kind="gift shop" UrlCaseFold
  </IndexedArea>
  <HttpOptions name='polite'>
    Timeout 20
    ProxyUrl robot:hunter2@proxy.test:3128
    <Authorization>
      UserName: robot
      UserPassword: hunter2 </Authorization>
    <Headers> From: Search <search@museum.test>
      Cookie: id=hunter2
    </Headers></HttpOptions>
  <Gallery/>
</Collection>
`;

test('the flat layout is translated', async () => {
  expect((await translate(FLAT)).settings).toEqual({
    Server: { Port: 17_001 },
    IndexDir: 'index',
    HttpOptions: {
      polite: {
        Timeout: 20,
        ProxyUrl: 'http://robot:${POLITE_PROXY_PASSWORD}@proxy.test:3128',
        Authorization: { UserName: 'robot', UserPassword: '${POLITE_PASSWORD}' },
        Headers: { From: 'Search <search@museum.test>', Cookie: '${POLITE_COOKIE}' },
      },
    },
    DefaultAreaOptions: {
      Options: ['IgnoreMetaRobots'],
      HttpOptions: 'Polite',
      Exclude: [{ Regex: '/(cart|print)/|#' }],
    },
    IndexedArea: [
      { StartUrls: ['http://museum.test/'] },
      {
        HttpPrefix: 'http://museum.test/shop/',
        StartUrls: ['http://museum.test/shop/start.html'],
        Options: ['NoindexFollow'],
        Update: 'All',
        Charset: 'windows-1251',
        Attributes: { kind: 'gift shop' },
      },
    ],
  });
});

test('what has no equivalent is listed with its line, and no password is shown', async () => {
  const { config, notes } = await translate(FLAT);
  expect(notes).toEqual([
    expect.stringMatching(/^4: Threads has no equivalent/),
    '16: UrlCaseFold in Options has no equivalent',
    expect.stringMatching(/^20: .*POLITE_PROXY_PASSWORD/),
    expect.stringMatching(/^23: .*POLITE_PASSWORD/),
    expect.stringMatching(/^25: .*POLITE_COOKIE/),
    '27: <Gallery> has no equivalent',
  ]);
  expect(config + notes.join()).not.toContain('hunter2');
});

test('the nested layout is translated from windows-1251, with Windows paths', async () => {
  const text = `<Server>
    WorkDir D:\\Поиск\\
    IPAddress 10.0.0.5
    <Authorization>
      UserName admin
      UserPassword hunter2
    </Authorization>
  </Server>
  <Collection id="docs" autostart="yes">
    IndexDir : index\\docs
    <DataSrc id="webds"><Webds>
      DefaultHttpPrefix http://intra.test
      <IndexedArea inherited="no">
        FilePrefix \\\\files\\Общие документы\\
        HttpPrefix /docs/
        Options FindDir
      </IndexedArea>
      <Extensions>
        text/html : .shtml, .tpl
      </Extensions>
    </Webds></DataSrc>
    <DocFormat>
      MimeType application/pdf
      Module pdf.dll
    </DocFormat>
  </Collection>`;
  const { settings, notes } = await translate(iconv.encode(text.replaceAll('\n', '\r\n'), 'windows-1251'));
  expect(settings).toEqual({
    Server: {
      Host: '10.0.0.5',
      Collection: 'docs',
      Users: [{ Name: 'admin', PasswordHash: '${ADMIN_PASSWORD_HASH}', Groups: ['admin'] }],
    },
    IndexDir: 'D:\\Поиск\\index\\docs',
    IndexedArea: [
      { Name: 'docs', HttpPrefix: 'http://intra.test/docs/', FilePrefix: '\\\\files\\Общие документы\\' },
    ],
    DocFormat: [{ MimeType: 'application/pdf' }, { MimeType: 'text/html', Extensions: ['shtml', 'tpl'] }],
  });
  expect(notes.join('\n')).toMatch(/^13: inherited of <IndexedArea> has no equivalent.*^24: Module has no/ms);
});

test('a data source may be in a file of its own', async () => {
  const main = '<Collection>\n<DataSrc id="webds">\nConfig C:\\old\\webds.cfg\n</DataSrc>\n</Collection>';
  const { settings } = await translate(main, { 'webds.cfg': '<Webds>\nStartUrls http://a.test/\n</Webds>' });
  expect(settings).toEqual({ IndexedArea: [{ StartUrls: ['http://a.test/'] }] });
});

test('several collections become named areas that keep their own defaults', async () => {
  const collection = (id: string, timeout: number) => `<Collection id="${id}">
    StartUrls http://${id}.test/
    DefaultAreaOptions GetHttp:web
    Disallow ${id}$
    <IndexedArea> HttpPrefix http://${id}.test/tags/ </IndexedArea>
    <HttpOptions name="web"> Timeout ${timeout} </HttpOptions>
  </Collection>\n`;
  const { config } = await translate(collection('a', 5) + collection('b', 9));
  const { areas } = await parseConfig(config, '/s.yml');
  expect(
    areas.map(({ name, http, exclude }) => [name, http.timeout, exclude.map(({ text }) => text)]),
  ).toEqual([
    ['a', 5, ['a$']],
    ['a', 5, ['a$']],
    ['b', 9, ['b$']],
    ['b', 9, ['b$']],
  ]);
});

test.each([
  [2, 'seconds', 2],
  [500, 'milliseconds', 0.5],
  [250_000, 'microseconds', 0.25],
])('Delay %d is read as %s, and the import says so', async (amount, unit, seconds) => {
  const { settings, notes } = await translate(
    `StartUrls a.test/\n<HttpOptions>\nDelay ${amount}\n</HttpOptions>`,
  );
  expect(settings.DefaultAreaOptions.HttpOptions).toEqual({ Delay: seconds });
  expect(notes).toEqual([expect.stringContaining(`3: Delay ${amount} was read as ${unit}`)]);
});

test('an overwritten key and an expression that JavaScript lacks are listed', async () => {
  const { notes } = await translate('StartUrls a.test/\nStartUrls b.test/\nDisallow [[:digit:]]+');
  expect(notes).toEqual([
    expect.stringMatching(/^1: .*line 2 overwrites/),
    expect.stringMatching(/^3: Disallow is left/),
  ]);
});

describe('broken syntax is refused with its line', () => {
  test.each([
    ['<Server>\n</Collection>', ':2: </Collection> cannot close <Server> of line 1'],
    ['\n<Server>\nPort 1', ':2: <Server> is never closed'],
    ['Port 1\n<!-- note', ':2: this comment is never closed'],
    ['</Server>', ':1: </Server> closes nothing'],
    ['<Collection id="a>', ':1: <Collection needs'],
    ['<A>'.repeat(10_000), 'nest more than 32 deep'],
  ])('%#', async (text, message) => {
    await expect(translate(text)).rejects.toThrow(message);
  });
});

test('a damaged file is translated, or refused with a line', async () => {
  const folder = tempFolder();
  const pieces = [...'<>/\\"=:#\n ,', '<!--', '-->', '</Headers>', '${', '__proto__', '<DataSrc>', 'Set '];
  const property = fc.asyncProperty(mutations(FLAT, pieces), async (text) => {
    writeFiles(folder, { 'yandex.cfg': text });
    await importNativeConfig(join(folder, 'yandex.cfg')).then(
      ({ errors }) => expect(errors.filter((error) => !/^server\.config\.yml:\d+: /.test(error))).toEqual([]),
      (error) => expect(error.message).toMatch(/yandex\.cfg:\d+: /),
    );
  });
  await fc.assert(property, { seed: 17_000, numRuns: Number(process.env.FUZZ_RUNS ?? 200) });
});

describe('a database', () => {
  const SOURCE = '<DataSource>\n Name news\n Module ypmysql.dll\n Config mysql.cfg\n</DataSource>';
  const LOGIN = 'HostName db.test\nPort 3307\nBaseName site\nUser reader\nPassword hunter2\n';

  test('with plain queries becomes an area with one, and its password is not copied', async () => {
    const { settings, config, notes } = await translate(SOURCE, {
      'mysql.cfg': `${LOGIN}UrlQuery SELECT n FROM news WHERE shown\nDocQuery SELECT title, lead, body FROM news WHERE n=$1`,
    });
    const Query =
      "SELECT n AS id, title AS title, CONCAT_WS('\\n\\n', lead, body) AS text FROM news WHERE shown";
    expect(settings.IndexedArea).toEqual([
      { Name: 'news', Sql: { Url: 'mysql://reader:${NEWS_PASSWORD}@db.test:3307/site', Query } },
    ]);
    expect(config + notes).not.toContain('hunter2');
  });

  test('gets an area for each section, and a note where its queries cannot be joined', async () => {
    const sections = `<A>\nUrlQuery: SELECT a, b FROM one\nDocQuery: SELECT concat('<p>', t) FROM one\n</A>
      <B>\nUrlQuery: SELECT id FROM two\nDocQuery: SELECT t FROM two WHERE id = $1 AND shown\nTemplate b.html\n</B>`;
    const { settings, notes } = await translate(`<DataSrc id="db">\n${LOGIN}${sections}\n</DataSrc>`);
    expect(settings.IndexedArea.map(({ Name, Sql }) => [Name, Sql.Query])).toEqual([
      ['db-1', "SELECT CONCAT_WS('/', a, b) AS id FROM one"],
      ['db-2', 'SELECT id AS id FROM two'],
    ]);
    expect(notes.filter((note) => note.includes('could not be made into one'))).toHaveLength(2);
    expect(notes.join()).toContain('Template has no equivalent');
  });
});
