/** What the text of a group is. An aside is a note, a header or a text box. */
export type Destination = 'text' | 'aside' | 'skipped' | 'fonts' | 'styles' | 'property' | 'date' | 'object';

const WORDS: Readonly<Record<Exclude<Destination, 'text'>, string>> = {
  aside:
    'footnote annotation shptxt dptxbxtext header headerl headerr headerf footer footerl footerr footerf',
  skipped:
    'colortbl pict fldinst sp shprslt nonshppict nonesttables filetbl revtbl listtable xe tc ' +
    'listoverridetable operator printim buptim pntxta pntxtb template ftnsep ftnsepc aftnsep aftnsepc',
  fonts: 'fonttbl',
  styles: 'stylesheet',
  property: 'title subject author keywords doccomm company manager category comment',
  date: 'creatim revtim',
  object: 'objdata',
};

export const DESTINATIONS: ReadonlyMap<string, Destination> = new Map(
  Object.entries(WORDS).flatMap(([destination, words]) =>
    words.split(' ').map((word) => [word, destination as Destination] as const),
  ),
);

/** Groups marked with `\*` as optional, which have text somewhere inside. All others are skipped. */
export const OPTIONAL_CONTAINERS: ReadonlySet<string> = new Set(['shpinst', 'do', 'ud']);

export const PARAGRAPH_ENDS: ReadonlySet<string> = new Set([
  'par',
  'cell',
  'nestcell',
  'row',
  'sect',
  'page',
]);

export const CHARACTERS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    tab: ' ',
    line: ' ',
    column: ' ',
    emspace: ' ',
    enspace: ' ',
    qmspace: ' ',
    '~': ' ',
    _: '-',
    emdash: '—',
    endash: '–',
    bullet: '•',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
  }),
);

/** The code page of a whole document, by the word that names its character set. */
export const DOCUMENT_CODE_PAGES: ReadonlyMap<string, number> = new Map(
  Object.entries({ mac: 10000, pc: 437, pca: 850 }),
);

/** By a font's `\fcharset`. One that is not here uses the document's code page. */
export const FONT_CODE_PAGES: Readonly<Record<number, number>> = {
  0: 1252,
  2: 1252,
  77: 10000,
  89: 10007,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};
