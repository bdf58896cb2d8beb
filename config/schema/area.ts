import * as z from 'zod';
import { SOURCES } from '../../indexers/registry.js';
import { PRESET_NAMES } from '../config.js';
import { isCharset, isCronLine, isRegex, isSelector } from './checks.js';
import { httpOptionsSchema } from './http-options.js';
import { COMMAS, COMMAS_OR_SPACES, flag, list, path, section, splitList, text, word } from './values.js';

export const MODES = {
  IndexFollow: { index: true, follow: true },
  IndexNofollow: { index: true, follow: false },
  NoindexFollow: { index: false, follow: true },
  NoindexNofollow: { index: false, follow: false },
};

const MODE_WORDS = ['IndexFollow', 'IndexNofollow', 'NoindexFollow', 'NoindexNofollow'] as const;
const META_ROBOTS_WORDS = ['AllowMetaRobots', 'IgnoreMetaRobots'] as const;

/** Each group of words is inherited by itself. */
const options = splitList(word([...MODE_WORDS, ...META_ROBOTS_WORDS]), COMMAS_OR_SPACES).transform(
  (words, context) => {
    const chosenFrom = <Word extends string>(group: readonly Word[]): Word | undefined => {
      const chosen = group.filter((option) => words.some((written) => written === option));
      if (chosen.length > 1) context.addIssue(`has both ${chosen.join(' and ')}; choose one`);
      return chosen[0];
    };
    return { mode: chosenFrom(MODE_WORDS), metaRobots: chosenFrom(META_ROBOTS_WORDS) };
  },
);

const regex = text.refine(isRegex, 'is not a valid regular expression');
const selectors = list(text.refine(isSelector, 'is not a valid CSS selector'));
const charset = text.refine(
  isCharset,
  'is not a known encoding, such as utf-8, windows-1251, koi8-r or ibm866',
);

export const schedule = text.refine(
  isCronLine,
  'must be a cron line, such as "0 3 * * *" for 03:00 every day',
);

const rules = list(z.union([text, section({ Regex: regex.describe('Tested against the whole URL.') })]));

const attributeName = z
  .string()
  .regex(
    /^\p{L}[\p{L}\p{N}_-]*$/u,
    'must be one word of letters, digits, "_" and "-" that begins with a letter',
  );

const weight = z.preprocess(
  (value) => (typeof value === 'string' ? Number(value.replace(',', '.')) : value),
  z
    .number('must be a number, such as 0.3')
    .min(0.001, 'must be at least 0.001')
    .max(1000, 'must be at most 1000'),
);

const inheritedKeys = {
  Name: z.string().trim().pipe(text).optional().describe('Shown in results, and used by area: and --area.'),
  Options: options.optional().describe('Whether to index, follow links and obey meta robots.'),
  Update: word(['Changed', 'New', 'All', 'Keep'])
    .optional()
    .describe('What a later run does. Default: Changed.'),
  Schedule: schedule.optional().describe('A cron line for this area, in place of the top-level one.'),
  HttpOptions: z
    .union([text, httpOptionsSchema])
    .optional()
    .describe('The name of a set, or a set written in place.'),
  Charset: charset.optional().describe('Overrides what documents and servers declare.'),
  Attributes: z
    .record(attributeName, list(text))
    .optional()
    .describe('Given to every document, as filters and facets.'),
  MetaAttributes: splitList(attributeName, COMMAS_OR_SPACES)
    .optional()
    .describe('Names of meta tags whose content becomes an attribute.'),
  Include: rules.optional().describe('Index only what matches: patterns as in .gitignore, or {Regex: ...}.'),
  Exclude: rules.optional().describe('Leave out what matches: patterns as in .gitignore, or {Regex: ...}.'),
  Content: selectors.optional().describe('CSS selectors for the part of a page to index.'),
  Remove: selectors.optional().describe('CSS selectors for parts of a page to leave out.'),
  Render: word(['Auto', 'Always', 'Never'])
    .optional()
    .describe('Whether a browser builds the pages. Default: Auto, for those that need it.'),
  Preset: word(['Auto', 'None', ...PRESET_NAMES])
    .optional()
    .describe("The site's platform, whose content and useless URLs are known. Default: Auto."),
  RobotsDialect: word(['Standard', 'Yandex'])
    .optional()
    .describe('How to read robots.txt. Default: Standard.'),
  FollowActionLinks: flag.optional().describe('Follow links that log out or delete, even when signed in.'),
  DisplayPrefix: path.optional().describe('How the folder is shown in results, such as \\\\server\\share.'),
  Weight: weight.optional().describe('Multiplies the scores of its documents. Default: 1.'),
  Access: splitList(text, COMMAS).optional().describe('Everyone, or the groups that may see this area.'),
  FileRights: word(['Obey', 'Ignore'])
    .optional()
    .describe('Whether the rights of files count beside Access. Default: Obey.'),
};

export const areaOptionsSchema = section(inheritedKeys);

/** The keys that say where an area's documents come from. */
export const SOURCE_KEYS: object = Object.assign({}, ...SOURCES.map(({ keys }) => keys));

export const areaSchema = section({ ...SOURCE_KEYS, ...inheritedKeys });

/** What an area has when neither it, an area around it nor `DefaultAreaOptions` says otherwise. */
export const AREA_DEFAULTS = {
  ...MODES.IndexFollow,
  obeyMetaRobots: true,
  metaRobotsIsExplicit: false,
  preset: 'Auto',
  render: 'Auto',
  followActionLinks: false,
  update: 'Changed',
  robotsDialect: 'Standard',
  weight: 1,
  access: 'Everyone',
  accessIsExplicit: false,
  fileRights: 'Obey',
  attributes: {},
  metaAttributes: [],
  include: [],
  exclude: [],
} as const;

export type AreaOptions = z.output<typeof areaOptionsSchema>;
