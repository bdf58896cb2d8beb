import { expect, test } from 'vitest';
import { detectLanguage } from '../../../src/analysis/language.js';
import { makeShare } from '../../support/indexing.js';

const TEXTS = [
  'Les employés demandent leurs congés annuels au service du personnel avant la fin du mois.',
  'Die Mitarbeiter beantragen ihren Jahresurlaub bis zum Monatsende bei der Personalabteilung.',
  'Працівники подають заяви на щорічну відпустку до відділу кадрів до кінця місяця.',
  'Οι υπάλληλοι ζητούν την ετήσια άδειά τους από το τμήμα προσωπικού.',
  'constructor toString valueOf',
];

test('the packed model of the workers tells languages as the library does', async () => {
  const { index } = await makeShare(Object.fromEntries(TEXTS.map((text, number) => [`${number}.txt`, text])));
  await index.run();
  for (const [number, text] of TEXTS.entries()) {
    const found = await index.results(`lang:${await detectLanguage(text)}`);
    expect(found.map(({ url }) => url.split('/').at(-1))).toEqual([`${number}.txt`]);
  }
});
