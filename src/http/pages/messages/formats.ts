const BYTE_UNITS = ['kilobyte', 'megabyte', 'gigabyte'] as const;
const UNIT_STEP = 1024;

/** The noun after a number, by the plural categories of a language. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** Making a formatter takes far longer than using one, and a server should start quickly. */
function lazily<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** Numbers, dates and sizes as one language writes them. */
export function formatsOf(locale: string) {
  const numbers = lazily(() => new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }));
  const plurals = lazily(() => new Intl.PluralRules(locale));
  // The year facet and `date:` count in UTC, and a result must show the day that they find it under.
  const dates = lazily(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeZone: 'UTC' }));
  const moments = lazily(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' }));
  const languages = lazily(() => new Intl.DisplayNames(locale, { type: 'language' }));
  const sizes = BYTE_UNITS.map((unit) =>
    lazily(() => new Intl.NumberFormat(locale, { style: 'unit', unit, maximumFractionDigits: 1 })),
  );

  return {
    number: (value: number) => numbers().format(value),
    date: (time: string | number) => dates().format(new Date(time)),
    moment: (time: string | number) => moments().format(new Date(time)),

    plural: (count: number, forms: PluralForms) => forms[plurals().select(count)] ?? forms.other,

    size(bytes: number): string {
      let amount = Math.ceil(bytes / UNIT_STEP);
      let unit = 0;
      for (; amount >= UNIT_STEP && unit < sizes.length - 1; unit++) amount /= UNIT_STEP;
      return sizes[unit]().format(amount);
    },

    languageName(code: string): string {
      const name = (/^[a-z]{2,3}$/.test(code) && languages().of(code)) || code;
      return name.charAt(0).toUpperCase() + name.slice(1);
    },
  };
}
