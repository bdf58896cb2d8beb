import { createHash } from 'node:crypto';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { httpOptionsSchema } from '../../../config/schema/http-options.js';
import { retryAfterOf } from '../../../indexers/web/http/answer.js';
import { Network } from '../../../indexers/web/http/network.js';
import { isPublicAddress } from '../../../indexers/web/http/public-address.js';
import { fetchRobots } from '../../../indexers/web/robots/fetch.js';
import { ntlmGuard } from '../../support/ntlm.js';
import { redirect, startSite } from '../../support/site.js';

const LIMIT = { bytes: 100_000, setting: 'the limit' };

async function connect(routes, settings = {}) {
  const site = await startSite(routes);
  const http = httpOptionsSchema.parse(settings);
  const network = new Network([{ prefix: site.url(), http }], { retryAfter: 300 });
  onTestFinished(() => network.close());
  const client = network.client(site.origin, http);
  const get = (path = '/') => client.request({ url: site.url(path), bodyLimit: () => LIMIT });
  return { site, network, client, get };
}

const encoded = (name, body) => ({ headers: { 'content-encoding': name }, body });
const challenge = (header) => ({ status: 401, headers: { 'www-authenticate': header } });
const gapsOf = ({ requests }) => requests.slice(1).map(({ time }, index) => time - requests[index].time);

describe('bodies', () => {
  test.each([
    ['gzip', gzipSync('text')],
    ['deflate', deflateSync('text')],
    ['deflate', deflateRawSync('text')],
    ['br', brotliCompressSync('text')],
    ['gzip, BR', brotliCompressSync(gzipSync('text'))],
    ['UTF-8', 'text'],
  ])('Content-Encoding %s is undone', async (name, body) => {
    const { get } = await connect({ '/': encoded(name, body) });
    expect(String((await get()).body)).toBe('text');
  });

  test.each([
    [
      'declared too long',
      { headers: { 'content-length': '200000' }, body: 'x'.repeat(200_000) },
      'too-large',
    ],
    ['that unpacks too far', encoded('br', brotliCompressSync(Buffer.alloc(1_000_000))), 'too-large'],
    ['whose gzip is cut', encoded('gzip', gzipSync('text'.repeat(99)).subarray(0, 20)), 'bad-answer'],
    [
      'whose chunks stop',
      (_, response) => void response.write('half', () => response.destroy()),
      'cut-short',
    ],
  ])('a body %s is a failure', async (_, route, kind) => {
    const { get } = await connect({ '/': route, '/next': 'fine' }, { Retries: 0 });
    await expect(get()).rejects.toMatchObject({ kind });
    expect((await get('/next')).status).toBe(200);
  });

  test.each(['compress', 'zstd', 'gzip, X-Compress'])(
    'a body in %s is refused by that name',
    async (name) => {
      const { get } = await connect({ '/': encoded(name, Buffer.from('1f9d9074cae0a103', 'hex')) });
      await expect(get()).rejects.toThrow(/Content-Encoding (x-)?(compress|zstd)/);
    },
  );

  test('an answer that is not HTTP is a failure', async () => {
    const { get } = await connect({ '/': (request) => void request.socket.end('SSH-2.0\r\n') });
    await expect(get()).rejects.toMatchObject({ kind: 'bad-answer' });
  });

  test('early hints are passed over', async () => {
    const hinted = (_, response) => {
      response.writeEarlyHints({ link: '</a.css>; rel=preload' });
      return 'text';
    };
    expect(String((await (await connect({ '/': hinted })).get()).body)).toBe('text');
  });
});

describe('pace', () => {
  test('a reset and a 502 are tried again, with a growing wait', async () => {
    const answers = [(request) => void request.socket.destroy(), () => ({ status: 502 }), () => 'fine'];
    const { site, get } = await connect({ '/': (request) => answers.shift()(request) });
    expect((await get()).status).toBe(200);
    expect(gapsOf(site)[1]).toBeGreaterThan(450);
  });

  test('a 404 is not tried again, and a 503 only Retries times', async () => {
    const { site, get } = await connect({ '/busy': { status: 503 } }, { Retries: 1 });
    await Promise.all([get('/missing'), get('/busy')]);
    expect(site.requested().sort()).toEqual(['/busy', '/busy', '/missing']);
  });

  test('Delay parts the requests to a host', async () => {
    const { site, get } = await connect({ '*': 'fine' }, { Delay: 0.1 });
    await Promise.all([get(), get(), get()]);
    expect(Math.min(...gapsOf(site))).toBeGreaterThan(95);
  });

  test('a host that asks for too long a pause is left for this run', async () => {
    const { site, get } = await connect({ '*': { status: 429, headers: { 'retry-after': '86400' } } });
    await get();
    await expect(get('/b')).rejects.toThrow('Limits.RetryAfter');
    expect(site.requests).toHaveLength(1);
  });

  test("a date in Retry-After is measured by the server's clock", () => {
    const headers = { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:07 GMT' };
    expect(retryAfterOf({ status: 503, headers })).toBe(7);
  });

  const later = (location, seconds) => ({ status: 302, headers: { location, 'retry-after': seconds } });

  test('Retry-After on a redirect delays its target, and no other page', async () => {
    const { site, get } = await connect({ '/': later('/report', '1'), '*': 'fine' });
    await get();
    await Promise.all([get('/report'), get('/other')]);
    expect(site.requested()).toEqual(['/', '/other', '/report']);
    expect(site.requests[2].time - site.requests[0].time).toBeGreaterThan(990);
  });

  test('a target that is not ready within the limit fails alone', async () => {
    const { get } = await connect({ '/': later('/report', '86400'), '*': 'fine' });
    await get();
    await expect(get('/report')).rejects.toThrow('Limits.RetryAfter');
    expect((await get('/other')).status).toBe(200);
  });
});

describe('signing in', () => {
  const Authorization = { UserName: 'robot', UserPassword: 'па:роль' };
  const BASIC = `Basic ${Buffer.from('robot:па:роль').toString('base64')}`;
  const sent = ({ requests }) => requests.map(({ headers }) => headers.authorization?.split(' ')[0]);
  const basicGuard = ({ headers }) => (headers.authorization === BASIC ? 'in' : challenge('Basic realm="a"'));

  test('Basic waits to be asked once, unless Scheme names it', async () => {
    for (const [Scheme, schemes] of [
      ['Auto', [undefined, 'Basic', 'Basic']],
      ['Basic', ['Basic', 'Basic']],
    ]) {
      const { site, get } = await connect(
        { '/': basicGuard },
        { Authorization: { ...Authorization, Scheme } },
      );
      expect([(await get()).status, (await get()).status]).toEqual([200, 200]);
      expect(sent(site)).toEqual(schemes);
    }
  });

  test('a password that never works is soon no longer tried', async () => {
    const { site, get } = await connect({ '/': basicGuard }, { Authorization: { UserName: 'robot' } });
    for (let count = 0; count < 10; count++) expect((await get()).status).toBe(401);
    expect(sent(site).filter(Boolean)).toHaveLength(4);
  });

  test('a token goes as a bearer token', async () => {
    const { site, get } = await connect({ '/': 'in' }, { Authorization: { Token: 't0ken' } });
    await get();
    expect(site.requests[0].headers.authorization).toBe('Bearer t0ken');
  });

  test.each([
    ['MD5', 'md5'],
    ['SHA-256', 'sha256'],
  ])('Digest with %s wins over Basic, and follows a new nonce', async (algorithm, name) => {
    const hash = (...parts) => createHash(name).update(parts.join(':')).digest('hex');
    let nonce = 'first';
    const guard = ({ headers, url }) => {
      const field = (key) => new RegExp(`\\b${key}="?([^",]+)`).exec(headers.authorization ?? '')?.[1];
      const proof = hash(
        hash('robot', 'Staff, all', 'па:роль'),
        nonce,
        field('nc'),
        field('cnonce'),
        'auth',
        hash('GET', url),
      );
      const digest = `Digest realm="Staff, all", qop="auth-int,auth", nonce="${nonce}", algorithm=${algorithm}`;
      return field('response') === proof ? 'in' : challenge(`Basic realm="a", ${digest}`);
    };
    const { site, get } = await connect({ '*': guard }, { Authorization });
    expect([(await get('/a?b=1')).status, (await get('/b')).status]).toEqual([200, 200]);
    nonce = 'second';
    expect((await get('/c')).status).toBe(200);
    expect(sent(site)).toEqual([undefined, 'Digest', 'Digest', 'Digest', 'Digest']);
  });

  test.each(['NTLM', 'Negotiate'])('NTLMv2 offered as %s signs each connection in once', async (scheme) => {
    const guard = ntlmGuard(scheme, { user: 'robot', domain: 'CORP' });
    const credentials = { UserName: 'corp\\robot', UserPassword: 'Password' };
    const { site, get } = await connect({ '*': guard }, { Authorization: credentials, Connections: 3 });
    const answers = await Promise.all(Array.from({ length: 12 }, (_, index) => get(`/${index}`)));
    expect(answers.map(({ status }) => status)).toEqual(Array(12).fill(200));
    expect(sent(site).filter(Boolean)).toHaveLength(3 * 2);
  });
});

describe('leaving the configured hosts', () => {
  test.each([
    ...['127.0.0.1', '10.1.2.3', '172.31.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1', '0.0.0.0'],
    ...['::1', '::', 'fe80::1', 'fd00::1', '::ffff:10.0.0.1', '::ffff:7f00:1', '64:ff9b::a00:1'],
  ])('%s is not public', (address) => {
    expect(isPublicAddress(address)).toBe(false);
  });

  test.each(['203.0.113.5', '172.32.0.1', '2001:db8::1'])('%s is in no private range', (address) => {
    expect(isPublicAddress(address)).toBe(true);
  });

  test.each(['127.0.0.1', 'localhost', '0x7f.1'])(
    'a robots.txt redirect to another server on %s is not followed',
    async (host) => {
      const other = await startSite({ '*': 'User-agent: *\nDisallow: /' });
      const { network, client } = await connect({
        '/robots.txt': redirect(other.url().replace('127.0.0.1', host)),
      });
      expect((await fetchRobots(network, client, 'Standard')).absence).toContain('not a public one');
      expect(other.requests).toEqual([]);
    },
  );
});

describe('fetching robots.txt', () => {
  const RULES = 'User-agent: *\nDisallow: /';
  const chain = (length) => ({
    '/robots.txt': redirect('/1'),
    '*': ({ url }) => (url === `/${length}` ? RULES : redirect(`/${Number(url.slice(1)) + 1}`, 302)),
  });
  const answering = (route) => ({ '/robots.txt': route });

  test.each([
    ['an odd type', answering({ headers: { 'content-type': 'image/png' }, body: RULES }), 'rules', 'rules'],
    ['five redirects', chain(5), 'rules', 'rules'],
    ['six redirects', chain(6), 'open', 'open'],
    ['403', answering({ status: 403, body: RULES }), 'open', 'open'],
    ['429', answering({ status: 429 }), 'unknown', 'open'],
    ['500', answering({ status: 500, body: RULES }), 'unknown', 'open'],
    ['no answer', answering((request) => void request.socket.destroy()), 'unknown', 'unknown'],
    ['a huge file', answering(RULES + '\n#'.repeat(2_000_000)), 'rules', 'rules'],
  ])('after %s', async (_, routes, standard, yandex) => {
    const { network, client } = await connect(routes, { Retries: 0 });
    for (const [dialect, expected] of [
      ['Standard', standard],
      ['Yandex', yandex],
    ]) {
      const { bytes } = await fetchRobots(network, client, dialect);
      expect(bytes ? (String(bytes).startsWith(RULES) ? 'rules' : 'open') : 'unknown').toBe(expected);
    }
  });
});
