import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { indexFiles, indexTexts, marked, nameOf, page } from './support.js';

/** What a document says, what is typed, and what is marked if that is not all of it. */
const FOUND = [
  ['café', 'cafe'],
  ['Straße', 'strasse'],
  ['Łódź', 'lodz'],
  ['Øresund', 'oresund'],
  ['Ελλάδα', 'ΕΛΛΑΔΑ'],
  ['שָׁלוֹם', 'שלום'],
  ['naive', 'naïve'],
  ['Müller', 'Mueller'],
  ['Schroeder', 'Schröder'],

  ['+7 (495) 123-45-67', '84951234567', '7 495 123-45-67'],
  ['+7 (495) 123-45-67', '+74951234567', '7 495 123-45-67'],
  ['+7 (495) 123-45-67', '1234567', '123-45-67'],
  ['8-916-555-12-34', '+7 916 555 12 34'],
  ['+79031112233', '111-22-33', '79031112233'],
  ['+79031112233', '903 111 22 33', '79031112233'],
  ['020 7946 0958', '+44 20 7946 0958'],
  ['(415) 555-2671', '+1.415.555.2671', '415 555-2671'],
  ['+49 30 901820', '+4930901820', '49 30 901820'],

  ['1 250 000,00', '1250000', '1 250 000'],
  ['3,750,000', '3 750 000,00'],
  ['9870000.5', '9.870.000,50'],
  ['64500', '64 500'],
  ['40702 810 4 0000 0012345', '40702810400000012345'],
  ['30101810200000000593', '30101 810 2 0000 0000593'],
  ['DE89 3704 0044 0532 0130 00', 'DE89370400440532013000'],

  ['05.03.2024', '2024-03-05'],
  ['7 апреля 2023', '07.04.2023'],
  ['09.11.2022г', 'November 9, 2022'],
  ['2021-12-31T10', '12/31/2021'],
  ['1st May 2020', '01.05.20'],

  ['2-НДФЛ', '2ндфл'],
  ['152-ФЗ', '152фз'],
  ['64ГБ', '64 гб'],
  ['On-call', 'oncall'],
  ['Wi-Fi', 'wifi'],
  ['email', 'e-mail'],
  ['ЛД2025-0342', 'ЛД 2025-0342'],
  ['M428fdn', 'M428'],

  ['А-0017/25', 'A-0017/25'],
  ['KX-300', 'кх300'],
  ['Сisco', 'cisco'],
  ['HP', 'НР'],

  ['getUserName', 'username'],
  ['getUserName', 'user name'],
  ['NullPointerException', 'NullPointer'],
  ['XMLHttpRequest', 'http requests'],
  ['max_wal_size', 'maxWalSize'],
  ['ПолучитьОстаткиТоваров', 'остатки товаров'],

  ['Kuznetsov', 'Кузнецов'],
  ['Иванову', 'Ivanov'],
  ['Siemens', 'Сименс'],
  ['dogovor_postavki', 'договор поставки', 'dogovor postavki'],
  ['Римский-Корсаков', 'Rimsky-Korsakov'],

  ['Видеоконференцсвязь', 'конференцсвязь'],
  ['электроснабжения', '*снабжения'],
  ['электроснабжения', 'снабжение'],
  ['авиабилеты', 'билет'],
];

const NOT_FOUND = [
  ['йод', 'иод'],
  ['café', '"cafe"'],
  ['café', '!cafe'],
  ['Wi-Fi', '"wifi"'],
  ['getUserName', '!username'],
  ['Kuznetsov', '"Кузнецов"'],
  ['05.03.2024', '2024-05-03'],
  ['192.168.11.0', '192.168.1.10'],
  ['1020', '10-20'],
  ['tournament', 'name'],
  ['переводить', 'водить'],
  ['отчёт', '+отчёт +о'],
  ['комната 916, этаж 12, дом 34', '+7 916 555 12 34'],
];

describe('other spellings', () => {
  const texts = [...new Set([...FOUND, ...NOT_FOUND].map(([text]) => text))];
  const fileOf = (text) => `d${'x'.repeat(texts.indexOf(text))}`;
  let index;
  beforeAll(async () => {
    index = await indexTexts(Object.fromEntries(texts.map((text) => [fileOf(text), `zzz ${text} zzz`])));
  });

  test.each(FOUND)('%s is found by %s, and marked', async (...[text, typed, marks = text]) => {
    const { results, relaxed, correction } = await index.search(typed);
    expect(results.map(nameOf)).toEqual([fileOf(text)]);
    expect([relaxed, correction?.applied ?? false]).toEqual([false, false]);
    expect(marked(results[0].snippets[0]).join(' ')).toBe(marks);
  });

  test.each(NOT_FOUND)('%s is not found by %s', async (text, typed) => {
    expect(await index.ranked(typed, { correct: false })).not.toContain(fileOf(text));
  });
});

test('the typed spelling ranks first, although it is the commoner one', async () => {
  const pairs = [
    ['café', 'cafe'],
    ['Ivanov', 'Иванов'],
    ['wifi', 'Wi-Fi'],
    ['84951234567', '+7 (495) 123-45-67'],
    ['2024-03-05', '5 марта 2024'],
    ['A-17', 'А-17'],
  ];
  const [left, right] = [0, 1].map((side) => pairs.map((pair) => pair[side]).join('; '));
  const index = await indexTexts({
    left1: `${left}; username one`,
    left2: `${left}; username two`,
    left3: `${left}; username three`,
    right: `${right}; getUserName`,
  });
  for (const [common, rare] of pairs) {
    expect((await index.ranked(common)).indexOf('right'), common).toBe(3);
    expect((await index.ranked(rare)).map((name) => name[0]).join(''), rare).toBe('rlll');
  }
  expect((await index.ranked('username')).indexOf('right')).toBe(3);
  expect(await index.ranked('getUserName')).toEqual(['right']);
});

test('a variant obeys zones and distances, and excludes nothing', async () => {
  const index = await indexFiles({
    'docs/title.html': page('Wi-Fi', '<p>Guest network'),
    'docs/body.html': page('Office', '<p>Guest Wi-Fi'),
  });
  expect(await index.found('title:wifi')).toBe('title');
  expect(await index.found('guest /1 wifi')).toBe('body');
  expect(await index.found('how do I get on the wifi')).toBe('body title');
  expect(await index.found('guest -wifi')).toBe('body title');
});

describe('what is written in one spelling is found by any other', () => {
  const digits = (length) => fc.stringMatching(new RegExp(`^[1-9]\\d{${length - 1}}$`));
  const written = (layout, number) => {
    const rest = [...number];
    return layout.replace(/#/g, () => rest.shift());
  };
  const PHONES = [
    '+7 (###) ###-##-##',
    '8##########',
    '+7##########',
    '8-###-###-##-##',
    '8 ### #######',
    '(####) ##-##-##',
    '+7 ### ### ## ##',
  ];
  const ACCOUNTS = ['#'.repeat(20), '##### ### # #### #######', '#### #### #### #### ####'];
  const phone = digits(10).map((number) => PHONES.map((layout) => written(layout, number)));
  const account = digits(20).map((number) => ACCOUNTS.map((layout) => written(layout, number)));
  const amount = fc
    .integer({ min: 1_000_000, max: 999_999_999 })
    .map((number) => [
      String(number),
      ...['ru', 'en', 'de', 'de-CH'].map((locale) => number.toLocaleString(locale)),
      ...['ru', 'en'].map((locale) => number.toLocaleString(locale, { minimumFractionDigits: 2 })),
    ]);
  const day = fc
    .date({ min: new Date('1990-01-01'), max: new Date('2040-01-01'), noInvalidDate: true })
    .map((date) => [
      date.toISOString().slice(0, 10),
      ...['ru', 'en-GB'].map((locale) => date.toLocaleDateString(locale, { timeZone: 'UTC' })),
      ...['ru', 'en-GB', 'en-US'].flatMap((locale) =>
        ['long', 'medium'].map((dateStyle) =>
          date.toLocaleDateString(locale, { dateStyle, timeZone: 'UTC' }).replace(/\sг\.$/, ''),
        ),
      ),
    ]);
  // In Russian, then by the schemes of passports, of newspapers and of GOST 7.79.
  const syllable = fc.constantFrom(
    ...[
      'ка ka ka ka',
      'жу zhu zhu zhu',
      'ща shcha scha shha',
      'цо tso tso czo',
      'хи khi khi hi',
      'лю liu lyu lju',
      'ря ria rya rja',
      'чер cher cher cher',
      'мы my my my',
      'кса ksa xa ksa',
    ],
  );
  const ending = fc.constantFrom(
    'нов nov noff nov',
    'вский vskii vsky vskij',
    'лин lin lin lin',
    'дьев dev dyev dev',
  );
  const surname = fc.tuple(syllable, syllable, ending).map((parts) =>
    [0, 1, 2, 3].map((scheme) =>
      parts
        .map((part) => part.split(' ')[scheme])
        .join('')
        .replace(/^./, (initial) => initial.toUpperCase()),
    ),
  );
  const anyTwo = (spellings) =>
    spellings.chain((all) => fc.shuffledSubarray(all, { minLength: 2, maxLength: 2 }));
  const acrossAlphabets = surname.chain(([russian, ...latin]) =>
    fc.constantFrom(
      ...latin.flatMap((other) => [
        [russian, other],
        [other, russian],
      ]),
    ),
  );

  test.each([
    ['phone numbers', anyTwo(phone)],
    ['accounts', anyTwo(account)],
    ['amounts', anyTwo(amount)],
    ['dates', anyTwo(day)],
    ['surnames', acrossAlphabets],
  ])('%s', async (_kind, pairs) => {
    const cases = fc.sample(fc.noBias(pairs), { seed: 17, numRuns: 60 });
    const index = await indexTexts(
      Object.fromEntries(cases.map(([text], at) => [`d${at}`, `See ${text} here`])),
    );
    for (const [at, [text, typed]] of cases.entries()) {
      const { results, relaxed } = await index.search(typed, { correct: false, copies: 'all' });
      expect(results.map(nameOf), `${text} by ${typed}`).toContain(`d${at}`);
      expect(relaxed, typed).toBe(false);
    }
  });
});
