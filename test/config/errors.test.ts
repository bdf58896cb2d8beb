// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how a config names a variable
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig, parseConfig } from '../../config/load.js';
import { tempFolder } from '../support/folders.js';

const AREA = 'IndexedArea:\n  - HttpPrefix: http://wiki.test/\n';

async function errorOf(text: string) {
  const error = await parseConfig(text, '/etc/s.yml', {}).then(
    () => expect.unreachable('the config was accepted'),
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ kind: 'usage', code: 'invalid-config' });
  return error.message;
}

describe('a mistake is named with its file, line and key', () => {
  test.each([
    [`${AREA}    Exlude: [a]`, '3: IndexedArea.Exlude is an unknown key; the nearest valid one is Exclude'],
    [`${AREA}server:\n  prot: 1`, '4: Server.prot is an unknown key; the nearest valid one is Port'],
    ['IndexedAreas: []', '1: IndexedAreas is an unknown key; the nearest valid one is IndexedArea'],
    [`\`\`\`yaml\n${AREA}\`\`\`\n`, '1: this line is a code fence of Markdown'],
    [`${AREA}Port: 80`, '(this one belongs under Server)'],
    [`${AREA}    Timeout: 5`, '(this one belongs under HttpOptions'],
    [`${AREA}    HttpOptions:\n      Timout: 5`, '4: IndexedArea.HttpOptions.Timout is an unknown key'],
    [`${AREA}    Exclude:\n      - a\n      - Regexp: b`, '5: IndexedArea.Exclude.Regexp is an unknown key'],
    [
      `${AREA}    Exclude:\n      - a\n      - Regex: '('`,
      '5: IndexedArea.Exclude.Regex is not a valid regular',
    ],
    [
      `${AREA}    Options:\n      - IndexFollow\n      - NoindexFolow`,
      '5: IndexedArea.Options must be one of',
    ],
    [`${AREA}    Options: [NoindexFolow]`, 'the nearest is NoindexFollow'],
    [`${AREA}    Options: [IndexFollow, NoindexFollow]`, '3: IndexedArea.Options has both IndexFollow and'],
    [
      `${AREA}    HttpOptions: myhtp\nHttpOptions: {myhttp: {}}`,
      '3: IndexedArea.HttpOptions names no known set',
    ],
    [`${AREA}    Charset: russian`, '3: IndexedArea.Charset is not a known encoding'],
    [`${AREA}    Content: 'main >> ['`, '3: IndexedArea.Content is not a valid CSS selector'],
    [`${AREA}    Remove: 'p:nosuch'`, '3: IndexedArea.Remove is not a valid CSS selector'],
    [`${AREA}    Attributes: {1st: a}`, '3: IndexedArea.Attributes.1st must be one word'],
    [`${AREA}    Attributes:\n      a:`, '4: IndexedArea.Attributes.a needs a value'],
    [
      `${AREA}    StartUrls: http://other.test/`,
      '3: IndexedArea.StartUrls has http://other.test/, which is outside',
    ],
    [
      `${AREA}  - HttpPrefix: HTTP://WIKI.test\n    Name: b`,
      '3: IndexedArea has the same prefix as the area on line 2',
    ],
    [`${AREA}  - Name: b`, '3: IndexedArea needs an HttpPrefix, a FilePrefix or StartUrls'],
    [`${AREA}  - HttpPrefix: wiki.test`, '3: IndexedArea.HttpPrefix must be a full URL'],
    [`${AREA}  - HttpPrefix: http://a.test/*`, '3: IndexedArea.HttpPrefix takes no "*"'],
    [`${AREA}  - FilePrefix: http://a.test/`, '3: IndexedArea.FilePrefix must be a folder'],
    [`${AREA}  - FilePrefix: "C:\\temp\\new"`, '3: IndexedArea.FilePrefix holds a control character'],
    [`${AREA}  - FilePrefix: "C:\\docs"`, '3: a backslash is an escape inside double quotes'],
    [`${AREA}  - /srv/share`, '3: IndexedArea must be a section'],
    [`${AREA}Server:\n  Port: 70000`, '4: Server.Port must be at most 65535'],
    [`${AREA}Server:\n  Port: http`, '4: Server.Port must be a number'],
    [`${AREA}Server:\n  Port: 1\n  PORT: 2`, '5: Server.PORT is given twice'],
    [`${AREA}Server:\n  Port: 1\n  Port: 2`, '5: this key is given twice'],
    [`${AREA}Server:\n  Tls:\n    CertFile: a.pem`, '4: Server.Tls.KeyFile is required'],
    [`${AREA}Server:\n  RequireLogin: maybe`, '4: Server.RequireLogin must be true or false'],
    [`${AREA}Server:\n  Users:\n    Name: anna`, '4: Server.Users needs a PasswordHash or a Token'],
    [`${AREA}Server:\n  TrustedProxy: {Addresses: proxy}`, '4: Server.TrustedProxy.Addresses must be an IP'],
    [
      `${AREA}Server:\n  TrustedProxy: {Addresses: 10.0.0.0/40}`,
      '4: Server.TrustedProxy.Addresses must be an IP',
    ],
    [
      `${AREA}Server:\n  Users:\n  - {Name: a, Token: t}\n  - {Name: b, Token: t}`,
      '6: Server.Users.Token is taken by another user',
    ],
    [`${AREA}Server:\n  RequireLogin:`, '4: Server.RequireLogin needs a value'],
    ['IndexedArea:\n  FilePrefix: a\n  Access: #hr', '3: IndexedArea.Access needs a value'],
    [`${AREA}Server:\n  CorsOrigins: site.test`, '4: Server.CorsOrigins must be a full URL'],
    [`${AREA}HttpOptions:\n  Timeout: 5`, '4: HttpOptions.Timeout must be a named set'],
    [`${AREA}HttpOptions:\n  a:\n    Delay: 500ms`, '5: HttpOptions.a.Delay must be a number of seconds'],
    [
      `${AREA}HttpOptions:\n  a:\n    Headers: {From: "a\\nb"}`,
      '5: HttpOptions.a.Headers.From must be one line',
    ],
    [`${AREA}Limits: {DocumentSize: huge}`, '3: Limits.DocumentSize must be a size'],
    [`${AREA}Schedule: nightly`, '3: Schedule must be a cron line'],
    [`${AREA}Ocr: {Language: rus}`, '3: Ocr.Language is an unknown key; the nearest valid one is Languages'],
    [`${AREA}Synonyms:\n  - a, b\n  - c`, '5: Synonyms needs at least two'],
    [`${AREA}DocFormat:\n  MimeType: a/b\n  Command: cat {file}`, '5: DocFormat.Command must be a list'],
    [`${AREA}IndexDir: \${NOWHERE}`, '3: the environment variable NOWHERE is not set'],
    [`${AREA}IndexDir: \${A:-b}`, '3: write ${NAME} for a variable'],
    [`${AREA}    Exclude: [*.bak]`, '3: a value cannot begin with "*"'],
    [`${AREA}    Exclude:\n      - !keep.txt`, '4: a value cannot begin with "!"'],
    [`${AREA}Server:\n\tPort: 1`, '4: this line is indented with tabs'],
    [`${AREA}---\nServer: {}`, '3: a second YAML document'],
    ['', '1: IndexedArea is required'],
    ['# nothing yet\nServer:\n', '1: IndexedArea is required'],
    ['- a', '1: The config must be a section'],
  ])('%j', async (text, expected) => {
    const message = await errorOf(text);
    expect(message).toMatch(/^\/etc\/s\.yml:\d+: .+$/);
    expect(message).toContain(expected);
  });
});

test('several mistakes are listed together, in the order of the file', async () => {
  const message = await errorOf(`Server: {Port: x}\n${AREA}    Updat: New`);
  expect(message.split('\n').map((line) => line.split(' ')[0])).toEqual(['/etc/s.yml:1:', '/etc/s.yml:4:']);
});

describe('an error never shows a secret', () => {
  const withLogin = (line: string) => `${AREA}    HttpOptions:\n      Authorization:\n        ${line}`;
  test.each([
    withLogin('UserPassword: hunter2'),
    withLogin('UserPassword: *hunter2'),
    withLogin('UserPassword: !hunter2'),
    withLogin('UserPassword: &hunter2'),
    withLogin('UserPassword: @hunter2'),
    withLogin('UserPassword: |hunter2'),
    withLogin('UserPassword: "hunter2\\x"'),
    withLogin('UserPassword: a: hunter2'),
    withLogin('UserPassword: [hunter2]'),
    withLogin('UserPasword: hunter2'),
    withLogin('{UserName: a, UserPassword:hunter2}'),
    withLogin('Scheme: hunter2'),
    'StartUrls: http://robot:hunter2@wiki.test/',
    `${AREA}    HttpOptions: {ProxyUrl: 'socks://robot:hunter2@proxy.test'}`,
  ])('%j', async (text) => {
    expect(await errorOf(text)).not.toContain('hunter2');
  });
});

test('a missing config says how to make one', async () => {
  await expect(loadConfig(join(tempFolder(), 'none.yml'))).rejects.toThrow(
    /none\.yml: no such file.*yserver init/,
  );
});

test('a native config is sent to import-config', async () => {
  const folder = tempFolder({ 'yandex.cfg': '<Server>\r\n  Port 17000\r\n</Server>\r\n' });
  await expect(loadConfig(join(folder, 'yandex.cfg'))).rejects.toThrow('yserver import-config');
});

test('the name of an area loses the spaces that were pasted with it', async () => {
  const { areas } = await parseConfig(`${AREA}    Name: \u00a0wiki\u00a0`, '/etc/s.yml', {});
  expect(areas[0].name).toBe('wiki');
});

test('an unknown key that is near no valid one gets no hint', async () => {
  expect(await errorOf(`${AREA}Pin: yes`)).toBe('/etc/s.yml:3: Pin is an unknown key');
});
