// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a config names a variable
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { loadConfig, parseConfig } from '../../config/load.js';
import { DEFAULT_LIMITS } from '../../src/core/limits.js';
import { VERSION } from '../../src/core/package.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const AREA = 'IndexedArea:\n  - HttpPrefix: http://wiki.test/\n';

const parse = (text: string, environment = {}) => parseConfig(text, '/etc/yserver/s.yml', environment);

test('one area is a whole config', async () => {
  const config = await parse(AREA);
  expect(config).toMatchObject({
    indexDir: '/etc/yserver/workindex',
    server: { host: '127.0.0.1', port: 17_000, requireLogin: false },
    limits: DEFAULT_LIMITS,
    ocr: undefined,
    openSearch: undefined,
  });
  expect(config.areas).toMatchObject([
    {
      name: 'wiki.test',
      startUrls: ['http://wiki.test/'],
      index: true,
      follow: true,
      obeyMetaRobots: true,
      update: 'Changed',
      access: 'Everyone',
      accessIsExplicit: false,
      http: { timeout: 150, delay: 0, connections: 4, headers: { 'user-agent': `yserver/${VERSION}` } },
    },
  ]);
  expect(structuredClone(config)).toEqual(config);
});

test('a delay means one connection, unless Connections says otherwise', async () => {
  const connections = async (options: string) =>
    (await parse(`${AREA}    HttpOptions: ${options}`)).areas[0].http.connections;
  expect(await connections('{Delay: 0.5}')).toBe(1);
  expect(await connections('{Delay: 0.5, Connections: 2}')).toBe(2);
});

test("paths are relative to the config's folder", async () => {
  const config = await parse(`
    IndexDir: .\\data\\index
    IndexedArea: {FilePrefix: ../share, HttpOptions: {CaFile: ca.pem}}
    DocFormat: {MimeType: a/b, Module: ./b.mjs}
    Ocr: {Command: bin/tesseract}
    Server: {Logo: logo.png, Tls: {CertFile: c.pem, KeyFile: /k.pem}}`);
  expect(config).toMatchObject({
    indexDir: '/etc/yserver/data/index',
    areas: [{ folder: '/etc/share', http: { caFile: '/etc/yserver/ca.pem' } }],
    docFormats: [{ module: '/etc/yserver/b.mjs' }],
    ocr: { command: '/etc/yserver/bin/tesseract' },
    server: { logo: '/etc/yserver/logo.png', tls: { certFile: '/etc/yserver/c.pem', keyFile: '/k.pem' } },
  });
});

test("text stays as typed, but a module's Config keeps its types", async () => {
  const config = await parse(`${AREA}    Name: 2024
    Attributes: {version: 1.10, public: no}
    HttpOptions: {Authorization: {UserName: true, UserPassword: 007}}
DocFormat: {MimeType: a/b, Module: b.mjs, Config: {Rate: 1.5, strict: true, code: '007'}}`);
  expect(config.areas[0]).toMatchObject({
    name: '2024',
    attributes: { version: ['1.10'], public: ['no'] },
    http: { authorization: { userName: 'true', userPassword: '007' } },
  });
  expect(config.docFormats[0].config).toEqual({ Rate: 1.5, strict: true, code: '007' });
});

test('${NAME} reads the environment in any value, and what it reads is never YAML', async () => {
  const secret = 'a: [b] #${HOST} $&';
  const config = await parse(
    `# \${UNSET} in a comment is nothing
    Server: {Port: \${PORT}, RequireLogin: \${LOGIN}, Title: $\${PORT}}
    StartUrls: [http://\${HOST}/]
    DefaultAreaOptions: {HttpOptions: {Authorization: {Token: '\${SECRET}'}}}`,
    { PORT: '8080', LOGIN: 'yes', HOST: 'wiki.test', SECRET: secret },
  );
  expect(config.server).toMatchObject({ port: 8080, requireLogin: true, title: '${PORT}' });
  expect(config.areas[0]).toMatchObject({
    prefix: 'http://wiki.test/',
    http: { authorization: { token: secret } },
  });
});

test('anchors and merges work', async () => {
  const config = await parse(`
    IndexedArea:
      - &first {FilePrefix: /a, Access: [hr]}
      - {<<: *first, FilePrefix: /b}`);
  expect(config.areas[1]).toMatchObject({ folder: '/b', access: ['hr'] });
});

describe('these say the same', () => {
  test.each([
    ['    Options: [NoindexFollow, IgnoreMetaRobots]', '    options: noindexfollow IGNOREMETAROBOTS'],
    ['    Access: [hr, Domain Users]', '    Access: hr, Domain Users'],
    ['    Access: Everyone', '    Access: [everyone]'],
    ['    Exclude: [tmp/]', '    Exclude: tmp/'],
    ['', '    Exclude:\nServer:\nLimits:'],
    [
      '    HttpOptions: {Headers: {User-Agent: A}}',
      '    HttpOptions: MY\nHttpOptions: {my: {headers: {USER-AGENT: A}}}',
    ],
    ['Limits: {DocumentSize: 1572864}', 'Limits: {DocumentSize: 1.5 MB}'],
    ['Ocr: {Languages: [rus, eng]}', 'OCR: on'],
    ['', 'Ocr: false'],
    ['Synonyms: [[leave, day off]]', 'Synonyms: leave, day off'],
    ['Synonyms: [[leave, day off]]', 'Synonyms: [leave, day off]'],
    ['Synonyms: [[leave, day off]]', 'Synonyms: {leave: day off}'],
    [
      'DocFormat: [{MimeType: text/html, Extensions: [a, b]}]',
      "DocFormat: {MimeType: Text/HTML, Extensions: '.A, *.b'}",
    ],
    ['Server: {CorsOrigins: [https://a.test]}', 'Server: {CorsOrigins: https://A.test:443/}'],
  ])('%j and %j', async (clean, typed) => {
    expect(await parse(AREA + typed)).toEqual({
      ...(await parse(AREA + clean)),
      editedAt: expect.any(Number),
      digest: expect.any(String),
    });
  });
});

describe('a config reads the same when saved', () => {
  const clean = 'IndexedArea:\n  - FilePrefix: ./Общие документы/\n    Name: отдел\n    Exclude: [архив/]\n';
  test.each([
    ['with a byte-order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['with CR alone', clean.replaceAll('\n', '\r')],
    ['in UTF-16', iconv.encode(clean, 'utf-16le', { addBOM: true })],
    ['in big-endian UTF-16', iconv.encode(clean, 'utf-16be', { addBOM: true })],
    ['in windows-1251', iconv.encode(clean, 'windows-1251')],
    ['with no final slash', clean.replace('документы/', 'документы')],
    ['with backslashes', clean.replace('./Общие документы/', '.\\Общие документы\\')],
    ['with tabs after colons and at line ends', clean.replaceAll(': ', ':\t').replaceAll('\n', ' \t\n')],
    ['with no-break spaces from a web page', clean.replace(/(?<=[\n :-]) /g, '\u00a0')],
    ['with tabs for indents', clean.replaceAll('  ', '\t')],
    ['with keys in capitals', clean.replace(/[A-Za-z]+:/g, (key) => key.toUpperCase())],
  ])('%s', async (_, content) => {
    const folder = tempFolder({ 's.yml': clean });
    const expected = await loadConfig(join(folder, 's.yml'));
    writeFiles(folder, { 's.yml': content });
    expect(await loadConfig(join(folder, 's.yml'))).toEqual({
      ...expected,
      editedAt: expect.any(Number),
      digest: expect.any(String),
    });
    expect(expected.areas[0].folder).toBe(join(folder, 'Общие документы'));
  });
});
