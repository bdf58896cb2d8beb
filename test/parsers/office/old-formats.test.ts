import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import type { Files } from '../../support/folders.js';
import { openParser, placeOf } from '../support.js';
import { compoundFile, fixture, numbers, streamsOf, wide } from './samples.js';

const { documentOf, textOf } = openParser();
const cyrillic = (text: string) => Buffer.from(iconv.encode(text, 'windows-1251'));

describe('Word 6 and 95', () => {
  function word6(text: Buffer, { locale = 0x419, flags = 0, length = text.length } = {}) {
    const header = Buffer.alloc(0x300);
    numbers(2, 0xa5dc, 104, 0, locale, 0, flags).copy(header);
    header.writeUInt32LE(header.length, 0x18);
    header.writeUInt32LE(length, 0x34);
    return compoundFile({ WordDocument: Buffer.concat([header, text]) });
  }
  const TEXT = 'Приказ № 5 о при\x1fёме\r\x13 PAGE \x14один\x15\x07два\x07';

  test.each([
    ['a Russian', word6(cyrillic(TEXT))],
    ['an English', word6(cyrillic(TEXT), { locale: 0x409 })],
    ['a Unicode', word6(wide(TEXT), { flags: 0x1000, length: TEXT.length })],
  ])('Russian text typed in %s edition is read', async (_, bytes) => {
    expect(await textOf('a.doc', bytes)).toBe('Приказ № 5 о приёме\nодин\nдва');
  });
});

describe('XLS', () => {
  function record(type: number, ...fields: Buffer[]) {
    const data = Buffer.concat(fields);
    return Buffer.concat([numbers(2, type, data.length), data]);
  }
  const begin = (version: number) => record(0x809, numbers(2, version, 0x10));
  const label = (text: Buffer) => record(0x204, numbers(2, 0, 0, 0, text.length), text);
  const TEXT = 'Счёт на оплату товара';

  test.each([
    ['windows-1251', [record(0x42, numbers(2, 1251)), label(cyrillic(TEXT))]],
    ['IBM866', [record(0x42, numbers(2, 866)), label(Buffer.from(iconv.encode(TEXT, 'ibm866')))]],
    ['no code page, as accounting programs write it', [label(cyrillic(TEXT))]],
  ])('Excel 5 text in %s is read, with a container or without', async (_, records) => {
    const stream = Buffer.concat([begin(0x500), ...records]);
    expect(await textOf('a.xls', compoundFile({ Book: stream }))).toBe(TEXT);
    expect(await textOf('a.xls', stream)).toBe(TEXT);
  });

  test('a shared string may change its width where its record is continued', async () => {
    const cell = (index: number) => record(0xfd, numbers(2, 0, 0, 0), numbers(4, index));
    const stream = Buffer.concat([
      begin(0x600),
      record(0xfc, numbers(4, 2, 2), numbers(2, 8), numbers(1, 0x8), numbers(2, 1), Buffer.from('web-')),
      record(0x3c, numbers(1, 1), wide('сайт'), numbers(2, 0)),
      record(0x3c, numbers(2, 0, 4), numbers(1, 0), Buffer.from('next')),
      cell(0),
      cell(1),
    ]);
    expect(await textOf('a.xls', stream)).toBe('web-сайт\tnext');
  });

  test('packed numbers keep their signs and fractions', async () => {
    const packed = [(-7 * 4 + 2) >>> 0, 1234 * 4 + 3, 0x3ff80000];
    const cells = packed.flatMap((value) => [numbers(2, 0), numbers(4, value)]);
    const stream = Buffer.concat([begin(0x600), record(0xbd, numbers(2, 0, 0), ...cells, numbers(2, 2))]);
    expect(await textOf('a.xls', stream)).toBe('-7\t12.34\t1.5');
  });
});

test('PPT text that an earlier save left in the file is not read', async () => {
  const streams = streamsOf(fixture('talk.ppt'));
  const stale = wide('Old secret');
  const atom = [numbers(2, 0, 4000), numbers(4, stale.length), stale];
  streams['PowerPoint Document'] = Buffer.concat([streams['PowerPoint Document'], ...atom]);
  expect(await textOf('a.ppt', compoundFile(streams))).toBe(await textOf('a.ppt', fixture('talk.ppt')));
});

describe('RTF', () => {
  const RUSSIAN_FONT = String.raw`{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}}`;

  test.each([
    [String.raw`\ansicpg1251 \'e4\'e0`, 'да'],
    [String.raw`\ansicpg866 \'a4\'a0`, 'да'],
    [String.raw`${RUSSIAN_FONT}{\f1 \'e4\'e0} caf\'e9`, 'да café'],
    [String.raw`\'cf\'f0\'e8\'ea\'e0\'e7 \'e8\'e7\'e4\'e0\'ed`, 'Приказ издан'],
    [String.raw`\ansicpg932 \'93\'fa\'96\{`, '日本'],
    [String.raw`\u1076?\u1072\'3f {\uc2\u1076??}{\uc0\u1072 !} \u-10179?\u-8704?`, 'да да! 😀'],
    [String.raw`{\upr{??}{\*\ud{\u1076?\u1072?}}}`, 'да'],
    [String.raw`a{\*\unknown x}{\pict\bin3 }}}}{\v hidden}{\deleted gone}b\-c\_d\~e\{`, 'abc-d e{'],
    [String.raw`one\cell two\cell\row thr${'\r\n'}ee`, 'one\ntwo\nthree'],
  ])('%s reads as %j', async (body, text) => {
    expect(await textOf('a.rtf', `{\\rtf1\\ansi ${body}}`)).toBe(text);
  });

  test('cut short, it gives the text before the cut and a warning', async () => {
    const document = await documentOf('a.rtf', String.raw`{\rtf1 kept {\b too`);
    expect(document).toMatchObject({ text: 'kept too', warnings: [expect.stringContaining('cut short')] });
  });
});

describe('MSG', () => {
  const PROPERTIES = '__properties_version1.0';
  const field = (tag: string) => `__substg1.0_${tag}`;
  const message = (streams: Files, ...properties: Buffer[]) =>
    compoundFile({ [PROPERTIES]: Buffer.concat([Buffer.alloc(32), ...properties]), ...streams });

  test('gives its subject, people, body and attachments', async () => {
    const [attachment, recipient] = ['__attach_version1.0_#00000000/', '__recip_version1.0_#00000000/'];
    const bytes = message({
      [field('0037001F')]: wide('Смета'),
      [field('0C1A001F')]: wide('Анна'),
      [field('0C1F001F')]: wide('anna@example.test'),
      [field('1000001F')]: wide('Смотри вложение'),
      [recipient + field('3001001F')]: wide('Борис'),
      [attachment + field('3707001F')]: wide('бюджет.xls'),
      [attachment + field('37010102')]: fixture('budget.xls'),
    });
    const document = await documentOf('a.msg', bytes);
    expect(document).toMatchObject({ title: 'Смета', attributes: { author: ['Анна'] } });
    expect(document.text).toMatch(/^Анна <anna@example.test>\nБорис\nСмотри вложение\n/);
    expect(placeOf(document, 'forklift')).toBe('attachment бюджет.xls > sheet Assets');
  });

  test('with 8-bit strings is read in its code page', async () => {
    const codePage = numbers(4, 0x3ffd0003, 0, 1251, 0);
    const bytes = message(
      { [field('0037001E')]: cyrillic('Да'), [field('1000001E')]: cyrillic('Нет') },
      codePage,
    );
    expect(await documentOf('a.msg', bytes)).toMatchObject({ title: 'Да', text: 'Нет' });
  });

  test('with no plain body gives its HTML or RTF one', async () => {
    expect(await textOf('a.msg', message({ [field('10130102')]: '<p>В <b>HTML</b></p>' }))).toBe('В HTML');
    const rtf = Buffer.from('{\\rtf1 In RTF}');
    const stored = Buffer.concat([
      numbers(4, rtf.length + 12, rtf.length),
      Buffer.from('MELA'),
      numbers(4, 0),
      rtf,
    ]);
    expect(await textOf('a.msg', message({ [field('10090102')]: stored }))).toBe('In RTF');
  });
});
