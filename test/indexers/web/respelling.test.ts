import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { findArea } from '../../../config/config.js';
import { respellingVerdict } from '../../../indexers/web/respelling.js';
import { normalizeUrl, readableUrl } from '../../../src/core/url.js';
import { makeConfig } from '../../support/folders.js';
import { makeCrawl } from '../../support/indexing.js';

import { page } from '../../support/site.js';

const SITE = 'https://wiki.example.test';
let config;

beforeAll(async () => {
  const open = (HttpPrefix) => ({ HttpPrefix, Access: 'Everyone' });
  const closed = (path) => ({ HttpPrefix: SITE + path, Access: 'hr' });
  config = await makeConfig({
    IndexedArea: [
      ...[SITE, `${SITE}/hr/jobs/`, 'http://wiki.example.test/', 'https://other.example.test/'].map(open),
      open(`${SITE}/hr/wiki?title=Jobs`),
      ...['/hr/', '/Мой отдел/', '/Board Minutes', '/view?space=hr'].map(closed),
    ],
  });
});

function targetOf(link) {
  const url = normalizeUrl(link.startsWith('/') ? SITE + link : link);
  return respellingVerdict(url, findArea(config, url), config.areas)?.target;
}

test.each([
  ...['/HR/pay', '//hr/pay', '/hr;x/pay', '/;x/hr/pay', '/hr%3Bx/pay', '/news/..;/hr/pay', '/.;/hr/pay'],
  ...['/hr%2Fpay', '/hr%5cpay', '/news/..%2Fhr/pay', '/hr/jobs/..%2Fpay', '/hr/jobs/..;/pay'],
  ...['/hr./pay', '/hr%20/pay', '/hr::$INDEX_ALLOCATION/pay', '/hr:$I30:$INDEX_ALLOCATION/pay'],
  ...['/(S(lit3py55t21z5v55vlm25s55))/hr/pay', 'http://wiki.example.test/hr/pay'],
])('%s is a spelling of the closed page /hr/pay', (link) => {
  expect(targetOf(link)).toBe(`${SITE}/hr/pay`);
});

test.each([
  ['/hr', '/hr/'],
  ['/hr?page=2', '/hr/?page=2'],
  ['/HR/Pay/?a=B', '/hr/Pay/?a=B'],
  ['/МОЙ ОТДЕЛ/план'.normalize('NFD'), '/Мой отдел/план'],
  ['/BOARDM~1/may.doc', '/Board Minutes/may.doc'],
  ['/board minutes', '/Board Minutes'],
  ['/View?Space=HR', '/view?space=hr'],
  ['/view?space=HR/Pay', '/view?space=hr/Pay'],
  ['/view?space=hr&action=raw', '/view?space=hr'],
  ['/view?action=raw&space=hr%2FPay', '/view?space=hr/Pay'],
])('%s is read as %s', (link, target) => {
  expect(readableUrl(targetOf(link))).toBe(SITE + target);
});

test.each([
  ...['/hr/pay', '/hr/pay;x', '/hr/jobs/driver', '/hr/jobs/a%2Fb', '/hr-news', '/hr.html', '/hr:news'],
  ...['/news/hr/', '/news?from=/hr/', '/view?space=it', '/BOARDS~1/', 'https://other.example.test/HR/pay'],
  ...['/view?space=HR-news', '/view?subspace=hr', '/hr/wiki?title=Jobs', '/hr/wiki?title=Jobs/Driver'],
])('%s stays as it is', (link) => {
  expect(targetOf(link)).toBeUndefined();
});

test('a respelled URL is in normal form, and is not respelled again', () => {
  const piece = fc.constantFrom(
    '/',
    '/',
    'hr',
    'HR',
    'jobs',
    '..',
    '.',
    ';',
    '%2F',
    '%5C',
    '%20',
    '%FF',
    '?',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10, size: 'max' }), (pieces) => {
      const target = targetOf(`/${pieces.join('')}`);
      if (target) expect([normalizeUrl(target), targetOf(target)]).toEqual([target, undefined]);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('a page that gives an address in a closed area as its own stays out of the open one', async () => {
  const { site, index } = await makeCrawl({
    '/': page('front', '/node/1', '/node/2'),
    '/node/1': `<link rel=canonical href=/hr/pay>${page('salaries')}`,
    '/node/2': { headers: { 'content-location': '/hr/bonus' }, body: page('salaries too') },
    '/hr/': page('staff only'),
  });
  const closed = { HttpPrefix: site.url('/hr/'), Access: 'hr' };
  await index.configure({ IndexedArea: [{ HttpPrefix: site.url() }, closed] });
  await index.run();
  expect(await index.find('salaries')).toEqual([]);
  expect(index.explain('/node/2').reason).toContain('/hr/bonus');
});
