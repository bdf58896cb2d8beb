// Needs Debian's tinyproxy, nginx and openssl.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { crawlerFor } from '../support/crawler.js';
import { writeFiles } from '../support/folders.js';
import { page } from '../support/site.js';
import { freePort, makeCertificates, serverFolder, startDaemon } from './daemons.js';

const KEY_PASSWORD = 'sesame';
/** The proxy makes its own connections from this address, so the site's log shows what went through it. */
const PROXY_ADDRESS = '127.0.0.7';

async function startNginx(scheme: string, settings = '') {
  const port = await freePort();
  const folder = serverFolder({
    'site/index.html': page('Home', '/a.html'),
    'site/a.html': page('Linked'),
    'site/b.html': page('Listed'),
    'site/robots.txt': 'User-agent: *\nDisallow: /private',
    'site/sitemap.xml': '<urlset><url><loc>/b.html</loc></url></urlset>',
  });
  makeCertificates(folder, KEY_PASSWORD);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path temp;`,
  );
  writeFiles(folder, {
    'nginx.conf': `daemon off; pid nginx.pid; events {}
      http {
        ${temporary.join(' ')}
        log_format short '$remote_addr $uri $http_proxy_authorization';
        access_log access.log short;
        server {
          listen 127.0.0.1:${port} ${scheme === 'https' ? 'ssl' : ''};
          ssl_certificate server.pem; ssl_certificate_key server.key; ${settings}
          root site; gzip on;
        }
      }`,
  });
  await startDaemon(port, 'nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  return {
    url: `${scheme}://127.0.0.1:${port}/`,
    file: (name) => join(folder, name),
    log: () => readFileSync(join(folder, 'access.log'), 'utf8').trim().split('\n'),
  };
}

async function startTinyproxy(): Promise<string> {
  const port = await freePort();
  const settings = `Port ${port}\nListen 127.0.0.1\nBind ${PROXY_ADDRESS}\nTimeout 60\nBasicAuth robot gate-key\n`;
  const folder = serverFolder({ 'tinyproxy.conf': settings });
  await startDaemon(port, 'tinyproxy', ['-d', '-c', join(folder, 'tinyproxy.conf')]);
  return `127.0.0.1:${port}`;
}

const failure = (said) => ({ status: 1, report: expect.stringMatching(said) });

test.each(['http', 'https'])(
  'everything for an %s site goes through a proxy with a password',
  async (scheme) => {
    const [nginx, proxy] = [await startNginx(scheme), await startTinyproxy()];
    const through = (password) =>
      crawlerFor({
        HttpPrefix: nginx.url,
        HttpOptions: { ProxyUrl: `http://robot:${password}@${proxy}`, CaFile: nginx.file('ca.pem') },
      });

    const crawler = through('gate-key');
    expect(await crawler.index()).toMatchObject({ status: 0 });
    expect(await crawler.paths()).toEqual(['/', '/a.html', '/b.html']);
    const files = ['/a.html', '/b.html', '/index.html', '/robots.txt', '/sitemap.xml'];
    expect(nginx.log().sort()).toEqual(files.map((path) => `${PROXY_ADDRESS} ${path} -`));

    const refused = await through('wrong-key').index();
    expect(refused).toMatchObject(failure(/the proxy .* password/));
    expect(refused.report).not.toContain('wrong-key');
  },
);

test('a private authority and a client certificate open a site, and the lack of either is named', async () => {
  const nginx = await startNginx('https', 'ssl_client_certificate ca.pem; ssl_verify_client on;');
  const index = (HttpOptions) => crawlerFor({ HttpPrefix: nginx.url, HttpOptions }).index();
  const CaFile = nginx.file('ca.pem');
  const identity = { CaFile, CertFile: nginx.file('client.pem'), KeyFile: nginx.file('client.key') };

  expect(await index({ ...identity, KeyPassword: KEY_PASSWORD })).toMatchObject({
    status: 0,
    report: expect.stringContaining('3 added'),
  });
  expect(await index({})).toMatchObject(failure(/not trusted.*CaFile/));
  expect(await index({ CaFile })).toMatchObject(failure(/CertFile/));
  expect(await index({ ...identity, KeyPassword: 'wrong' })).toMatchObject(
    failure(/client.key cannot be used/),
  );
});

/** A site of one page on Node's own TLS. Its certificate comes from `issuer.pem`, which `ca.pem` has signed. */
async function startSecureSite(create, settings = {}, answer = (_, response) => response.end(page('Home'))) {
  const folder = serverFolder();
  makeCertificates(folder, KEY_PASSWORD);
  const read = (name) => readFileSync(join(folder, name));
  writeFiles(folder, { 'ca.cer': new X509Certificate(read('ca.pem')).raw });
  const cert = Buffer.concat([read('issued.pem'), read('issuer.pem')]);
  const server = create({ cert, key: read('issued.key'), ...settings }, answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const HttpPrefix = `https://127.0.0.1:${server.address().port}/`;
  const file = (name) => join(folder, name);
  const index = (options = {}) =>
    crawlerFor({ HttpPrefix, HttpOptions: { CaFile: file('ca.pem'), ...options } }).index();
  return { file, index };
}

const onePage = { status: 0, report: expect.stringContaining('1 added') };

test('CaFile may be in DER, or hold only the issuing authority, and adds to NODE_EXTRA_CA_CERTS', async () => {
  const { file, index } = await startSecureSite(createServer);
  expect(await index({ CaFile: file('ca.cer') })).toMatchObject(onePage);
  expect(await index({ CaFile: file('issuer.pem') })).toMatchObject(onePage);
  expect(await index({ CaFile: file('client.pem') })).toMatchObject(failure(/not trusted/));
  vi.stubEnv('NODE_EXTRA_CA_CERTS', file('issuer.pem'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await index({ CaFile: file('client.pem') })).toMatchObject(onePage);
  expect(await index({ CaFile: undefined })).toMatchObject(onePage);
});

test('a server with only HTTP/2 is read, also through a proxy', async () => {
  const { index } = await startSecureSite(createSecureServer);
  expect(await index()).toMatchObject(onePage);
  expect(await index({ ProxyUrl: `http://robot:gate-key@${await startTinyproxy()}` })).toMatchObject(onePage);
});

test('odd answers are read through a tunnel too', async () => {
  const answer = ({ socket }) => socket.end(`HTTP/1.1 200 OK\nContent-Type : text/html\n\n${page('Home')}`);
  const { index } = await startSecureSite(createServer, {}, answer);
  expect(await index({ ProxyUrl: `http://robot:gate-key@${await startTinyproxy()}` })).toMatchObject(onePage);
});

test('a server with only TLS 1.0 needs the setting that the error names', async () => {
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1', ciphers: 'DEFAULT:@SECLEVEL=0' };
  const { index } = await startSecureSite(createServer, old);
  expect(await index()).toMatchObject(failure(/LegacyTls/));
  expect(await index({ LegacyTls: true })).toMatchObject(onePage);
});
