import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { parseRobots } from '../../../indexers/web/robots/policy.js';

const allows = (file, path, agent = 'yserver', dialect = undefined) =>
  parseRobots(file, agent, dialect).check(`http://a.test${path}`).allowed;

describe('rules', () => {
  test.each([
    ['Disallow: /tone', ['/tone.html', '/tone/index.html'], ['/Tone']],
    ['Disallow: /demo/*.js', ['/demo/ex.js', '/demo/promo1/test.js'], ['/demo/ex.css']],
    ['Disallow: /*demo', ['/demo', '/lesson-1/demo'], ['/dem']],
    ['Disallow: /demo$', ['/demo'], ['/demo.html']],
    ['Disallow: /demo*$', ['/demo', '/demo.html'], ['/dem']],
    ['Disallow: /*id=17', ['/page?id=17'], ['/page?id=21']],
    ['Allow: /cat\nDisallow: /', ['/dog'], ['/catalog', '/robots.txt']],
    ['Disallow: /a\nAllow: /a', [], ['/a']],
    ['Disallow:\nDisallow: /cart/', ['/cart/1'], ['/']],
    ['Allow:', [], ['/']],
    ['Disallow: /отчёты', ['/%D0%BE%D1%82%D1%87%D1%91%D1%82%D1%8B/1'], ['/от']],
    ['Disallow: /%d0%90/', ['/А/', '/%D0%90/'], []],
    ['Disallow: /a%2Ab\nDisallow: /c%24', ['/a*b', '/c$d'], ['/axb', '/c']],
    ['Disallow: /go?to=https://b', ['/go?to=https%3A%2F%2Fb'], ['/go?to=http://b']],
    ['Disallow: /*%3A%2F%2F', ['/go?to=https%3A%2F%2Fb'], ['/go?to=b']],
    ['Disallow: /go?to=/a?b', ['/go?to=%2Fa%3Fb'], ['/go%3Fto=/a?b']],
    ['Disallow: /Special:\nDisallow: /a%2C%28b%29', ['/Special%3aSearch', '/a,(b)'], ['/Special']],
    ['Disallow: /a/b\nDisallow: /*&', ['/a/b', '/?a&b'], ['/a%2Fb', '/AT%26T', '/?q=a%26b']],
    ['Disallow: /*<script>', ['/a%3Cscript%3E'], ['/a']],
  ])('%j closes %j and leaves %j open', (rules, closed, open) => {
    const paths = [...closed, ...open];
    expect(paths.filter((path) => allows(`User-agent: *\n${rules}`, path))).toEqual(open);
  });

  test('an empty Allow closes everything under the Yandex dialect', () => {
    expect(allows('User-agent: *\nAllow:', '/a', 'yserver', 'Yandex')).toBe(false);
  });

  test('a pattern matches what its regular expression would', () => {
    const pattern = fc.stringMatching(/^\/[ab*]{0,8}\$?$/);
    fc.assert(
      fc.property(pattern, fc.stringMatching(/^\/[ab]{0,10}$/), (rule, path) => {
        const matches = new RegExp(`^${rule.replaceAll('*', '.*')}`).test(path);
        expect(allows(`User-agent: *\nDisallow: ${rule}`, path)).toBe(!matches);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('groups', () => {
  const FILE = `User-agent: MyYandexServer\nDisallow: /own\n\nUser-agent: *\nDisallow: /all
User-agent: Yandex\nDisallow: /yandex\nUser-agent: myyandexserver\nDisallow: /merged`;

  test.each([
    ['MyYandexServer/3.0', ['/own', '/merged']],
    ['Mozilla/5.0 (compatible; MyYandexServer/3.0)', ['/own', '/merged']],
    ['YandexBot/3.0', ['/yandex']],
    ['MyYandex', ['/all']],
  ])('%s is kept out of %j', (agent, closed) => {
    expect(['/own', '/all', '/yandex', '/merged'].filter((path) => !allows(FILE, path, agent))).toEqual(
      closed,
    );
  });

  test('a Crawl-delay binds the names above it, and does not end their run', () => {
    const file = 'User-agent: a\nCrawl-delay: 0,5\nUser-agent: b\nDisallow: /x';
    expect(['a', 'b'].map((agent) => parseRobots(file, agent).crawlDelay)).toEqual([0.5, 0]);
    expect(allows(file, '/x', 'a')).toBe(false);
  });
});

test('Sitemap, Host and Clean-param count wherever they stand', () => {
  const policy = parseRobots(
    `Sitemap: http://a.test/1.xml\nHost: no good\nHost: Main.test:8080\nUser-agent: other\nHost: b.test
Clean-param: sid&ref /forum/\nSitemap: http://a.test/2.xml`,
    'yserver',
  );
  expect(policy.sitemaps).toEqual(['http://a.test/1.xml', 'http://a.test/2.xml']);
  expect(policy.mainMirror.host).toBe('main.test:8080');
  expect(policy.clean('http://a.test/forum/t?sid=1&id=2&ref=x').url).toBe('http://a.test/forum/t?id=2');
  expect(policy.clean('http://a.test/shop?sid=1')).toBeUndefined();
});

describe('mistakes', () => {
  const CLEAN = 'User-agent: *\nDisallow: /x\n';

  test.each([
    ['CR line ends', CLEAN.replaceAll('\n', '\r')],
    ['indents, capitals and a comment', '  USER-AGENT : *\r\n\r\n\tdisallow:/x #note'],
  ])('%s are no mistake', (_, file) => {
    expect([allows(file, '/x'), allows(file, '/y')]).toEqual([false, true]);
    expect(parseRobots(file, 'yserver').mistakes).toEqual([]);
  });

  test.each([
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['UTF-16', iconv.encode(CLEAN, 'utf16le', { addBOM: true })],
    ['big-endian UTF-16', iconv.encode(CLEAN, 'utf16be', { addBOM: true })],
    ['no-break spaces', CLEAN.replaceAll(' ', '\u00a0')],
    ['no-break spaces in windows-1251', Buffer.from(CLEAN.replaceAll(' ', '\u00a0'), 'latin1')],
    ['two directives on a line', 'User-agent: * Disallow: /x'],
    ['no leading slash', 'User-agent: *\nDisallow: x'],
    ['a list of paths', 'User-agent: *\nDisallow: /w/ /x /z/'],
    ...['Dissallow', 'Disalow', 'Dis-allow', 'Dallow'].map((key) => [key, `Useragent: *\n${key}: /x`]),
    ['missing colons', 'User-agent *\nDisallow /x'],
    ['HTML', '<html><body><pre>User-agent: *<br>\n<p>Disallow:&nbsp;/x</p></pre></body></html>'],
    ['RTF', '{\\rtf1\\ansi{\\fonttbl}\n\\f0\\fs24 User-agent: *\\par\nDisallow: /x\\par\n}'],
    [
      'foreign comments and prose',
      `// Disallow: /y\n<!-- Disallow: /y -->\n${CLEAN}Never write Disallow: /y`,
    ],
    ['a rule before any group', `Disallow: /y\n${CLEAN}`],
    ['a key that only resembles Allow', `${CLEAN}Unallow: /x\nDllow: /x`],
  ])('a file with %s is read as meant, and reported', (_, file) => {
    expect([allows(file, '/x'), allows(file, '/y')]).toEqual([false, true]);
    expect(parseRobots(file, 'yserver').mistakes).not.toEqual([]);
  });

  test('a path with a space is one rule', () => {
    const file = 'User-agent: *\nDisallow: /my files/';
    expect([allows(file, '/my%20files/a'), allows(file, '/my')]).toEqual([false, true]);
  });

  test('a rule in windows-1251 closes the path in UTF-8 and in its own bytes', () => {
    const file = iconv.encode('User-agent: *\nDisallow: /Яр', 'windows-1251');
    expect([allows(file, '/Яр'), allows(file, '/%DF%F0'), allows(file, '/')]).toEqual([false, false, true]);
  });

  test('the first 500 KiB count, and a rule that the limit cuts in two does not', () => {
    const padding = `#${'-'.repeat(500 * 1024)}\n`;
    const file = `User-agent: *\n${padding}Disallow: /x\nDisallow: /${'*'.repeat(20_000)}y`;
    expect([allows(file, '/x'), allows(file, '/a')]).toEqual([false, true]);
  });
});

describe('hostile files', () => {
  const PIECES = [
    ...'\n\r:*$#%/<>\\{ я\ud800,&',
    'User-agent: *',
    'Disallow',
    'Allow: ',
    'Host:',
    'Clean-param: ',
    '{\\rtf',
  ];

  test('any bytes give a verdict', () => {
    const text = fc.array(fc.constantFrom(...PIECES), { size: 'medium' }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(fc.oneof(text, fc.uint8Array()), text, (file, path) => {
        expect(typeof allows(file, `/${path}`)).toBe('boolean');
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  test.each([...' <*a%.', 'a ', '*a', '/ ', ' Allow: /', '\nUser-agent: a\nCrawl-delay: 1'])(
    'half a megabyte of %j does not hang',
    (piece) => {
      for (const key of ['<', 'Disallow: /', 'Host: ', 'User-agent: (compatible;']) {
        const file = `User-agent: *\n${key}${piece.repeat(500_000 / piece.length)}b`;
        expect(typeof allows(file, `/${'a'.repeat(2000)}`)).toBe('boolean');
      }
    },
  );
});
