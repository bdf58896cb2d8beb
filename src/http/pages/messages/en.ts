import { formatsOf, type PluralForms } from './formats.js';

const format = formatsOf('en-GB');

const RESULTS: PluralForms = { one: 'result', other: 'results' };

/** What a page knows of an error. */
export interface Refusal {
  readonly code: string;
  readonly message: string;
  readonly parameter?: string;
}

/** By code. Any other error is shown in the words of the API. */
const ERRORS: Partial<Record<string, string>> = {
  'wrong-credentials': 'The name or the password is wrong.',
  'wrong-token': 'The token is wrong.',
  'no-ticket': 'This browser could not sign you in with a Windows account.',
  'login-required': 'Sign in to search.',
};

export const en = {
  language: 'en' as 'en' | 'ru',
  format,
  otherLanguage: { code: 'ru', name: 'Русский' },
  defaultTitle: 'Search',
  skipToContent: 'Skip to content',
  menu: 'Menu',
  search: 'Search',
  queryLabel: 'Search query',
  placeholder: 'Words, a phrase or a file name',
  suggestions: 'Suggestions',
  tagline: 'Pages and documents, in one place',
  help: 'Search tips',
  admin: 'Admin',
  signIn: 'Sign in',
  signOut: 'Sign out',

  results: 'Results',
  resultForms: RESULTS,
  found: (count: number) => `${format.number(count)} ${format.plural(count, RESULTS)}`,
  sort: 'Sort',
  orders: { rlv: 'Best match', tm: 'Newest' },
  didYouMean: 'Did you mean',
  corrected: (typed: string) => `No results for “${typed}”. Showing results for`,
  searchAsTyped: 'Search instead for',
  relaxed: 'Few documents have all the words, so those with only some are shown too.',
  missing: 'Missing:',
  mustInclude: 'Must include',
  storedText: 'Stored text',
  storedTextOf: (title: string) => `Stored text of ${title}`,
  preview: 'Preview',
  previewOf: (title: string) => `Preview of ${title}`,
  pictureOf: (page: string) => `A picture of page ${page}`,
  wholeText: 'The whole text',
  pinned: 'Recommended',
  semantic: 'Found by meaning',
  nameOnly: 'Found by its name. Its content is not indexed.',
  copies: (count: number) =>
    `${format.number(count)} ${format.plural(count, { one: 'copy', other: 'copies' })}`,
  manyCopies: (count: number) => `${count} copies or more`,
  eachCopy: 'List every copy as a result',
  editions: (count: number) =>
    `${count} ${format.plural(count, { one: 'other edition', other: 'other editions' })}`,
  searching: 'Searching…',
  showMore: 'Show more',
  allResults: 'Open the search page',
  close: 'Close',
  openOriginal: 'Open the original',
  copyPath: 'Copy the path',
  copied: 'Copied',
  places: { page: 'Page', sheet: 'Sheet', slide: 'Slide', attachment: 'Attachment', member: 'File' },
  kinds: {
    web: 'Web page',
    text: 'Text',
    mail: 'Mail',
    archive: 'Archive',
    image: 'Image',
    other: 'File',
    record: 'Record',
  },

  filters: 'Filters',
  facets: {
    area: 'Source',
    folder: 'Folder',
    mime: 'Format',
    lang: 'Language',
    year: 'Year',
    author: 'Author',
    keywords: 'Keywords',
  },
  allValues: 'Show all',
  commonestOnly: (count: number) =>
    `These are the ${format.number(count)} commonest. Narrow the search to see others.`,
  allFolders: 'All folders',
  dates: { title: 'Changed', since: 'From', until: 'To', apply: 'Apply' },
  dateRange: (since: string, until: string) =>
    `Changed${since && ` from ${since}`}${until && ` until ${until}`}`,
  chosenFilters: 'Chosen filters',
  dropFilter: (label: string) => `${label}. Remove this filter`,
  withoutFilters: 'Search without filters',
  clearFilters: 'Clear filters',
  pages: 'Pages',
  page: (number: number) => `Page ${number}`,
  previous: 'Back',
  next: 'Next',

  nothingFound: (typed: string) => (typed === '' ? 'Nothing was found' : `Nothing was found for “${typed}”`),
  nothingWithFilters: (typed: string) => `Nothing was found${typed && ` for “${typed}”`} with these filters`,
  pastTheEnd: 'The results end before this page',
  toFirstPage: 'Go to the first page',
  advice: {
    spelling: 'Check the spelling.',
    fewerWords: 'Try fewer words, or more general ones.',
    operators: 'Leave out quotes, signs and filters: they make the search strict.',
    signIn: 'Some documents are found only after you sign in.',
  },

  backToResults: 'Back to results',
  storedCopy: 'This is the text as it was indexed. The original may have changed since.',
  matches: (count: number) =>
    `${format.number(count)} ${format.plural(count, { one: 'match', other: 'matches' })}`,
  matchOf: (number: number | string, count: number) => `${number} of ${count}`,
  previousMatch: 'Previous match',
  nextMatch: 'Next match',
  noText: 'No text could be read from this document.',

  userName: 'User name',
  password: 'Password',
  token: 'Admin token',
  tokenHint: 'yserver serve prints it when it starts.',
  signInWithKerberos: 'Sign in with my Windows account',
  signInWithProvider: (name = 'my company account') => `Sign in with ${name}`,
  signInWithToken: 'Sign in with the admin token',
  signInToSee: 'Some documents open only after you sign in.',

  errorTitles: {
    400: 'This request cannot be answered',
    401: 'Sign in to go on',
    403: 'You have no access to this',
    404: 'There is nothing here',
    429: 'Too many requests',
    503: 'Search is not available just now',
    other: 'Something went wrong',
  },
  errors: ERRORS,
  explain: ({ code, message }: Refusal): string => ERRORS[code] ?? message,
  openStoredText: 'Read the stored text',
  toSearch: 'Go to search',

  helpIntro:
    'Just type the words. Their grammatical form and letter case make no difference, and typos and the wrong keyboard layout are put right. When you need more:',
  helpColumns: { typed: 'Type', finds: 'To find' },
  helpKeys: 'Press / to go to the search box, and the arrow keys to pick a suggestion.',
  homeTips: [
    ['"annual report"', 'exact phrase'],
    ['report -draft', 'without a word'],
    ['mime:pdf', 'one format'],
  ],
  helpTopics: [
    {
      title: 'Words',
      rows: [
        ['"annual report"', 'These words, in this form and order'],
        ['"annual * report"', 'The same, with any one word for the star'],
        ['report +budget', 'Only documents that have “budget”'],
        ['report -draft', 'No documents that have “draft”'],
        ['!reports', 'This form of the word and no other'],
        ['rep*', 'Words that begin like this'],
        ['*supply', 'Words that end like this'],
        ['(leave | holiday) form', 'Either of the words; OR, AND and NOT work too'],
      ],
    },
    {
      title: 'Distance',
      rows: [
        ['leave & form', 'Both words in one sentence'],
        ['leave && form', 'Both words in one document'],
        ['leave ~ sick', '“leave” in a sentence without “sick”'],
        ['leave ~~ sick', '“leave” in a document without “sick”'],
        ['leave /3 form', 'At most three words apart'],
        ['leave /+2 form', '“form” as the second word after “leave”'],
        ['leave &&/2 form', 'At most two sentences apart'],
      ],
    },
    {
      title: 'Where to look',
      rows: [
        ['title:budget', 'In the title; also heading:, description:, text: and anchor:'],
        ['mime:pdf', 'One format, such as pdf, docx or xlsx; also filetype:'],
        ['site:example.com', 'One site with its subdomains; also host: and url:'],
        ['folder:Policies', 'Everything under a folder'],
        ['area:wiki', 'One source'],
        ['lang:en', 'One language'],
        ['date:20260101..20260630', 'Changed between these days'],
        ['author:smith', 'A property of the document'],
      ],
    },
  ],
};

export type Messages = typeof en;
