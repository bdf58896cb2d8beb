/** Forms of one word. There are few, so that random queries often match. `стали` belongs to two. */
const FAMILIES = {
  ru: [
    ['человек', 'люди', 'человека'],
    ['сталь', 'стали'],
    ['стать', 'стали'],
    ['отчет', 'отчета'],
    ['отпуск'],
  ],
  en: [['report', 'reports', 'reported'], ['train', 'trains'], ['night'], ['2026']],
  de: [['fahrplan'], ['zug'], ['urlaub']],
};

export type Language = keyof typeof FAMILIES;

export const LANGUAGES = Object.keys(FAMILIES) as Language[];

export const PREFIXES = ['от', 'отче', 'ста', 're', 'reports', 'tr', 'zu', 'xy'];

export const SUFFIXES = ['ет', 'али', 'ts', 'plan', '26', 'xy'];

/** Variant keys: of a part, and of sounds in each alphabet. */
export const FORMS_BY_KEY = {
  '%plan': [],
  '^otpusk': ['отпуск'],
  '^Qelovek': ['человек', 'люди', 'человека'],
  $report: ['report'],
};

export function formsOf(language: Language): string[] {
  return [...new Set(FAMILIES[language].flat())];
}

export function areFormsOfOneWord(first: string, second: string): boolean {
  const families = Object.values(FAMILIES).flat();
  return first === second || families.some((family) => family.includes(first) && family.includes(second));
}
