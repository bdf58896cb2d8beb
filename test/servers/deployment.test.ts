import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { load } from 'cheerio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { packageFile } from '../../src/core/package.js';
import { SHARE, send, serveIntranet } from '../http/intranet.js';
import { tempFolder } from '../support/folders.js';

function blockOfManual(language: string, page = 'operations'): string {
  const manual = readFileSync(packageFile(`docs/${page}.md`), 'utf8');
  return manual.split(`\`\`\`${language}\n`)[1].split('```')[0];
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function startNginx(port: number, location: string) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const folder = tempFolder({
    'nginx.conf': `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${temporary.join(' ')} server { listen 127.0.0.1:${port}; ${location} } }`,
  });
  const nginx = spawn('/usr/sbin/nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: 'inherit',
  });
  onTestFinished(async () => void (nginx.kill() && (await once(nginx, 'close'))));
  await vi.waitFor(() => send(`http://127.0.0.1:${port}/`), { timeout: 30_000 });
}

test("systemd accepts the manual's unit", () => {
  const folder = tempFolder({ 'yserver.service': blockOfManual('ini') });
  const verdict = spawnSync('systemd-analyze', ['verify', join(folder, 'yserver.service')], {
    encoding: 'utf8',
  });
  expect(verdict).toMatchObject({ status: 0, stderr: expect.not.stringContaining('yserver') });
});

test("behind the manual's nginx block, pages, files, signing in and admin all stay under the prefix", async () => {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const base = `${origin}/search/`;
  const olga = { Name: 'olga', Token: 'token-of-olga-0123456789', Groups: ['hr', 'admin'] };
  const site = await serveIntranet(
    { 'share/Отчёт #1.txt': 'Open budget', 'hr/pay.txt': 'Closed budget' },
    {
      IndexedArea: [SHARE, { FilePrefix: 'hr', Access: 'hr' }],
      Server: { PublicUrl: base, TrustedProxy: { Addresses: '127.0.0.1' }, Users: olga },
    },
  );
  await startNginx(port, blockOfManual('nginx').replace('http://127.0.0.1:17000', site.url));
  const total = async (headers) => (await send(`${base}search?text=budget`, { headers })).json().total;
  const post = (path, body, headers = {}) =>
    send(base + path, {
      method: 'POST',
      body,
      headers: { origin, 'content-type': 'application/x-www-form-urlencoded', ...headers },
    });

  const $ = load((await send(`${base}?text=budget`)).text);
  for (const { attribs } of $('[href], [src]').toArray()) {
    const { href } = new URL(attribs.href ?? attribs.src, base);
    expect([href.startsWith(base), (await send(href)).status], href).toEqual([true, 200]);
  }
  expect((await send(new URL($('.result h2 a').attr('href'), base).href)).text).toBe('Open budget');
  expect(await total({ 'x-remote-user': 'olga', 'x-remote-groups': 'hr' })).toBe(1);

  const signedIn = await post('login', `name=olga&password=${olga.Token}`);
  const cookie = signedIn.headers['set-cookie'][0].split(';')[0];
  expect(await total({ cookie })).toBe(2);
  const { location } = (await post('admin/stop', '', { cookie })).headers;
  expect(new URL(location, `${base}admin/stop`).href).toBe(`${base}admin`);
});

describe("the manual's nginx block", () => {
  const olga = { Name: 'olga', Token: 'token-of-olga-0123456789' };
  const BROWSER = { accept: 'text/html', 'sec-fetch-site': 'same-origin' };

  async function serveBehind(changeBlock = (block) => block) {
    const port = await freePort();
    const base = `http://127.0.0.1:${port}/search/`;
    const Server = {
      PublicUrl: base,
      TrustedProxy: { Addresses: '127.0.0.1' },
      Users: olga,
      RequireLogin: true,
      Collection: 'docs',
    };
    const site = await serveIntranet({ 'share/a.txt': 'Бюджет' }, { Server });
    await startNginx(port, changeBlock(blockOfManual('nginx').replace('http://127.0.0.1:17000', site.url)));
    return base;
  }

  /** Asks for a page, signs in at the form that it leads to, and gives where that ends. */
  async function signInFrom(page: URL, headers = {}) {
    const login = new URL(
      (await send(page.href, { headers: { ...BROWSER, ...headers } })).headers.location,
      page,
    );
    const $ = load((await send(login.href, { headers: { ...BROWSER, ...headers } })).text);
    const answer = await send(new URL($('form.login').attr('action'), login).href, {
      method: 'POST',
      headers: { ...BROWSER, ...headers, 'content-type': 'application/x-www-form-urlencoded' },
      body: String(new URLSearchParams({ name: 'olga', password: olga.Token, next: $('[name=next]').val() })),
    });
    const { href } = new URL(answer.headers.location, login);
    const cookie = answer.headers['set-cookie'][0].split(';')[0];
    return { href, status: (await send(href, { headers: { ...BROWSER, ...headers, cookie } })).status };
  }

  test.each([
    ['a long Russian query', `?text=${encodeURIComponent('многостраничный '.repeat(120))}`],
    ['a collection', 'docs/?text=x'],
  ])('leads back to %s after signing in', async (_, address) => {
    const page = new URL(address, await serveBehind());
    expect(await signInFrom(page)).toEqual({ href: page.href, status: 200 });
  });

  test("works with nginx's own password, both as the sign-in and in front of it", async () => {
    const passwords = join(tempFolder({ htpasswd: 'guard:{PLAIN}door' }), 'htpasswd');
    const lines = blockOfManual('nginx', 'sign-in').replace('/etc/nginx/htpasswd', passwords);
    const headers = { authorization: `Basic ${btoa('guard:door')}` };
    const signsIn = await serveBehind((block) =>
      block.replace('proxy_set_header X-Remote-User "";', () => lines),
    );
    expect((await send(`${signsIn}whoami`, { headers })).json().name).toBe('guard');

    const guard = `auth_basic door; auth_basic_user_file ${passwords}; gzip on;`;
    const page = new URL('?text=x', await serveBehind((block) => block.replace('gzip on;', guard)));
    expect(await signInFrom(page, headers)).toEqual({ href: page.href, status: 200 });
  });
});

test('with Server.Tls the server speaks HTTPS, and a reload takes a renewed certificate', async () => {
  function certificate() {
    const cwd = tempFolder();
    const request = 'req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=yserver';
    execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      cwd,
      stdio: 'pipe',
    });
    return { CertFile: join(cwd, 'cert.pem'), KeyFile: join(cwd, 'key.pem') };
  }
  const [first, renewed] = [certificate(), certificate()];
  const site = await serveIntranet({ 'share/a.txt': 'Words' }, { Server: { Tls: first } });
  async function statusTrusting({ CertFile }) {
    const [response] = await once(
      get(`${site.url}/healthz`, { ca: readFileSync(CertFile), agent: false }),
      'response',
    );
    return response.resume().statusCode;
  }

  expect(await statusTrusting(first)).toBe(200);
  await expect(site.reload({ Server: { Tls: { ...first, KeyFile: renewed.KeyFile } } })).rejects.toThrow(
    'Server.Tls',
  );
  await site.reload({ Server: { Tls: renewed } });
  expect(await statusTrusting(renewed)).toBe(200);
});
