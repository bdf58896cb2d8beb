import fc from 'fast-check';
import type { Query, QueryZone } from '../../../src/query/tree.js';
import { either, filter, group, weighted, word } from './builders.js';
import { AREAS, AUTHORS, DEPARTMENTS, MIMES, TIMES } from './random-documents.js';
import { FORMS_BY_KEY, formsOf, LANGUAGES, PREFIXES, SUFFIXES } from './vocabulary.js';

const FILTER_VALUES = {
  url: ['wiki.example.test/hr', 'wiki.example.test/b.html', 'docs.example.test:8080/c/', '/srv/share/a'],
  host: ['wiki.example.test', 'docs.example.test', 'docs', 'example.test'],
  rhost: ['test.example.', 'test.example.docs'],
  mime: [...MIMES, 'application/'],
  language: [...LANGUAGES, 'fr'],
  area: [...AREAS.map((area) => area.name), 'h'],
  'attribute:department': [...DEPARTMENTS, 'кад'],
  extension: ['html', 'h', 'pdf'],
  author: AUTHORS,
  'attribute:author': AUTHORS,
  'attribute:unknown': ['it'],
};

const wordInNoZone = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .tuple(fc.constantFrom(...LANGUAGES.flatMap(formsOf), 'absent'), fc.constantFrom('lemma', 'exact'))
      .map(([form, match]) => word(form, { match })),
  },
  { weight: 1, arbitrary: fc.constantFrom(...PREFIXES).map((form) => word(form, { match: 'prefix' })) },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      ...SUFFIXES.map((form) => word(form, { match: 'suffix' })),
      ...Object.keys(FORMS_BY_KEY).map((form) => word(form, { match: 'key' })),
    ),
  },
);

const phraseWords = fc
  .tuple(
    wordInNoZone,
    fc.array(fc.option(wordInNoZone, { freq: 2 }), { maxLength: 2 }),
    wordInNoZone,
    fc.boolean(),
  )
  .map(([first, middle, last, isShort]) => (isShort ? [first, last] : [first, ...middle, last]));

function distances(reach: number) {
  const distance = fc.integer({ min: -reach, max: reach });
  return fc.oneof(
    fc.nat(reach).map((max) => ({ min: 0 - max, max })),
    fc.tuple(distance, distance).map((ends) => ({ min: Math.min(...ends), max: Math.max(...ends) })),
  );
}

const reach = fc.oneof(
  distances(4).map((range) => ({ unit: 'word', ...range })),
  distances(2).map((range) => ({ unit: 'sentence', ...range })),
);

function positional(zone: fc.Arbitrary<QueryZone | undefined>, depth: number) {
  const zonedWord = fc.tuple(wordInNoZone, zone).map(([plain, chosen]) => ({ ...plain, zone: chosen }));
  const phrase = fc.record({ kind: fc.constant('phrase'), words: phraseWords, zone });
  const leaf = fc.oneof({ weight: 3, arbitrary: zonedWord }, { weight: 1, arbitrary: phrase });
  if (depth === 0) return leaf;

  const operand = positional(zone, depth - 1);
  const alternatives = fc.array(operand, { minLength: 1, maxLength: 3 }).map((all) => either(...all));
  const near = fc
    .tuple(operand, operand, reach, fc.constantFrom(false, false, true))
    .map(([left, right, range, negated]) => ({ kind: 'near', left, right, ...range, negated }));
  return fc.oneof(leaf, alternatives, near, near);
}

const anyZone = fc.oneof(
  { weight: 3, arbitrary: fc.constant(undefined) },
  { weight: 1, arbitrary: fc.constantFrom('title', 'heading', 'description', 'text', 'anchor') },
);

const anyPositional = fc.oneof(
  { weight: 4, arbitrary: positional(anyZone, 1) },
  { weight: 3, arbitrary: positional(anyZone, 2) },
  { weight: 1, arbitrary: positional(fc.constant('anchor'), 2) },
);

const anyFilter = fc
  .tuple(
    fc.constantFrom(
      ...Object.entries(FILTER_VALUES).flatMap(([field, all]) => all.map((value) => [field, value])),
    ),
    fc.boolean(),
    fc.boolean(),
  )
  .map(([[field, value], isPrefix, isUpper]) =>
    filter(field, isUpper ? value.toUpperCase() : value, isPrefix),
  );

const time = fc.constantFrom(0, ...TIMES, ...TIMES.map((each) => each + 1), Number.MAX_SAFE_INTEGER);
const dateFilter = fc.record({ kind: fc.constant('date'), from: time, to: time });

function tree(depth: number): fc.Arbitrary<Query> {
  const leaf = fc.oneof(
    { weight: 6, arbitrary: anyPositional },
    { weight: 2, arbitrary: anyFilter },
    dateFilter,
  );
  if (depth === 0) return leaf;

  const child = tree(depth - 1);
  const children = (maxLength: number) => fc.array(child, { maxLength });
  const groups = fc
    .record({ required: children(2), optional: children(3), excluded: children(1) })
    .map(group);
  const weights = fc
    .tuple(fc.constantFrom(0, 0.5, 2), child)
    .map(([weight, query]) => weighted(weight, query));
  return fc.oneof({ weight: 4, arbitrary: leaf }, { weight: 3, arbitrary: groups }, weights);
}

export const query = tree(2);
