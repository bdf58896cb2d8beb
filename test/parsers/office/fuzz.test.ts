import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { ParseJob } from '../../../parsers/parse-job.js';
import { FormatRegistry } from '../../../parsers/registry.js';
import { walkXml } from '../../../parsers/xml/walk.js';
import { DEFAULT_LIMITS } from '../../../src/core/limits.js';
import { expectWellFormed } from '../support.js';
import { compoundFile, docx, fixture, run, streamsOf, VSDX, XLSB, XPS, zip } from './samples.js';

const RUNS = { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const settings = { limits: DEFAULT_LIMITS, formats: [] };
const registry = new FormatRegistry(settings);

/** In this thread, so that no time limit hides a hang. */
const parse = (name: string, bytes: Uint8Array) =>
  new ParseJob(settings, registry).run({ url: `file:///${name}`, bytes });

const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0xff, ...Buffer.from('<>/"{}\\&')));
const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), byte), { minLength: 1, maxLength: 40, size: 'max' });

function damage(original: Uint8Array, changes: [number, number][]) {
  const bytes = Buffer.from(original);
  for (const [position, value] of changes) bytes[position % bytes.length] = value;
  return bytes;
}

/** The streams or members are damaged and packed again, so that the damage gets past the container. */
function damageInside(bytes: Buffer, changes: [number, number][]) {
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  const files = Object.entries(isZip ? unzipSync(bytes) : streamsOf(bytes));
  const damaged = files.map(([name, content], index) => {
    const own = changes.filter(([position]) => (position >> 20) % files.length === index);
    return [name, damage(content, own)];
  });
  return (isZip ? zip : compoundFile)(Object.fromEntries(damaged));
}

async function expectTextOrPlainReason(name: string, bytes: Uint8Array) {
  const outcome = await parse(name, bytes);
  if ('document' in outcome) expectWellFormed(outcome.document);
  else expect(outcome.reason).not.toMatch(/undefined|null|not a function|out of range|call stack/);
}

test.each([
  ...['report.doc', 'budget.xls', 'protected-structure.xls', 'talk.ppt'],
  ...['report.docx', 'budget.xlsx', 'talk.pptx', 'report.odt', 'budget.ods'],
  ...['hidden.doc', 'master.ppt'],
])('%s with damaged parts gives text or a plain reason', (name) => {
  const bytes = fixture(name);
  return fc.assert(
    fc.asyncProperty(edits, (changes) => expectTextOrPlainReason(name, damageInside(bytes, changes))),
    RUNS,
  );
});

test.each(Object.entries({ 'a.xlsb': XLSB, 'a.vsdx': VSDX, 'a.xps': XPS }))(
  '%s with damaged parts gives text or a plain reason',
  (name, bytes) =>
    fc.assert(
      fc.asyncProperty(edits, (changes) => expectTextOrPlainReason(name, damageInside(bytes, changes))),
      RUNS,
    ),
);

test.each(['report.rtf', 'report.fodt', 'report.pdf', 'report.doc', 'budget.xls'])(
  '%s with damaged bytes gives text or a plain reason',
  (name) => {
    const bytes = fixture(name);
    return fc.assert(
      fc.asyncProperty(edits, (changes) => expectTextOrPlainReason(name, damage(bytes, changes))),
      RUNS,
    );
  },
);

// A reader that took quadratic time would not end within the time that a test has.
const MANY = 200_000;

test.each([
  ['a.rtf', `{\\rtf1 ${'{\\footnote a}b'.repeat(MANY)}}`],
  ['a.rtf', `{\\rtf1{\\stylesheet ${'a\\b '.repeat(MANY)}}${"\\'e0".repeat(MANY)}}`],
  ['a.docx', docx(`<w:p>${run('a').repeat(MANY)}</w:p>`)],
  ['a.docx', docx(`<w:p>${run('a')}</w:p>${'</x><!-- --><a b=">"/>'.repeat(MANY)}`)],
])('%s made of one piece repeated is read (%#)', async (name, content) => {
  expect(await parse(name, Buffer.from(content))).toMatchObject({ status: 'parsed' });
});

test('any text and attribute come back from XML as they went in', () => {
  const escaped = (text: string) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const anyText = fc.string({
    unit: fc.oneof(fc.constantFrom(...'<>&"\'/= '), fc.string({ unit: 'grapheme' })),
  });
  const roundTrip = fc.property(anyText, anyText, (value, text) => {
    const seen = { value: '', text: '' };
    walkXml(Buffer.from(`<?xml?><x:a b = "${escaped(value)}"><!-- <c> -->${escaped(text)}</x:a>`), {
      open: (_, attributes) => Object.assign(seen, { value: attributes.b }),
      text: (piece) => Object.assign(seen, { text: seen.text + piece }),
    });
    expect(seen).toEqual({ value, text });
  });
  fc.assert(roundTrip, RUNS);
});
