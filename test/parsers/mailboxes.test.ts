import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { splitMbox } from '../../parsers/mail/mbox.js';
import { DEFAULT_LIMITS } from '../../src/core/limits.js';
import { mboxMessage, PST_PATH, TNEF } from './container-samples.js';
import { compoundFile, numbers } from './office/samples.js';
import { openParser, placeOf } from './support.js';

const { documentOf, outcomeOf } = openParser();

async function split(chunks: string[], limits = DEFAULT_LIMITS) {
  const messages = [];
  for await (const { bytes, ...rest } of splitMbox(
    chunks.map((chunk) => Buffer.from(chunk)),
    limits,
  )) {
    messages.push({ ...rest, text: Buffer.from(bytes).toString() });
  }
  return messages;
}

describe('mbox', () => {
  const FIRST = mboxMessage('Rent', '>From the start\nFrom now on\nNote: nothing');
  const SECOND = mboxMessage('Paint', 'word '.repeat(200));

  test.each(['\n', '\r\n'])(
    'a line of prose that begins with "From" parts no messages (%j)',
    async (lineEnd) => {
      const messages = await split([(FIRST + SECOND).replaceAll('\n', lineEnd)]);
      expect(messages).toHaveLength(2);
      expect(messages[0].text).toContain(`${lineEnd}From the start${lineEnd}From now on`);
    },
  );

  test.each(['\uFEFF', '\n\n'])('%j before the first message does no harm', async (start) => {
    expect(await split([start + FIRST])).toEqual(await split([FIRST]));
  });

  test('lines that end in CR alone give the same messages, also in a file with no extension', async () => {
    const [modern, old] = [FIRST + SECOND, (FIRST + SECOND).replaceAll('\n', '\r')];
    expect(await split([old])).toEqual(await split([modern]));
    expect((await documentOf('Inbox', old)).text).toBe((await documentOf('Inbox', modern)).text);
  });

  test.each(['\n', '\r\n', '\r'])(
    'how the file is cut into chunks changes no message (%j)',
    async (lineEnd) => {
      const whole = (SECOND + FIRST + SECOND + FIRST).replaceAll('\n', lineEnd);
      const expected = await split([whole]);
      const property = fc.asyncProperty(fc.array(fc.nat(whole.length), { maxLength: 30 }), async (cuts) => {
        const ends = [...cuts.sort((a, b) => a - b), whole.length];
        expect(await split(ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end)))).toEqual(
          expected,
        );
      });
      await fc.assert(property, { seed: 20, numRuns: 200 });
      expect(new Set(expected.map(({ key }) => key)).size).toBe(4);
    },
  );

  test('a message keeps its key when it moves or is marked as read, and goes when marked as deleted', async () => {
    const marked = (status: string) => mboxMessage('Paint', 'x', `X-Mozilla-Status: ${status}\n`);
    const [, { key }] = await split([FIRST + marked('0000')]);
    expect(await split([marked('0001')])).toMatchObject([{ key }]);
    expect(await split([marked('0009')])).toEqual([]);
  });

  test('a message past the size limit leaves its headers, and the next is whole', async () => {
    const [large, next] = await split([SECOND, FIRST], { ...DEFAULT_LIMITS, documentSize: 500 });
    expect(large).toMatchObject({
      text: expect.stringMatching(/Subject: Paint$/),
      failure: { status: 'too-large' },
    });
    expect(next.text).toContain('Note: nothing');
  });

  test('given as bytes it is one document, known even with no extension', async () => {
    expect(placeOf(await documentOf('Inbox', FIRST + SECOND), 'Paint')).toBe('member message 2');
    expect((await outcomeOf('a.mbox', 'just words')).status).toBe('corrupt');
  });
});

test('a PST file gives its subjects, people, bodies and attachments', async () => {
  const document = await documentOf('a.pst', readFileSync(PST_PATH));
  expect(document.text).toContain('New OBA');
  expect(document.text).toContain('Lindberg');
  expect(document.parts.some(({ places }) => /\.(?:doc|xls)$/.test(places[1]?.name))).toBe(true);
});

test('winmail.dat gives its body and its files, by itself and in a message', async () => {
  const text = 'See the file\nСмета на ремонт.txt\nPaint and brushes';
  expect(await documentOf('winmail.dat', TNEF)).toMatchObject({ title: 'Смета', text });
  const headers = 'Subject: Hi\nContent-Type: application/ms-tnef\nContent-Transfer-Encoding: base64';
  expect((await documentOf('a.eml', `${headers}\n\n${TNEF.toString('base64')}`)).text).toContain(text);
});

test.each([
  ['a locale of Taiwan', 0x3ff1, 0x404, 'big5', '中文測試'],
  ['US-ASCII', 0x3fde, 20127, 'ascii', 'Plain words'],
  ['KOI8-R on its way', 0x3fde, 20866, 'windows-1251', 'Отпуск'],
])('an Outlook message with %s is read in the right code page', async (_, id, value, encoding, subject) => {
  const message = compoundFile({
    '__properties_version1.0': Buffer.concat([Buffer.alloc(32), numbers(2, 3, id), numbers(4, 0, value, 0)]),
    '__substg1.0_0037001E': iconv.encode(subject, encoding),
    '__substg1.0_1000001E': iconv.encode(subject, encoding),
  });
  expect(await documentOf('a.msg', message)).toMatchObject({ title: subject, text: subject });
});
