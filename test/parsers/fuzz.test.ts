import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { Parser } from 'htmlparser2';
import { expect, test } from 'vitest';
import { extractHtml } from '../../parsers/html/extract.js';
import { TextBuilder } from '../../parsers/text-builder.js';
import { DEFAULT_LIMITS } from '../../src/core/limits.js';
import { archive, PST_PATH, rar, TNEF } from './container-samples.js';
import { expectWellFormed, openParser } from './support.js';

const { outcomeOf } = openParser();
const runs = (count: number) => ({ seed: 20_270_104, numRuns: count * Number(process.env.FUZZ_FACTOR ?? 1) });
const soupOf = (pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));

const TAGS = 'a b p div h1 h2 li td tr br pre nav header footer main noindex title script svg template'.split(
  ' ',
);
const WORDS = [
  'word',
  'слово',
  ' ',
  '\n',
  '\r\n',
  '\n\n',
  '\f',
  '\0',
  '\u00a0',
  '😀',
  '&',
  '&amp;',
  '&#x0;',
  '&#xD800;',
];
const MARKUP = [
  ...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  ...['<', '>', '</', '/>', '<a href=', '"', "'", '=', '<!--', '-->', '<!', '<?', '<![CDATA[', ']]>'],
  ...[
    '<a href="x">',
    '<div class="menu">',
    '<meta name=a content=',
    '<!--noindex-->',
    '<input type=password>',
  ],
];
const BOOK = ['FictionBook', 'description', 'title-info', 'author', 'first-name', 'annotation', 'title', 'p'];
const MAIL = [
  'Subject: ',
  'From: ',
  '=?utf-8?B?',
  '?=',
  '--b\n',
  'Content-Type: multipart/mixed; boundary=b\n',
];
const PIECES = {
  html: MARKUP,
  xml: [...MARKUP, '<!DOCTYPE a [', ']>', '&lt;/p&gt;'],
  fb2: ['<FictionBook><description><title-info>', ...BOOK.flatMap((tag) => [`<${tag}>`, `</${tag}>`])],
  md: [...MARKUP, '# ', '---\n', 'title: ', '*', '[', '](', ')', '`', '> ', '|', '- '],
  csv: [',', ';', '\t', '"', '""', 'sep='],
  json: ['{', '}', '[', ']', '"', '\\', '\\u', '\\ud800', ':', ',', '1'],
  mbox: [...MAIL, 'From a 13:00\n', '\nFrom - \n', '>From ', 'X-Mozilla-Status: 0008\n'],
  ipynb: ['{"cells":[', '{"cell_type":"code"', ',"source":', ',"outputs":[', '"', '}', ']', ']}', 'null'],
  py: ['\r', '\t', '#'],
  txt: ['\r', '\t'],
  eml: [...MAIL, 'Content-Type: text/html\n', 'Content-Type: message/rfc822\n', '> '],
};

async function expectSurvives(name: string, content: string | Uint8Array) {
  const outcome = await outcomeOf(name, content);
  if ('document' in outcome) return expectWellFormed(outcome.document);
  expect(['corrupt', 'empty', 'too-large', 'unsupported', 'encrypted']).toContain(outcome.status);
  expect(outcome.reason).not.toMatch(/Cannot read|is not a function|call stack/);
}

function changed(original: Uint8Array, edits: [number, number][]) {
  const bytes = Buffer.from(original);
  for (const [index, value] of edits) bytes[index] = value;
  return bytes;
}

test.each(Object.entries(PIECES))(
  'any soup of %s gives a well-formed document or a reason',
  (extension, pieces) =>
    fc.assert(
      fc.asyncProperty(soupOf([...pieces, ...WORDS]), (soup) => expectSurvives(`a.${extension}`, soup)),
      runs(200),
    ),
);

test.each([
  ['a.zip', zipSync({ 'a.txt': Buffer.from('word '.repeat(20)), 'b/c.html': Buffer.from('<h1>word') })],
  ['a.txt.gz', gzipSync('word '.repeat(20))],
  ['a.tar', gunzipSync(archive('tender.tgz')).subarray(0, 4096)],
  ['winmail.dat', TNEF],
])('%s with changed bytes gives a well-formed document or a reason', (name, original) => {
  const changes = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 4 });
  const property = fc.asyncProperty(changes, (edits) => expectSurvives(name, changed(original, edits)));
  return fc.assert(property, runs(150));
});

// Each of these starts a program in WebAssembly or opens a large file, so they get fewer runs.
test.each([
  ['a.7z', archive('tender.7z')],
  ['a.rar', rar({ 'a.txt': 'first words', 'b.html': '<h1>second' })],
  ['a.tar.xz', archive('tender.tar.xz')],
  ['a.tar.bz2', archive('tender.tar.bz2')],
  ['a.pst', readFileSync(PST_PATH).subarray(0, 300_000)],
])('%s with changed bytes gives a well-formed document or a reason', (name, original) => {
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(original.length - 1)), fc.nat(255)), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.assert(
    fc.asyncProperty(changes, (edits) => expectSurvives(name, changed(original, edits))),
    runs(15),
  );
});

// Time that grew with the square of the size would here be far past the test's own limit.
test.each([
  [
    'a.html',
    '',
    ['<', '<a ', '<a b="', '<!--', '<!', '&', '&a', '<title>', '<pre>a', '<nav><a href=a>a', '</p>', ' a=b'],
  ],
  ['a.html', '<a ', ['a ', '/', 'a=']],
  ['a.html', '<meta http-equiv=refresh content="1', [' ', "'", '1']],
  ['a.xml', '<r>', ['<a/>', '</a>', 'a', '&', '<!DOCTYPE ', '&lt;br ']],
  ['a.json', '"', ['\\"', '[', '" ', ' ']],
  ['a.csv', '"', ['"', ',', '"a', '" ', ' ', '\n']],
  ['a.txt', 'a', [' ', '\r', '\f']],
])('%s that starts with %j takes linear time however it repeats', async (name, start, pieces) => {
  for (const piece of pieces) {
    const outcome = await outcomeOf(name, `${start}${piece.repeat(600_000 / piece.length)}x">`);
    expect(['parsed', 'no-text', 'too-large']).toContain(outcome.status);
  }
});

test('the scanner finds the same text and links as htmlparser2', () => {
  const pieces = [
    ...[
      '<b>',
      '</b>',
      '<a ',
      '<A\n',
      '</a>',
      '<i ',
      'href',
      'HREF',
      'title',
      '=',
      ' = ',
      '"',
      "'",
      '>',
      '/>',
      ' ',
    ],
    ...['x', 'я', '&amp;', '&lt ', '< ', '<!--c-->', '<!-- > -->', '<!DOCTYPE a>', '<script>a<b>"</script>'],
  ];
  const property = fc.property(soupOf(pieces), (soup) => {
    const html = `${soup}"'>"'>"'>.`;
    const expected = { text: '', hrefs: [] as string[] };
    let isInScript = false;
    new Parser({
      onopentag(name, { href }) {
        isInScript = name === 'script';
        if (name === 'a' && href) expected.hrefs.push(href);
      },
      onclosetag() {
        isInScript = false;
      },
      ontext(text) {
        if (!isInScript) expected.text += text;
      },
    }).end(html);
    const { text, links = [] } = extractHtml(html, DEFAULT_LIMITS);
    expect(text).toBe(expected.text.replace(/\s+/g, ' ').trim());
    expect(links.map(({ href }) => href)).toEqual(expected.hrefs);
  });
  fc.assert(property, runs(1000));
});

test('the text builder keeps its promises under any calls and any limit', () => {
  const call = fc.constantFrom('add', 'addBlock', 'addHeading', 'addLines', 'addWrapped', 'part', 'nest');
  const calls = fc.array(fc.tuple(call, fc.array(fc.constantFrom(...WORDS), { maxLength: 4 })), {
    maxLength: 20,
  });
  const property = fc.property(calls, fc.integer({ min: 1, max: 80 }), (steps, limit) => {
    const builder = new TextBuilder(limit);
    for (const [method, words] of steps) {
      const text = words.join('');
      if (method === 'part') builder.startPart({ kind: 'page', name: text });
      else if (method === 'nest') builder.addExtraction(builder.finish(), { kind: 'member', name: text });
      else builder[method](text);
    }
    const built = builder.finish();
    expectWellFormed(built);
    expect(built.text.length).toBeLessThanOrEqual(limit);
  });
  fc.assert(property, runs(500));
});
