import { describe, expect, test } from 'vitest';
import { headingsOf, openParser, placeOf } from '../support.js';
import { compoundFile, fixture, numbers, streamsOf, zip } from './samples.js';

const { documentOf, outcomeOf } = openParser();
const SAVED = Date.UTC(2024, 2, 15, 10, 30);
const read = (name: string) => documentOf(name, fixture(name));

describe.each(['docx', 'doc', 'odt', 'fodt', 'rtf'])('a text saved as %s', (extension) => {
  test('gives what a reader sees, and no deleted change or field code', async () => {
    const { text } = await read(`report.${extension}`);
    expect(text.split('\n').sort()).toEqual(
      [
        'Итоги года',
        'Порядок согласования договоров утверждён.',
        'Осталось вставленное слово.',
        'See the staff handbook for details.',
        'Before and after the box.',
        'north',
        'gate',
        'Plans',
        'One two three, «кавычки» — café.',
        'Сноска о сроках',
        'Замечание на полях',
        'Текст в рамке',
        'Верхний колонтитул',
        'Footer of the page',
      ].sort(),
    );
  });

  test('has its headings, title, author and date', async () => {
    const document = await read(`report.${extension}`);
    expect(headingsOf(document)).toEqual(['Итоги года', 'Plans']);
    expect(document).toMatchObject({ title: 'Годовой отчёт', modified: SAVED });
    expect(document.attributes).toEqual({ author: ['Анна Петрова'] });
  });
});

test.each(['budget.xlsx', 'budget.xls', 'budget.ods', 'budget.fods', 'protected-structure.xls'])(
  '%s gives each row as it is shown, on its sheet',
  async (name) => {
    const document = await read(name);
    // OpenDocument keeps the text that the saving program showed.
    const share = name.endsWith('ods') ? '12.5%' : '12,5%';
    const rows = [`Аренда склада\t15.03.2024\t${share}\t770708389312\t42`, 'forklift\tR&D'];
    const others = ['Расходы', 'Assets', 'Уточнить у бухгалтера'];
    expect(document.text.split('\n').sort()).toEqual([...rows, ...others].sort());
    expect(placeOf(document, 'Уточнить')).toBe('sheet Расходы');
    expect(placeOf(document, 'forklift')).toBe('sheet Assets');
    expect(document).toMatchObject({ title: 'Бюджет отдела', modified: SAVED });
  },
);

test.each(['pptx', 'ppt', 'odp', 'fodp'])(
  'a talk saved as %s gives slides with their notes',
  async (extension) => {
    const document = await read(`talk.${extension}`);
    expect(document.text).toBe(
      'Новый офис\nПереезд начнётся в мае\nЗаметка докладчика\nParking\nPermits at the gate',
    );
    expect(placeOf(document, 'Заметка')).toBe('slide 1');
    expect(placeOf(document, 'Permits')).toBe('slide 2');
    expect(headingsOf(document)[0]).toBe('Новый офис');
    expect(document.title).toBe('Доклад о переезде');
  },
);

const BINARY_FILES = [
  ...['report.docx', 'report.doc', 'report.odt', 'report.pdf', 'budget.xlsx', 'budget.xls', 'budget.ods'],
  ...['talk.pptx', 'talk.ppt', 'talk.odp'],
];

test.each([...BINARY_FILES, 'report.rtf'])('%s is read under any other name', async (name) => {
  for (const wrongName of ['a.doc', 'a.xlsx', 'a.zip']) {
    expect(await outcomeOf(wrongName, fixture(name))).toMatchObject({
      status: 'parsed',
      parser: name.split('.')[1],
    });
  }
});

test.each(BINARY_FILES)('%s, cut short, is reported as damaged in plain words', async (name) => {
  const bytes = fixture(name);
  const outcome = await outcomeOf(name, bytes.subarray(0, bytes.length / 3));
  expect(outcome).toMatchObject({ status: 'corrupt', reason: expect.stringMatching(/cut short|missing/) });
  expect(outcome).not.toMatchObject({ reason: expect.stringMatching(/undefined|offset/) });
});

function lockedPresentation() {
  const streams = streamsOf(fixture('talk.ppt'));
  numbers(4, 0xf3d1c4df).copy(streams['Current User'], 12);
  return compoundFile(streams);
}

test.each([
  ['locked.doc', fixture('locked.doc')],
  ['locked.xls', fixture('locked.xls')],
  ['locked.pdf', fixture('locked.pdf')],
  ['locked.ppt', lockedPresentation()],
  ['locked.docx', compoundFile({ EncryptionInfo: 'key', EncryptedPackage: 'noise' })],
  ['locked.xlsx', compoundFile({ EncryptionInfo: 'key', EncryptedPackage: 'noise' })],
  [
    'locked.odt',
    zip({
      mimetype: 'application/vnd.oasis.opendocument.text',
      'META-INF/manifest.xml': '<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>',
      'content.xml': 'noise',
    }),
  ],
])('%s is reported as encrypted', async (name, bytes) => {
  expect(await outcomeOf(name, bytes)).toMatchObject({ status: 'encrypted', title: name });
});

test('a PDF that only forbids copying is read', async () => {
  expect((await read('no-copying.pdf')).text).toBe('Open to all readers');
});
