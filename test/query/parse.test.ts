import { describe, expect, test } from 'vitest';
import { facetFilter } from '../../src/search/facets.js';
import { read } from './show.js';

function readsAs(rows) {
  test.each(rows)('%s', (text, tree) => expect(read(text)).toBe(tree));
}

describe('operators', () =>
  readsAs([
    ['Годовой  ОТЧЁТ', 'all(годовой отчет)'],
    ['+a -b c', 'all(a c -b)'],
    ['"a b"', '[!a !b]'],
    ['«a b» “c d” „e f“', 'all([!a !b] [!c !d] [!e !f])'],
    ['"* a * * b *"', '[!a _ _ !b]'],
    ['"ab* c"', '[ab* !c]'],
    ['!a !!b !(c d)', 'all(!a b !c !d)'],
    ['+!a -"b c" -(d | e)', 'all(!a -[!b !c] -any(d e))'],
    ['отч*', 'отч*'],
    ['a | b|c', 'any(a b c)'],
    ['*ния -*tion *p *em*', 'all(*ния p em* -*tion)'],
    ['a OR b AND c NOT d', 'any(a all(b c -d))'],
    ['(a)AND NOT "b c"', 'all(a -[!b !c])'],
    ['VPN OR SSL OR TLS', 'any(vpn ssl tls)'],
    ['a lang:ru OR lang:en', 'all(a any(language=ru language=en))'],
    ['a & b', 'sentence(a 0..0 b)'],
    ['a && b&&c', 'all(a b c)'],
    ['a ~ b', 'no-sentence(a 0..0 b)'],
    ['a ~~ b', 'all(a -b)'],
    ['a /3 b', 'word(a -3..3 b)'],
    ['a /+2 b', 'word(a 2..2 b)'],
    ['a /-2 b', 'word(a -2..-2 b)'],
    ['a /(-2 4) b', 'word(a -2..4 b)'],
    ['a /(+4 -2) b', 'word(a -2..4 b)'],
    ['a &&/2 b', 'sentence(a -2..2 b)'],
    ['a && /(1 3) b', 'sentence(a 1..3 b)'],
    ['a ~ /+1 b', 'no-word(a 1..1 b)'],
    ['a ~~/1 b', 'no-sentence(a -1..1 b)'],
    ['a << b', 'all(a 0*b)'],
    ['title:a b', 'all(title:a b)'],
    ['Heading:"a b"', 'heading:[!a !b]'],
    ['$title(a b) $anchor (c | d)', 'all(title:a title:b any(anchor:c anchor:d))'],
    ['-text:a description:(b*) #abstract=(c)', 'all(description:b* description:c -text:a)'],
  ]));

describe('precedence, tightest first: distances, & and ~, the blank, && and ~~, |, <<', () =>
  readsAs([
    ['a & b /2 c', 'sentence(a 0..0 word(b -2..2 c))'],
    ['a /1 b /2 c', 'word(word(a -1..1 b) -2..2 c)'],
    ['a b & c', 'all(a sentence(b 0..0 c))'],
    ['a b ~~ c d', 'all(a b -all(c d))'],
    ['a & b | c', 'any(sentence(a 0..0 b) c)'],
    ['a b | c && d', 'any(all(a b) all(c d))'],
    ['a | b << c | d', 'all(any(a b) 0*any(c d))'],
    ['a (b | c)', 'all(a any(b c))'],
    ['a lang:ru | lang:en', 'all(a any(language=ru language=en))'],
  ]));

describe('any query can be the operand of a distance', () =>
  readsAs([
    ['(a | b) /2 "c d"', 'word(either(a b) -2..2 [!c !d])'],
    ['(a b) & c', 'sentence(sentence(a 0..0 b) 0..0 c)'],
    ['(a -b lang:ru) & c', 'all(sentence(a 0..0 c) language=ru -b)'],
    ['a & lang:ru', 'all(a language=ru)'],
    ['a ~ lang:ru', 'all(a -language=ru)'],
  ]));

describe('filters', () =>
  readsAs([
    ['site:example.test', 'any(host=example.test rhost^test.example.)'],
    ['site:https://example.test/hr/', 'any(url=example.test/hr url^example.test/hr/)'],
    ['host:WWW.example.test', 'host=WWW.example.test'],
    ['host:localhost:8080', 'url^localhost:8080/'],
    ['host:пример.test', 'host=xn--e1afmkfd.test'],
    ['rhost:test.example.*', 'rhost^test.example.'],
    ['url:https://example.test/a*', 'url^example.test/a'],
    ['url:"example.test/я b"', 'any(url=example.test/я b url=example.test/%D1%8F%20b)'],
    ['#url="example.test/a*"', 'url^example.test/a'],
    ['filetype:pdf | ext:.docx | ext:*.txt', 'any(extension=pdf extension=docx extension=txt)'],
    ['author:"Иван Ёл*"', 'any(attribute:author^Иван Ёл all(author=иван author^ел))'],
    ['#author="Иван"', 'attribute:author=Иван'],
    ['mime:PDF', 'mime=application/pdf'],
    ['mime:text/*', 'mime^text/'],
    ['mime:(html | txt)', 'any(mime=text/html mime=text/plain)'],
    ['(area:wiki)', 'area=wiki'],
    ['Department:it', 'attribute:department=it'],
    ['#отдел="отдел кадров"', 'attribute:отдел=отдел кадров'],
    ['date:20260101..20260630', 'date(2026-01-01T00:00:00.000Z 2026-06-30T23:59:59.999Z)'],
    ['date:202602*', 'date(2026-02-01T00:00:00.000Z 2026-02-28T23:59:59.999Z)'],
    ['date:2026', 'date(2026-01-01T00:00:00.000Z 2026-12-31T23:59:59.999Z)'],
    ['date:5.03.2026..2026-03-06', 'date(2026-03-05T00:00:00.000Z 2026-03-06T23:59:59.999Z)'],
    ['date:>20260305', 'date(2026-03-06T00:00:00.000Z +275760-09-13T00:00:00.000Z)'],
    ['date:<=2025', 'date(-271821-04-20T00:00:00.000Z 2025-12-31T23:59:59.999Z)'],
  ]));

test.each([
  ['area', 'Sales (old)', 'area=Sales (old)'],
  ['mime', 'application/epub+zip', 'mime=application/epub+zip'],
  ['author', 'say "hi" \\ | -x *', 'attribute:author=say "hi" \\ | -x *'],
  ['dc:creator name', 'x', 'attribute:dc:creator name=x'],
  ['2nd', 'x', 'attribute:2nd=x'],
  ['#lang', 'x', 'attribute:lang=x'],
  ['date', 'x', 'attribute:date=x'],
])('the value of the facet %s is written as a filter that means just that value', (facet, value, tree) => {
  expect(read(facetFilter(facet, value))).toBe(tree);
});

describe('punctuation inside a word makes a phrase', () =>
  readsAs([
    ['AT&T', '[at t]'],
    ['AB-1234/5', '[ab 1234 5]'],
    ['C++ C#', 'all(c++ c#)'],
    ['10:30 1,5', 'all([10 30] [1 5])'],
    ['ivan@example.test', '[ivan example test]'],
    ['error:timeout', '[error timeout]'],
    ['date:20260231', '[date 20260231]'],
    ['a +7 (495) 123-45-67 b', 'all(a [7 495 123 45 67] b)'],
    ['8 916 555 12 34 2024', 'all([8 916 555 12 34] 2024)'],
    ['1 250 000,00 -5 000', 'all([1 250 000 00] -[5 000])'],
    ['40702 810 4 0000 0012345', '[40702 810 4 0000 0012345]'],
    ['2021 2022 2023 2024 100 200', 'all(2021 2022 2023 2024 100 200)'],
    ['5 марта 2024 March 5, 2024', 'all([5 марта 2024] [march 5 2024])'],
    ['red,green', 'all(red green)'],
    ["user's guide", 'all(user guide)'],
    ['http://x.test/a_(b)?c=1|2', '[http x test a b c 1 2]'],
    ['数据库管理', 'all([数 据] 库 [管 理])'],
  ]));

describe('a stray sign is plain text', () =>
  readsAs([
    ['"a', 'a'],
    ['a) (b', 'all(a b)'],
    ['a () b', 'all(a b)'],
    ['| a &', 'a'],
    ['a | | b', 'any(a b)'],
    ['a || b', 'all(a b)'],
    ['NOT a or b OR', 'all(not a or b or)'],
    ['TERMS AND CONDITIONS OF USE', 'all(terms and conditions of use)'],
    ['a /3', 'all(a 3)'],
    ['a - b --c', 'all(a b c)'],
    ['f(x)-y', 'all(f x y)'],
    ['cd ~/docs', 'all(cd docs)'],
    ['5" and 3" disks', 'all(5 and 3 disks)'],
    ['title: a', 'all(title a)'],
    ['**a**', 'a'],
    ['\\', 'nothing'],
    ['* "" ()', 'nothing'],
  ]));

test.each([
  ['4096 characters', 'a'.repeat(4096), 'a'.repeat(4097), 'query-too-long'],
  ['1024 words', 'a|'.repeat(1024), 'a|'.repeat(1025), 'query-too-complex'],
  ['32 words that end in *', 'ab* '.repeat(32), 'ab* '.repeat(33), 'query-too-complex'],
  ['32 sentence and distance', 'a & '.repeat(33), 'a & '.repeat(34), 'query-too-complex'],
  [
    '32 levels',
    `${'('.repeat(32)}a${')'.repeat(32)}`,
    `${'('.repeat(33)}a${')'.repeat(33)}`,
    'query-too-deep',
  ],
])('a query may have %s', (limit, within, beyond, code) => {
  expect(read(within)).not.toBe('nothing');
  expect(() => read(beyond)).toThrow(expect.objectContaining({ kind: 'usage', code }));
  expect(() => read(beyond)).toThrow(limit);
});
